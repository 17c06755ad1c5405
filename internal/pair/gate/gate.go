package gate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/store"
	"github.com/pawlspec/pawl/story/feature"
)

// A Write is a model's change to one file: its whole Content, or New in place of Old.
type Write struct {
	Path    string `json:"path" jsonschema:"from the project's root, with forward slashes"`
	Content string `json:"content,omitempty" jsonschema:"the whole file; use it for a new file, and leave out old and new"`
	Old     string `json:"old,omitempty" jsonschema:"text that occurs exactly once in the file"`
	New     string `json:"new,omitempty" jsonschema:"the text that takes old's place"`
}

// A Gate decides whether a model's writes may be put to the user. Its errors are for the model.
type Gate struct {
	*View
	// Refactoring lets examples move between files, and lets none change.
	Refactoring bool
}

// Pass turns writes and removals into edits, or refuses them all.
func (g Gate) Pass(ctx context.Context, writes []Write, removals ...string) ([]store.Edit, error) {
	var edits []store.Edit
	editOf := func(given string) (*store.Edit, error) {
		e, err := g.open(ctx, given)
		i := slices.IndexFunc(edits, func(other store.Edit) bool { return other.Path == e.Path })
		if i < 0 {
			i, edits = len(edits), append(edits, e)
		}
		return &edits[i], err
	}
	for _, w := range writes {
		e, err := editOf(w.Path)
		if err == nil {
			e.New, err = w.apply(e.New)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, file := range removals {
		e, err := editOf(file)
		if err != nil {
			return nil, err
		}
		e.New = nil
	}
	for i := range edits {
		if err := g.finish(&edits[i]); err != nil {
			return nil, err
		}
	}
	if edits = slices.DeleteFunc(edits, func(e store.Edit) bool { return e.Action() == "unchanged" }); len(edits) == 0 {
		return nil, errors.New("that changes nothing")
	}
	if err := g.keepsExamples(edits); err != nil {
		return nil, err
	}
	return edits, g.Permits(edits)
}

// Permits returns why the workflow's phases and freezes forbid the edits, if they do.
func (v *View) Permits(edits []store.Edit) error {
	book, err := contract.Open(v.Project)
	if err != nil {
		return err
	}
	in := func(phase contract.Phase) bool { return firstIn(book, phase) != "" }
	for _, e := range edits {
		lane := contract.NoLane
		if v.Kind(e.Path) == Source && in(contract.Specified) && !in(contract.Red) { // only stubs come before red
			lane = contract.TestLane
		}
		if refusal := book.MayWrite(lane, e.Path, e.Old, e.New); refusal != nil {
			return refusal
		}
	}
	return nil
}

// open returns an edit, as yet of nothing, to a file that a model may write.
func (g Gate) open(ctx context.Context, given string) (e store.Edit, err error) {
	if e.Path, err = g.Clean(given); err != nil {
		return e, err
	}
	_, drafted := g.drafted[e.Path]
	_, absent := os.Lstat(g.Project.Abs(e.Path))
	switch {
	case g.Kind(e.Path) == Other || strings.ContainsFunc(e.Path, unicode.IsControl):
		return e, fmt.Errorf("%s is not among the project's source, tests or features, which are all that may be written", e.Path)
	case g.linked(e.Path):
		return e, fmt.Errorf("%s is reached through a link", e.Path)
	case g.Has(e.Path):
		e.Old, err = g.Read(e.Path)
		e.New = e.Old
		return e, err
	}
	_, err = g.git(ctx, "check-ignore", "--quiet", "--", "./"+e.Path)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 || absent == nil && !drafted {
		return e, fmt.Errorf("%s is ignored, or is not the project's to write", e.Path)
	}
	return e, nil
}

func (w Write) apply(old []byte) ([]byte, error) {
	text, from := store.Lines(old), store.Lines([]byte(w.Old))
	switch n := strings.Count(text, from); {
	case (w.Content == "") == (w.Old == ""):
		return nil, fmt.Errorf("%s: give either content, or old and new", w.Path)
	case w.Content != "":
		return []byte(store.Lines([]byte(w.Content))), nil
	case old == nil:
		return nil, fmt.Errorf("%s does not exist yet, so give its whole content", w.Path)
	case n != 1:
		return nil, fmt.Errorf("old occurs %d times in %s, and has to occur exactly once, white space included", n, w.Path)
	}
	return []byte(strings.Replace(text, from, store.Lines([]byte(w.New)), 1)), nil
}

// finish checks that the new content parses, and saves it the way that the old was saved.
func (g Gate) finish(e *store.Edit) (err error) {
	switch {
	case len(e.New) > MaxFile:
		return fmt.Errorf("%s would be over 1 MB", e.Path)
	case g.Kind(e.Path) == TestData: // it may be malformed on purpose
	case path.Ext(e.Path) == ".go":
		if file, _ := parser.ParseFile(token.NewFileSet(), e.Path, string(e.Old), parser.PackageClauseOnly|parser.ParseComments); file != nil && ast.IsGenerated(file) {
			return fmt.Errorf("%s is generated; change what generates it", e.Path)
		}
		if e.New == nil {
			return nil
		}
		if _, err = parser.ParseFile(token.NewFileSet(), e.Path, e.New, parser.SkipObjectResolution); err == nil {
			e.New, err = format.Source(e.New)
		}
	case g.Kind(e.Path) == Feature && e.New != nil:
		var f *feature.File
		if f, err = feature.Parse(e.Path, e.New); err == nil && len(f.Scenarios) == 0 {
			err = fmt.Errorf("%s has no scenario", e.Path)
		}
	}
	if err != nil {
		return fmt.Errorf("it does not parse: %w", err)
	}
	if e.New == nil {
		return nil
	}
	if strings.Contains(store.Text(e.Old), "\r\n") {
		e.New = bytes.ReplaceAll(e.New, []byte("\n"), []byte("\r\n"))
	}
	if mark := []byte("\ufeff"); bytes.HasPrefix(e.Old, mark) {
		e.New = append(mark, e.New...)
	}
	return nil
}

// ContractIn returns the path of a contract that is in the phase, or "".
func (v *View) ContractIn(phase contract.Phase) string {
	book, err := contract.Open(v.Project)
	if err != nil { // Permits says so
		return ""
	}
	return firstIn(book, phase)
}

func firstIn(book *contract.Book, phase contract.Phase) string {
	for _, s := range book.Standings {
		if s.Phase == phase && s.Kind != contract.DesignKind {
			return s.Path
		}
	}
	return ""
}
