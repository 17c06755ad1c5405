// Package shell works out what a shell command would do, without running it: which
// programs it starts and which files it changes. It follows variables, loops, cd, pipes,
// wrappers and nested shells, and takes every branch. What a program does inside is
// beyond it, unless the program is in its table.
package shell

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// Unknown stands, inside a word, for text that only running the command would give.
const Unknown = "\uf8ff"

// Limits past which a command is refused.
const (
	MaxSize  = 4 << 20 // bytes of a command
	MaxDepth = 200     // nesting of shells, functions, brackets and substitutions
	MaxSteps = 200_000 // statements followed, and words and files that they expand to
)

// ErrTooLarge is the error of a command past a limit.
var ErrTooLarge = errors.New("it is too large or too deeply nested to follow")

// Effects are what a command would do, in order.
type Effects struct {
	Calls   []Call
	Changes []Change
	// Opaque is set if some program may change files that Changes does not list.
	Opaque bool
}

// ReadOnly reports whether the command is sure to change nothing.
func (e Effects) ReadOnly() bool { return !e.Opaque && len(e.Changes) == 0 }

// A Call is one start of a program, with its wrappers (env, sudo, sh -c) taken off.
type Call struct {
	Name string // without its folder
	Args []string
	Dir  string
	// Vars holds the variables that the command has set by then.
	Vars  map[string]string
	Stdin string
}

// Reads reports whether the program is one that only reads.
func (c Call) Reads() bool { return onlyReads(c.Name) }

// An Op is a way to change a file.
type Op int

// The ways. Remove and Copy apply to everything in a folder.
const (
	Edit    Op = iota // to a content that is not known; Text is the editing script, if any
	Replace           // with Text
	Append            // Text
	Remove
	Copy  // from From
	Touch // create it if it is missing
	Chmod
	Patch // Text is a patch in Codex's format, and Path the folder to apply it in
)

// A Change is one change to a file or folder.
type Change struct {
	Op   Op
	Path string // absolute, with its links and ".." not yet resolved
	Text string
	From string
}

// Read returns the effects of a command started in dir.
func Read(command, dir string) (Effects, error) {
	r := &reader{}
	r.script(newScope(dir), command, Unknown, true)
	return r.Effects, r.err
}

// Known reports whether a word has no part that is Unknown.
func Known(word string) bool { return !strings.Contains(word, Unknown) }

// Join places a path that was typed in dir. It keeps "..", which follows links.
func Join(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + string(filepath.Separator) + path
}

// A reader gathers the effects of one command.
type reader struct {
	Effects
	steps, depth int
	madeFolder   bool
	err          error
}

// spend counts work, and reports whether to go on.
func (r *reader) spend(n int) bool {
	if r.steps += n; r.err == nil && (r.steps > MaxSteps || r.depth > MaxDepth) {
		r.err = ErrTooLarge
	}
	return r.err == nil
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = fmt.Errorf("it does not parse: %w", err)
	}
}

func (r *reader) change(s *scope, c Change) {
	if c.Path == "" || c.Path == "/dev/null" || strings.HasPrefix(c.Path, "/dev/std") || strings.HasPrefix(c.Path, "/dev/fd/") {
		return
	}
	if c.Path = Join(s.dir, c.Path); !Known(c.Path) {
		r.Opaque = true
		return
	}
	if c.Op == Copy {
		c.From = Join(s.dir, c.From)
	}
	if c.Op != Edit && !Known(c.Text+c.From) {
		c = Change{Op: Edit, Path: c.Path}
	}
	r.Changes = append(r.Changes, c)
}
