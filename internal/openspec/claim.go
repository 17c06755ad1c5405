package openspec

import (
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/story/capability"
	"github.com/pawlspec/pawl/story/feature"
)

// maxClaim is the length in bytes of the longest claim that is read.
const maxClaim = 2000

// claimKey returns a name without its case, and what Go's rewriting of subtest names would change.
func claimKey(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(feature.Subtest(name)), func(r rune) bool { return r == '_' }), "_")
}

// claimKeys returns the keys of the names by which an example may claim a scenario.
func claimKeys(e capability.Entry) map[string]bool {
	keys := map[string]bool{}
	for _, name := range e.Claims() {
		keys[claimKey(name)] = true
	}
	return keys
}

// claims returns the names in each "[scenario: NAME]" of an example's name. A scenario's
// own name may hold a bracket, so the longest that known accepts is taken.
func claims(e event.Example, known func(key string) bool) []string {
	const label = "scenario:"
	var found []string
	for rest := e.Name; ; {
		_, after, ok := strings.Cut(rest, "[")
		if !ok {
			return found
		}
		if rest = strings.TrimLeft(after, " _"); len(rest) < len(label) || !strings.EqualFold(rest[:len(label)], label) {
			continue
		}
		rest = rest[len(label):]
		end := -1
		for i := range min(len(rest), maxClaim) {
			if rest[i] == ']' && (end < 0 || known(claimKey(unsplit(rest[:i])))) {
				end = i
			}
		}
		if end < 0 { // never closed, which is reported as an unknown name
			return append(found, "["+label+event.Cut(rest))
		}
		name := strings.Trim(rest[:end], " _")
		if !known(claimKey(name)) {
			name = unsplit(name)
		}
		found, rest = append(found, name), rest[end:]
	}
}

// unsplit puts back the slashes of a name that a runner took for those between subtests.
func unsplit(name string) string { return strings.ReplaceAll(name, event.Separator, "/") }

// MakesClaim reports whether an example's name claims any scenario.
func MakesClaim(e event.Example) bool { return claims(e, func(string) bool { return false }) != nil }
