package guard

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/internal/host"
	"github.com/pawlspec/pawl/internal/store"
)

func foresee(t testing.TB, dir string, tool host.Tool) string {
	plan, refusal := Foresee(t.Context(), tool, dir, dir)
	if refusal != nil {
		return refusal.Rule
	}
	var writes []string
	for _, w := range plan.Writes {
		text := strings.ReplaceAll(string(w.New), "\n", "|")
		if w.Unknown {
			text = "?"
		} else if w.New == nil {
			text = "gone"
		}
		rel, _ := store.Inside(dir, w.Path)
		writes = append(writes, rel+"="+text)
	}
	return strings.Join(writes, " ")
}

func folder(t testing.TB) string {
	dir := store.Resolve(t.TempDir())
	for name, content := range map[string]string{"f": "a\nx\nb\n  x\n", "crlf": "a\r\nb\r\n", "deep/er/g": "g"} {
		if err := store.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{"link": "deep/er", "dangling": "deep/new", "loop": "loop"} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Skip(err)
		}
	}
	return dir
}

func TestAPatchIsAppliedAsCodexWould(t *testing.T) {
	dir := folder(t)
	for patch, want := range map[string]string{
		"*** Update File: f\n@@\n-x\n+y":                         "f=a|y|b|  x|",
		"*** Update File: f\n@@ b\n-x\n+y":                       "f=a|x|b|y|",
		"*** Update File: f\n-x\n+y\n*** End of File":            "f=a|x|b|y|",
		"*** Update File: f\n@@\n a\n+1\n@@\n-b\n\n":             "f=a|1|x|  x|",
		"*** Update File: f\n@@\n+z":                             "f=a|x|b|  x|z|",
		"*** Update File: f\n@@\n-nowhere":                       "f=?",
		"*** Update File: crlf\n*** Move to: link/h\n@@\n-a\n+c": "crlf=gone deep/er/h=c|b|",
		"*** Add File: n\n+1\n*** Delete File: ./f":              "n=1| f=gone",
	} {
		text := "*** Begin Patch\n" + strings.TrimSuffix(patch, "\n") + "\n*** End Patch\n"
		for _, tool := range []host.Tool{{Kind: host.Patch, Text: text}, {Kind: host.Shell, Command: "apply_patch <<'E'\n" + text + "E"}} {
			if got := foresee(t, dir, tool); got != want {
				t.Errorf("%q: got %s, want %s", patch, got, want)
			}
		}
	}
}

func TestWritesFollowLinksAndEachOther(t *testing.T) {
	dir := folder(t)
	for command, want := range map[string]string{
		"echo 1 > link/../g":                    "deep/g=1|",
		"echo 1 > dangling":                     "deep/new=1|",
		"echo 1 > loop":                         "loop=1|",
		"rm link/g link":                        "deep/er/g=gone link=gone",
		"echo 1 > t; echo 2 >> t; mv t f":       "t=1| t=1|2| f=1|2| t=gone",
		"cp -r deep copy":                       "copy/er/g=g",
		"sort f > t && cp t link/":              "t=? deep/er/t=?",
		"c=approve; pawl --format agent $c red": "approval",
	} {
		if got := foresee(t, dir, host.Tool{Kind: host.Shell, Command: command}); got != want {
			t.Errorf("%s: got %s, want %s", command, got, want)
		}
	}
	edit := host.Tool{Kind: host.Replace, Path: "crlf", Replacements: []host.Replacement{{Old: "a\nb", New: "c\nd"}}}
	if got := foresee(t, dir, edit); got != "crlf=c\r|d\r|" {
		t.Errorf("an edit of a file with CRLF: %q", got)
	}
}

func FuzzPatch(f *testing.F) {
	dir := folder(f)
	f.Add("*** Update File: f\n*** Move to: g\n@@ a\n-x\n\n+y\n*** End of File\n*** End Patch")
	f.Fuzz(func(t *testing.T, text string) {
		if plan, _ := Foresee(t.Context(), host.Tool{Kind: host.Patch, Text: text}, dir, dir); plan.Harmless() {
			t.Error("a patch was taken to change nothing")
		}
	})
}
