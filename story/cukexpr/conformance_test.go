package cukexpr

import (
	"math/big"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/pawlspec/pawl/internal/conformance"
)

type written struct {
	Type        string
	Start, End  int
	Text, Token string
	Nodes       []written
}

type sample struct {
	Expression, Text, Exception string
	Tokens                      []written  `yaml:"expected_tokens"`
	Tree                        written    `yaml:"expected_ast"`
	Regexp                      string     `yaml:"expected_regex"`
	Args                        *[]*string `yaml:"expected_args"`
}

func samples(t *testing.T, folder string, check func(*testing.T, sample) *Error) {
	files, _ := filepath.Glob(conformance.Path(t, "cucumber-expressions", folder, "*.yaml"))
	if len(files) == 0 {
		t.Fatal("no samples in", folder)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			s, got := conformance.YAML[sample](t, file), ""
			if err := check(t, s); err != nil {
				err.Expression = s.Expression
				got = err.Error()
			}
			same(t, got, s.Exception)
		})
	}
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
}

func write(n node, suffix string) written {
	names := []string{"START_OF_LINE", "END_OF_LINE", "WHITE_SPACE", "BEGIN_OPTIONAL", "END_OPTIONAL", "BEGIN_PARAMETER",
		"END_PARAMETER", "ALTERNATION", "TEXT", "OPTIONAL", "PARAMETER", "ALTERNATION", "ALTERNATIVE", "EXPRESSION"}
	w := written{Type: names[n.kind] + suffix, Start: n.start, End: n.end, Token: n.text}
	if suffix == "" {
		w.Text, w.Token = n.text, ""
	}
	for _, child := range n.nodes {
		w.Nodes = append(w.Nodes, write(child, suffix))
	}
	return w
}

func TestTokensConform(t *testing.T) {
	samples(t, "cucumber-expression/tokenizer", func(t *testing.T, s sample) *Error {
		tokens, err := tokenize(s.Expression)
		same(t, write(node{nodes: tokens}, "").Nodes, s.Tokens)
		return err
	})
}

func TestTreesConform(t *testing.T) {
	samples(t, "cucumber-expression/parser", func(t *testing.T, s sample) *Error {
		root, err := parse(s.Expression)
		if err == nil {
			same(t, write(root, "_NODE"), s.Tree)
		}
		return err
	})
}

func TestRegexpsConform(t *testing.T) {
	samples(t, "cucumber-expression/transformation", func(t *testing.T, s sample) *Error {
		e, err := Compile(s.Expression, &Types{})
		if err == nil {
			same(t, e.Pattern(), s.Regexp)
		}
		return err
	})
}

func TestMatchesConform(t *testing.T) {
	samples(t, "cucumber-expression/matching", func(t *testing.T, s sample) *Error {
		e, err := Compile(s.Expression, &Types{})
		if err == nil {
			checkArgs(t, e, s)
		}
		return err
	})
	samples(t, "regular-expression/matching", func(t *testing.T, s sample) *Error {
		checkArgs(t, FromRegexp(regexp.MustCompile(s.Expression)), s)
		return nil
	})
}

func checkArgs(t *testing.T, e *Expr, s sample) {
	hits := NewIndex([]*Expr{e}).Match(s.Text)
	if (len(hits) == 1) != (s.Args != nil) {
		t.Fatalf("%d matches, want arguments %v", len(hits), s.Args)
	}
	if s.Args == nil {
		return
	}
	got := make([]*string, len(hits[0].Args))
	for i, arg := range hits[0].Args {
		if arg.Start < 0 {
			continue
		}
		value := e.Params[i].Value(arg)
		if p := e.Params[i]; p != nil && p.GoType != "string" {
			a, _ := new(big.Rat).SetString(value)
			if b, _ := new(big.Rat).SetString(*(*s.Args)[i]); a.Cmp(b) == 0 {
				value = *(*s.Args)[i]
			}
		}
		got[i] = &value
	}
	same(t, got, *s.Args)
}
