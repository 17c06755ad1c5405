package mutate

import (
	"flag"
	gobuild "go/build"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/project"
)

var folders = flag.String("folders", "", "packages to put behind the switch in place of the standard library's, as `DIR,…`")

// Among them are generics and iterators (maps, unique), cgo (os/user) and goto (the scanners).
const standard = `archive/tar compress/bzip2 compress/lzw container/heap container/list container/ring encoding/ascii85 encoding/base32
	encoding/csv encoding/pem go/constant go/doc/comment go/scanner html maps mime net/mail os/user text/scanner text/tabwriter text/template/parse unique`

func TestWithNoMutantOnRealPackagesPassTheirTests(t *testing.T) {
	dirs := strings.FieldsFunc(*folders, func(r rune) bool { return r == ',' })
	if len(dirs) == 0 && os.Getenv("PAWL_FULL") == "" {
		t.Skip("it compiles much of the standard library; set PAWL_FULL")
	}
	for _, path := range strings.Fields(standard) {
		if *folders == "" {
			dirs = append(dirs, filepath.Join(gobuild.Default.GOROOT, "src", path))
		}
	}
	t.Setenv("PAWL_CACHE", t.TempDir())
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			check := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			p, err := project.Open(t.Context(), dir, "")
			check(err)
			w, err := gotest.Load(t.Context(), p, gotest.LoadOptions{Patterns: []string{p.Dir}})
			check(err)
			files, err := Find(t.Context(), w, Scope{Packages: w.Packages})
			check(err)
			j, err := newJudge(w, files, Options{Sink: func(e event.Event) { t.Error(e) }})
			check(err)
			defer j.close()
			check(j.prepare(t.Context(), j.suites))
			t.Logf("%d of %d mutants are behind the switch", len(j.sites), len(j.cases))
			if 100*len(j.sites) < 99*len(j.cases) || len(j.suites[0].profile.sites) == 0 {
				t.Error("too few, or none was reached")
			}
		})
	}
}
