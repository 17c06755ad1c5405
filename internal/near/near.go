// Package near finds the names that someone may have meant.
package near

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Names returns up to n of names that resemble typed, the closest first.
func Names(typed string, names []string, n int) []string {
	type scored struct {
		name     string
		distance int
	}
	typed = strings.ToLower(typed)
	var found []scored
	for _, name := range names {
		lower := strings.ToLower(name)
		d := levenshtein.ComputeDistance(typed, lower)
		if d <= max(2, len(typed)/3) || strings.Contains(lower, typed) || strings.Contains(typed, lower) {
			found = append(found, scored{name, d})
		}
	}
	slices.SortFunc(found, func(a, b scored) int {
		return cmp.Or(a.distance-b.distance, strings.Compare(a.name, b.name))
	})
	found = slices.Compact(found)
	best := make([]string, min(n, len(found)))
	for i := range best {
		best[i] = found[i].name
	}
	return best
}

// Hint returns `did you mean "name"?`, or else a list of all the names.
func Hint(typed string, names []string) string {
	if best := Names(typed, names, 1); len(best) > 0 && typed != "" {
		return `did you mean "` + best[0] + `"?`
	}
	return "use one of: " + strings.Join(names, ", ")
}
