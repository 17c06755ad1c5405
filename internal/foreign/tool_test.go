package foreign

import (
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/pawlspec/pawl/internal/seeded"
)

func TestAPlaceholderStaysTextWithinAnyQuotes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the commands are for sh")
	}
	const value = `/a b/it's "$HOME" \ ;*`
	out, err := exec.CommandContext(t.Context(), "sh", "-c", expand(`printf '%s\n' {report} "{report}" '{report}' \"{report}`, "{report}", value)).Output()
	if want := strings.Repeat(value+"\n", 3) + `"` + value + "\n"; err != nil || string(out) != want {
		t.Errorf("got %q, %v; want %q", out, err, want)
	}
}

func TestTitlesSurviveTheirTestName(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		titles := rapid.SliceOfN(rapid.StringOfN(rapid.RuneFrom([]rune("a/%#2F é")), 1, 6, -1), 1, 4).Draw(t, "titles")
		name := testName(titles, rapid.IntRange(0, 3).Draw(t, "nth"))
		if got := titlesOf(name); !slices.Equal(got, titles) || strings.Count(name, "/") != len(titles)-1 {
			t.Fatalf("%q gives back %q", name, got)
		}
	})
}
