package shell

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// A scope is the state of one shell.
type scope struct {
	dir, oldDir string
	pushed      []string
	vars        map[string]string
	funcs       map[string]*syntax.Stmt
	params      []string
}

func newScope(dir string) *scope {
	return &scope{dir: dir, oldDir: Unknown, vars: map[string]string{}, funcs: map[string]*syntax.Stmt{}}
}

// fork returns the scope of a subshell.
func (s *scope) fork() *scope {
	return &scope{s.dir, s.oldDir, slices.Clone(s.pushed), maps.Clone(s.vars), maps.Clone(s.funcs), s.params}
}

// Get takes a variable that nothing is known of for Unknown, since the agent's shell may have it.
func (s *scope) Get(name string) expand.Variable {
	value, ok := s.vars[name]
	switch n, err := strconv.Atoi(name); {
	case ok:
	case name == "IFS":
		return expand.Variable{}
	case name == "PWD":
		value = s.dir
	case name == "OLDPWD":
		value = s.oldDir
	case name == "@" || name == "*":
		return expand.Variable{Set: true, Kind: expand.Indexed, List: s.params}
	case err == nil && n > 0:
		if n > len(s.params) {
			return expand.Variable{}
		}
		value = s.params[n-1]
	case name == "HOME" || name == "TMPDIR" || strings.HasSuffix(name, "_PROJECT_DIR"):
		// Only places: other variables may be secrets, and a refusal quotes its path.
		if value = os.Getenv(name); value == "" {
			value = Unknown
		}
	default:
		value = Unknown
	}
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

func (s *scope) Each(func(string, expand.Variable) bool) {}

func (r *reader) config(s *scope) *expand.Config {
	return &expand.Config{
		Env: s,
		ReadDir2: func(dir string) ([]fs.DirEntry, error) {
			entries, err := os.ReadDir(dir)
			if !r.spend(len(entries) / 16) {
				return nil, r.err
			}
			return entries, err
		},
		CmdSubst: func(w io.Writer, c *syntax.CmdSubst) error {
			_, err := io.WriteString(w, r.list(s.fork(), c.Stmts, Unknown))
			return err
		},
		ProcSubst: func(p *syntax.ProcSubst) (string, error) {
			r.list(s.fork(), p.Stmts, Unknown)
			return "/dev/fd/63", nil
		},
	}
}

// fields expands words into arguments.
func (r *reader) fields(s *scope, words ...*syntax.Word) []string {
	var fields []string
	for _, word := range words {
		if err := r.expanding(s, word, func(config *expand.Config) error {
			for field, err := range expand.FieldsSeq(config, word) {
				if err != nil || !r.spend(1+len(field)/256) {
					return err
				}
				fields = append(fields, field)
			}
			return nil
		}); err != nil {
			fields = append(fields, Unknown)
		}
	}
	return fields
}

// text expands a word into one string, by expand.Literal or expand.Document.
func (r *reader) text(s *scope, word *syntax.Word, how func(*expand.Config, *syntax.Word) (string, error)) (text string) {
	if word == nil {
		return ""
	}
	if err := r.expanding(s, word, func(config *expand.Config) (err error) {
		text, err = how(config, word)
		return err
	}); err != nil || !r.spend(len(text)/256) {
		return Unknown
	}
	return text
}

// expanding runs one expansion. If that fails, the word's substitutions are still followed.
func (r *reader) expanding(s *scope, word *syntax.Word, f func(*expand.Config) error) (err error) {
	defer func() {
		if recover() != nil { // expand panics on the forms of other shells
			err = errors.New("not a form that bash has")
		}
		if err != nil {
			r.substitutions(s, word)
		}
	}()
	return f(r.config(s))
}

// substitutions follows the commands inside a node whose own value does not matter.
func (r *reader) substitutions(s *scope, node syntax.Node) {
	syntax.Walk(node, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.CmdSubst:
			r.list(s.fork(), n.Stmts, Unknown)
		case *syntax.ProcSubst:
			r.list(s.fork(), n.Stmts, Unknown)
		default:
			return true
		}
		return false
	})
}

func (r *reader) assign(s *scope, a *syntax.Assign) {
	if a.Name == nil || a.Naked {
		return
	}
	value := r.text(s, a.Value, expand.Literal)
	if a.Array != nil {
		r.substitutions(s, a.Array)
		value = Unknown
	}
	if a.Append {
		value = s.Get(a.Name.Value).Str + value
	}
	s.vars[a.Name.Value] = value
}
