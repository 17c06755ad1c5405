package mutate

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/internal/store"
)

// kept is what a suite leaves for later commands. Its name in the cache digests the tokens of all
// that the suite is built from, and Reads covers what it reads as it runs.
type kept struct {
	Reads   gotest.Reads
	Results map[string]result // by the mutant's key
	Flaky   map[string]bool
}

func (j *judge) caches() bool { return !j.Naive && !j.AllKillers }

// recall gives each suite the results that still hold.
func (j *judge) recall() {
	if !j.caches() {
		return
	}
	sources := map[string]string{}
	for _, f := range j.files {
		sources[f.Path] = f.Source
	}
	key := j.w.Keys(j.Overlay, func(path string) string {
		data, _ := os.ReadFile(path) // the build reports a file that cannot be read
		if text, ok := sources[path]; ok {
			data = []byte(text) // which is what gets built, even if the file has been saved since
		}
		return store.Digest(source.Join(slices.DeleteFunc(source.Tokens(data), func(t source.Token) bool {
			return strings.HasPrefix(t.Text, source.IgnoreDirective)
		})))
	})
	for _, s := range j.needed(j.open) {
		parts := []string{store.Self(), fmt.Sprint(j.Race, j.Env, s.job.Select)}
		for _, p := range s.programs {
			parts = append(parts, key(p))
		}
		s.key = "verdicts/" + store.Digest(parts...)[:32]
		k, ok := store.Load[kept](j.w.Project.Cache, s.key)
		if j.Fresh || !ok || k.Results == nil || k.Flaky == nil || !j.w.Unchanged(s.job.Package, k.Reads) {
			continue
		}
		for key, r := range k.Results {
			r.recalled = true
			k.Results[key] = r
		}
		s.kept = k
		for _, name := range slices.Sorted(maps.Keys(k.Flaky)) {
			s.noteFlaky(name)
		}
	}
}

// restOn says what the suite's results depend on besides its code.
func (s *suite) restOn(reads gotest.Reads) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.Reads.Digest == "" {
		s.Reads = reads
	}
}

// remember saves the results. A failure to do so costs only time, later.
func (j *judge) remember() {
	saved := false
	for _, s := range j.suites {
		s.mu.Lock()
		if s.dirty && s.key != "" && s.Reads.Digest != "" {
			s.dirty, saved = store.Save(j.w.Project.Cache, s.key, s.kept) != nil, true
		}
		s.mu.Unlock()
	}
	if saved {
		j.w.Project.Cache.Sweep("verdicts", 14*24*time.Hour)
	}
}
