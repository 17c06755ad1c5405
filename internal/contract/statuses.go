package contract

import (
	"fmt"
	"os"
	"path"
	"strings"
	"time"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/store"
)

// statuses is the cache's copy of the status of each unfinished feature, by all that it rests on.
const statuses = "statuses-1"

// settling is how long after a write a file's time may fail to show the next one.
const settling = 100 * time.Millisecond

// Statuses says where each of the contracts stands. It parses only those that have changed since the last call.
func (b *Board) Statuses(contracts []*Contract) ([]event.Contract, error) {
	known, _ := store.Load[map[string]event.Contract](b.Tree.Cache, statuses)
	self, _ := os.Executable() // without it, a new pawl may repeat an old one's answer
	shared := store.Digest(fmt.Sprint(*b.Config, b.stamp(self)))
	if b.Change != nil {
		shared += b.Change.Base.Commit
	}
	all, keys, indexes := make([]event.Contract, len(contracts)), make([]string, len(contracts)), make([]int, len(contracts))
	for i := range indexes {
		indexes[i] = i
	}
	err := each(indexes, func(i int) error {
		c, key := contracts[i], b.statusKey(contracts[i], shared)
		if status, ok := known[key]; ok {
			all[i], keys[i] = status, key
			return nil
		}
		if err := b.fillIfActive(c); err != nil {
			return err
		}
		audit, err := b.Audit(c)
		// A finding may be settled by an approval elsewhere in the ledger, which the key does not cover.
		if all[i] = b.status(c, audit); len(audit) == 0 {
			keys[i] = key
		}
		return err
	})
	fresh, learnt := map[string]event.Contract{}, false
	for i, key := range keys {
		if _, ok := known[key]; key != "" {
			fresh[key], learnt = all[i], learnt || !ok
		}
	}
	if learnt && err == nil && len(contracts) == len(b.Contracts) {
		_ = store.Save(b.Tree.Cache, statuses, fresh) // without it the next call is only slower
	}
	return all, err
}

// statusKey digests what a contract's status rests on, or returns "" if it is not to be kept.
func (b *Board) statusKey(c *Contract, shared string) string {
	if c.Kind.Name != FeatureKind || c.Phase == Done && !c.Changed {
		return ""
	}
	data, err := b.Read(c.Path)
	if err != nil {
		return ""
	}
	standing := b.Standing(c.Path)
	parts := []string{shared, c.Name, c.Path, string(c.Phase), standing.stamp, string(data), fmt.Sprint(c.Changed, c.Unapproved, c.Escalations, b.attempt(c))}
	files, listed := standing.Guards, map[string]bool{}
	for _, file := range standing.Guards {
		if dir := path.Dir(file); strings.HasSuffix(file, "_test.go") && !listed[dir] {
			listed[dir] = true
			files = append(files[:len(files):len(files)], b.testsIn(dir)...)
		}
	}
	for _, file := range files {
		if file == c.Path {
			continue
		}
		info, err := os.Stat(b.Tree.Abs(file))
		if err != nil || time.Since(info.ModTime()) < settling {
			return ""
		}
		parts = append(parts, file, fmt.Sprint(info.Size(), info.ModTime().UnixNano()))
	}
	return store.Digest(parts...)[:24]
}

// testsIn returns the Go test files of a folder. One that is gone has none.
func (b *Board) testsIn(dir string) []string {
	var files []string
	entries, _ := os.ReadDir(b.Tree.Abs(dir))
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), "_test.go") && !entry.IsDir() {
			files = append(files, path.Join(dir, entry.Name()))
		}
	}
	return files
}
