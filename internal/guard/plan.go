package guard

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/host"
	"github.com/pawlspec/pawl/internal/shell"
	"github.com/pawlspec/pawl/internal/store"
)

// A Write is one change that a tool call would make.
type Write struct {
	Path string // absolute, with links resolved
	// New is the content afterwards, and nil if the file goes.
	New []byte
	// Unknown is set where New cannot be worked out. Script is then the edit's own text.
	Unknown bool
	Script  string
	// Folder is set for the removal of a folder, and Chmod for a change of permissions alone.
	Folder, Chmod bool
	// Undoes is set where git puts a file back, which any lane may do.
	Undoes bool
}

// A Plan is what a tool call would do.
type Plan struct {
	Writes []Write
	// Opaque is set if it may write files that Writes does not list.
	Opaque bool
	// Commits holds the folders in which it would commit. WritesFirst is set if it also changes files.
	Commits     []string
	WritesFirst bool
	// Stages is set if what it commits is not yet what is staged.
	Stages bool
	// Moves is set if git brings in other commits' files, as in a merge.
	Moves bool
	// Recasts is set if pawl itself may add a contract or take one away.
	Recasts bool
	// Repairs is set if it does nothing but take one of the ways out of a blocked state.
	Repairs bool

	root   string
	latest map[string]Write
}

// Harmless reports whether the call is sure to change nothing.
func (p *Plan) Harmless() bool { return !p.Opaque && len(p.Writes) == 0 }

// Foresee works out what a tool would do, called in dir for the project at root. It
// refuses what no agent may do whatever the files, and what it cannot follow.
func Foresee(ctx context.Context, t host.Tool, dir, root string) (*Plan, *contract.Refusal) {
	p := &Plan{root: root, latest: map[string]Write{}}
	dir = shell.Join(dir, t.Dir)
	switch t.Kind {
	case host.Other:
		p.Opaque = true
	case host.Write:
		p.add(Write{Path: typed(dir, t.Path), New: append([]byte{}, t.Text...)})
	case host.Replace:
		p.replace(typed(dir, t.Path), t.Replacements)
	case host.Patch:
		p.patch(dir, t.Text)
	case host.Shell:
		return p, p.command(ctx, t.Command, filepath.Clean(dir))
	}
	return p, nil
}

// typed resolves the path of an edit tool. The hosts take "~", and read ".." as text.
func typed(dir, path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, _ := os.UserHomeDir() // without one, the path is relative
		path = filepath.Join(home, rest)
	}
	return store.Resolve(filepath.Clean(shell.Join(dir, strings.TrimSpace(path))))
}

func (p *Plan) add(w Write) {
	if p.Writes = append(p.Writes, w); !w.Chmod {
		p.latest[w.Path] = w
	}
}

// content is what a file will hold after the writes so far.
func (p *Plan) content(path string) (data []byte, known bool) {
	if w, ok := p.latest[path]; ok {
		return w.New, !w.Unknown
	}
	return Read(path), true
}

// Read returns a file's content, or nil if it is not a file. One that is too large, or
// that cannot be read, is empty.
func Read(path string) []byte {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	if info.Size() <= change.MaxFile {
		if data, err := os.ReadFile(path); err == nil {
			return data
		}
	}
	return []byte{}
}

func same(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }

func (p *Plan) replace(path string, edits []host.Replacement) {
	data, known := p.content(path)
	text, script := string(data), ""
	for _, e := range edits {
		if !strings.Contains(text, e.Old) && strings.Contains(text, "\r\n") {
			e.Old, e.New = strings.ReplaceAll(e.Old, "\n", "\r\n"), strings.ReplaceAll(e.New, "\n", "\r\n")
		}
		// Some hosts go on to look for text that is nearly the same.
		known, script = known && strings.Contains(text, e.Old) && (e.Old != "" || text == ""), script+e.Old
		if e.All && e.Old != "" {
			text = strings.ReplaceAll(text, e.Old, e.New)
		} else {
			text = strings.Replace(text, e.Old, e.New, 1)
		}
	}
	p.add(Write{Path: path, New: append([]byte{}, text...), Unknown: !known || len(edits) == 0, Script: script})
}

func (p *Plan) command(ctx context.Context, command, dir string) *contract.Refusal {
	effects, err := shell.Read(command, dir)
	if err != nil {
		return refuse("shell", "write it more simply, or as several commands", "pawl cannot tell what this command does: %v", err)
	}
	p.Opaque = !effects.ReadOnly() // a branch may go another way than the one that was followed
	for _, c := range effects.Changes {
		p.change(c)
	}
	p.WritesFirst = slices.ContainsFunc(p.Writes, func(w Write) bool {
		rel, inside := store.Inside(p.root, w.Path)
		return inside && !strings.HasPrefix(rel, ".git/")
	})
	p.Repairs = len(p.Writes) == 0 && len(effects.Calls) > 0
	for _, c := range effects.Calls {
		if r := p.call(ctx, c); r != nil {
			return r
		}
	}
	return nil
}

func (p *Plan) change(c shell.Change) {
	path := store.Resolve(c.Path)
	switch c.Op {
	case shell.Edit:
		p.add(Write{Path: path, Unknown: true, Script: c.Text})
	case shell.Replace:
		p.add(Write{Path: path, New: append([]byte{}, c.Text...)})
	case shell.Append, shell.Touch:
		data, known := p.content(path)
		p.add(Write{Path: path, New: append(append([]byte{}, data...), c.Text...), Unknown: !known})
	case shell.Chmod:
		p.add(Write{Path: path, Chmod: true})
	case shell.Patch:
		p.patch(path, c.Text)
	case shell.Copy:
		p.copy(store.Resolve(c.From), path)
	case shell.Remove:
		// Removing a link leaves what it points to.
		if dir, name := filepath.Split(c.Path); name != "" {
			path = filepath.Join(store.Resolve(dir), name)
		}
		info, err := os.Lstat(path)
		p.add(Write{Path: path, Folder: err == nil && info.IsDir()})
	}
}

func (p *Plan) copy(from, to string) {
	if info, err := os.Stat(from); err != nil || !info.IsDir() {
		data, known := p.content(from)
		p.add(Write{Path: to, New: data, Unknown: !known || data == nil})
		return
	}
	n := 0
	_ = filepath.WalkDir(from, func(path string, d fs.DirEntry, err error) error {
		if n++; n > maxTree {
			p.Opaque = true
			return filepath.SkipAll
		}
		if err == nil && d.Type().IsRegular() {
			p.copy(path, store.Resolve(to+strings.TrimPrefix(path, from)))
		}
		return nil
	})
}
