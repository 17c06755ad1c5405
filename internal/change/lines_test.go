package change

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/pawlspec/pawl/internal/seeded"
)

func TestEveryLineNotMarkedWasThereBeforeInThatOrder(t *testing.T) {
	texts := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c", "", "+d", "@@ -1,1 +9,1 @@", "--- e"}), 0, 12)
	rapid.Check(t, func(t *rapid.T) {
		before, after := texts.Draw(t, "before"), texts.Draw(t, "after")
		join := func(lines []string) string { return strings.Join(append(slices.Clone(lines), ""), "\n") }
		marked, rest := Diff(join(before), join(after)), before
		for i, line := range after {
			if marked.Overlaps(i+1, i+1) {
				continue
			}
			at := slices.Index(rest, line)
			if at < 0 {
				t.Fatalf("line %d is new, and %v leaves it out", i+1, marked)
			}
			rest = rest[at+1:]
		}
		if slices.Equal(before, after) && len(marked) > 0 {
			t.Fatalf("%v are marked in the same text", marked)
		}
	})
}
