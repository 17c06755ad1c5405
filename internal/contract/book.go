package contract

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/ledger"
	"github.com/pawlspec/pawl/internal/project"
	"github.com/pawlspec/pawl/internal/store"
)

// A Book is the ledger's account of every contract. It is safe for concurrent use.
type Book struct {
	Tree   store.Tree
	Config *config.Config
	// Standings has an entry for each ledger file of a contract, sorted by path.
	Standings []Standing

	kinds   []*Kind
	records sync.Map // by path, a func() (*Record, error)
	edits   func() []ledger.Entry
	specs   specFolder
}

// A Standing is the little of a record that most questions need.
type Standing struct {
	Path  string
	Kind  string
	Phase Phase
	// Guards are the files that are locked or frozen.
	Guards []string
	// Damaged is set if the ledger file cannot be read. Book.Record says why.
	Damaged bool

	stamp string
}

// index is the cache's copy of the standings, a line each, and carries its version in its name.
const index = "standings-1"

// Open reads the ledger. It walks nothing but the ledger's folder, and reads only the
// files whose size or time has changed since the last call.
func Open(p *project.Project) (*Book, error) { return open(p, true) }

// Layout returns a book with no standings, which can say where things are and what role they play.
func Layout(p *project.Project) *Book {
	b := &Book{Tree: p.Tree, Config: &p.Config, kinds: Kinds()}
	b.edits = sync.OnceValue(b.readEdits)
	return b
}

func open(p *project.Project, cached bool) (*Book, error) {
	b := Layout(p)
	known := map[string]Standing{}
	if data, ok := p.Cache.Get(index); ok && cached {
		for line := range strings.Lines(string(data)) {
			if f := strings.Split(strings.TrimSuffix(line, "\n"), "\x00"); len(f) >= 4 {
				known[f[0]] = Standing{Path: f[0], stamp: f[1], Kind: f[2], Phase: Phase(f[3]), Guards: f[4:]}
			}
		}
	}
	if err := b.list(""); err != nil {
		return nil, fmt.Errorf("reading the ledger: %w", err)
	}
	slices.SortFunc(b.Standings, func(x, y Standing) int { return strings.Compare(x.Path, y.Path) })
	var stale []*Standing
	for i := range b.Standings {
		if s := &b.Standings[i]; known[s.Path].stamp == s.stamp {
			*s = known[s.Path]
		} else {
			stale = append(stale, s)
		}
	}
	if err := each(stale, b.stand); err != nil {
		return nil, err
	}
	if cached && slices.ContainsFunc(stale, func(s *Standing) bool { return !s.Damaged }) {
		var lines strings.Builder
		for _, s := range b.Standings {
			if !s.Damaged {
				lines.WriteString(strings.Join(append([]string{s.Path, s.stamp, s.Kind, string(s.Phase)}, s.Guards...), "\x00") + "\n")
			}
		}
		_ = p.Cache.Put(index, []byte(lines.String())) // without it the next call is only slower
	}
	return b, nil
}

// list adds a standing for each ledger file in a folder of the ledger, and below it.
func (b *Book) list(dir string) error {
	folder, err := os.Open(b.Tree.Abs(ledger.Dir + "/" + dir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer folder.Close() //nolint:errcheck // only read
	infos, err := folder.Readdir(0)
	for _, info := range infos {
		name := dir + info.Name()
		if contract, ok := strings.CutSuffix(name, ".jsonl"); ok && !info.IsDir() {
			b.Standings = append(b.Standings, Standing{Path: contract, stamp: strconv.FormatInt(info.Size(), 36) + " " + strconv.FormatInt(info.ModTime().UnixNano(), 36)})
		} else if info.IsDir() && !ledger.IsEdit(name+"/") {
			err = errors.Join(err, b.list(name+"/"))
		}
	}
	return err
}

func (b *Book) stand(s *Standing) error {
	r, err := b.Record(s.Path)
	if _, s.Damaged = errors.AsType[*ledger.Damage](err); s.Damaged {
		return nil
	} else if err != nil {
		return err
	}
	if s.Kind, s.Phase = r.Kind, r.Phase; r.Binds() {
		s.Guards = slices.Concat(slices.Sorted(maps.Keys(r.Locked)), r.Frozen.Files())
	}
	return nil
}

// Binds reports whether the record's files are locked. A design stays so once implemented.
func (r *Record) Binds() bool { return r.Phase.InFlight() || r.Phase == Done && r.Kind == DesignKind }

// Record reads one contract's record. Its error may be a *ledger.Damage.
func (b *Book) Record(path string) (*Record, error) {
	read, _ := b.records.LoadOrStore(path, sync.OnceValues(func() (*Record, error) {
		entries, err := ledger.Read(b.Tree, path)
		if err != nil {
			return nil, err
		}
		r, err := replay(entries)
		if err == nil && r.Phase != "" && b.kind(r.Kind) == nil {
			return nil, &ledger.Damage{At: r.Place, Cause: fmt.Sprintf("%q is not a kind of contract that this pawl knows", r.Kind)}
		}
		return r, err
	}))
	return read.(func() (*Record, error))()
}

// Standing returns a contract's standing, which is empty if the ledger does not have it.
func (b *Book) Standing(path string) Standing {
	if i, ok := slices.BinarySearchFunc(b.Standings, path, func(s Standing, path string) int { return strings.Compare(s.Path, path) }); ok {
		return b.Standings[i]
	}
	return Standing{}
}

// Guarded returns every file that is locked or frozen, sorted.
func (b *Book) Guarded() []string {
	var files []string
	for _, s := range b.Standings {
		files = append(files, s.Guards...)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func (b *Book) readEdits() []ledger.Entry {
	names, _ := ledger.Contracts(b.Tree) // what cannot be read gives no consent
	var all []ledger.Entry
	for _, name := range names {
		if ledger.IsEdit(name) {
			entries, _ := ledger.Read(b.Tree, name)
			all = append(all, entries...)
		}
	}
	return all
}

// consented reports whether, since the record was made, a person has approved this content of a file.
func (b *Book) consented(r *Record, file string, data []byte) bool {
	return slices.ContainsFunc(b.edits(), func(e ledger.Entry) bool { return !e.At.Before(r.When) && e.Consents(file, data) })
}

// frozenElsewhere returns a test of whether any contract has frozen a part of a file in a given shape.
func (b *Book) frozenElsewhere(file string) func(name, shape string) bool {
	return func(name, shape string) bool {
		return slices.ContainsFunc(b.Standings, func(s Standing) bool {
			if s.Phase != Red && s.Phase != Done {
				return false
			}
			r, err := b.Record(s.Path)
			return err == nil && r.Frozen[file][name] == shape
		})
	}
}
