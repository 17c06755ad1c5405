package contract

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/contract/freeze"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/ledger"
)

const settings = "workflow.approvals = true\n"

// A work is a project with a change under way. It keeps its base in memory, and so needs no git.
type work struct {
	*shop
	base, now map[string]string
	clock     time.Time
}

// start writes pairs of a name and a text.
func start(t *testing.T, pairs ...string) *work {
	w := &work{shop: newShop(t, t.TempDir(), nil), now: map[string]string{}, clock: time.Now().Add(-time.Hour)}
	return w.set(pairs...)
}

// set removes a file whose text is empty. Each write gets a time of its own, long past.
func (w *work) set(pairs ...string) *work {
	for pair := range slices.Chunk(pairs, 2) {
		name, text := pair[0], pair[1]
		if w.now[name] = text; text == "" {
			delete(w.now, name)
			w.must(os.RemoveAll(w.Abs(name)))
			continue
		}
		w.clock = w.clock.Add(time.Second)
		w.must(os.MkdirAll(filepath.Dir(w.Abs(name)), 0o777))
		w.must(os.WriteFile(w.Abs(name), []byte(text), 0o666))
		w.must(os.Chtimes(w.Abs(name), w.clock, w.clock))
	}
	return w
}

func (w *work) edit(name, old, with string) *work {
	if w.t.Helper(); !strings.Contains(w.now[name], old) {
		w.t.Fatalf("%s lacks %q:\n%s", name, old, w.now[name])
	}
	return w.set(name, strings.Replace(w.now[name], old, with, 1))
}

func (w *work) commit() *work {
	w.base = maps.Clone(w.now)
	return w
}

func (w *work) look() *Board {
	w.t.Helper()
	ch, all := &change.Change{}, map[string]string{}
	maps.Copy(all, w.base)
	maps.Copy(all, w.now)
	data := func(text string) []byte { return append([]byte(nil), text...) }
	for name := range all {
		if w.base[name] != w.now[name] {
			ch.Files = append(ch.Files, change.File{Path: name, Old: data(w.base[name]), New: data(w.now[name])})
		}
	}
	if ch.Files != nil { // it shows that approvals were on at the base
		ch.Files = append(ch.Files, change.File{Path: config.File, Old: data(settings), New: data(settings + "\n")})
	}
	slices.SortFunc(ch.Files, func(a, b change.File) int { return strings.Compare(a.Path, b.Path) })
	book, err := open(w.Project, false)
	w.must(err)
	b, err := book.Board(w.t.Context(), slices.Collect(maps.Keys(w.now)), ch)
	w.must(err)
	return b
}

func (w *work) at(path string) (*Board, *Contract) {
	w.t.Helper()
	b := w.look()
	c := b.At(path)
	if c == nil {
		w.t.Fatalf("%s is no contract", path)
	}
	w.must(b.Fill(c))
	return b, c
}

func (w *work) record(e ledger.Entry) *work {
	w.clock = w.clock.Add(time.Second)
	e.By, e.At = "a <a@example.com>", w.clock
	edit, err := ledger.Append(w.Tree, e, nil)
	w.must(err)
	return w.set(edit.Path, string(edit.New))
}

// consent approves the present content of a file.
func (w *work) consent(file string) *work {
	return w.record(ledger.NewEdit(map[string][]byte{file: append([]byte(nil), w.now[file]...)}, w.clock))
}

func (w *work) seal(path string, action ledger.Action, r Record) *work {
	w.t.Helper()
	b, c := w.at(path)
	edits, err := b.Seal(c, &r, slices.DeleteFunc(slices.Clone(c.Scenarios), func(s Scenario) bool { return !slices.Contains(r.Holds, s.Key) }))
	w.must(err)
	for _, e := range edits {
		if string(e.New) != w.now[e.Path] {
			w.set(e.Path, string(e.New))
		}
	}
	return w.record(r.Entry(path, action))
}

// move approves each phase in turn. At red it freezes q/q_test.go, if that is there.
func (w *work) move(path string, phases ...Phase) *work {
	w.t.Helper()
	for _, phase := range phases {
		r := Record{Phase: phase}
		if _, c := w.at(path); phase == Red {
			r.Frozen, r.Near = freeze.Whole(freeze.Read("q/q_test.go", append([]byte(nil), w.now["q/q_test.go"]...))), []string{"q"}
			for _, s := range c.Scenarios {
				r.Red = append(r.Red, s.Key)
			}
		}
		w.seal(path, map[Phase]ledger.Action{Draft: ledger.Reopen, Specified: ledger.Spec, Red: ledger.Red, Done: ledger.Done}[phase], r)
	}
	return w
}

// spell writes findings as "RULE PLACE MESSAGE; REMEDY".
func spell(findings []event.Finding) []string {
	var lines []string
	for _, f := range findings {
		if f.Check == "" || f.Remedy == "" {
			f.Rule = "incomplete"
		}
		lines = append(lines, fmt.Sprintf("%s %s %s; %s", f.Rule, f.At, f.Message, f.Remedy))
	}
	return lines
}

// match wants a line for each pattern, in which "…" stands for any text, and which the line may go on past.
func match(t testing.TB, lines []string, patterns ...string) {
	t.Helper()
	if !slices.EqualFunc(lines, patterns, func(line, pattern string) bool {
		parts := strings.Split(pattern, "…")
		ok := strings.HasPrefix(line, parts[0])
		for _, part := range parts {
			var found bool
			_, line, found = strings.Cut(line, part)
			ok = ok && found
		}
		return ok
	}) {
		t.Errorf("\n got %q\nwant %q", lines, patterns)
	}
}

func (w *work) audits(path string, patterns ...string) *work {
	w.t.Helper()
	b, c := w.at(path)
	found, err := b.Audit(c)
	w.must(err)
	match(w.t, spell(found), patterns...)
	return w
}

func (w *work) faults(path string, patterns ...string) *work {
	w.t.Helper()
	_, c := w.at(path)
	match(w.t, spell(c.Faults), patterns...)
	return w
}

func (w *work) lists(want string) *work {
	w.t.Helper()
	var got []string
	for _, c := range w.look().Contracts {
		got = append(got, c.Name+":"+string(c.Phase))
	}
	equal(w.t, strings.Join(got, " "), want)
	return w
}

// owns wants the titles of a contract's scenarios, and after a bar those of the others in its files.
func (w *work) owns(path, want string) *work {
	w.t.Helper()
	_, c := w.at(path)
	var titles []string
	for _, s := range slices.Concat(c.Scenarios, []Scenario{{Title: "|"}}, c.Others) {
		titles = append(titles, s.Title)
	}
	equal(w.t, strings.Join(titles, " "), want)
	return w
}

func equal[T any](t testing.TB, got T, want string) {
	if t.Helper(); fmt.Sprint(got) != want {
		t.Errorf("\n got %q\nwant %q", fmt.Sprint(got), want)
	}
}
