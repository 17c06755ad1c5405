package tagexpr_test

import (
	"testing"

	"github.com/pawlspec/pawl/internal/conformance"
	"github.com/pawlspec/pawl/story/tagexpr"
)

type sample struct {
	Expression, Formatted, Error string
	Tests                        []struct {
		Variables []string
		Result    bool
	}
}

func samples(t *testing.T, file string) []sample {
	return conformance.YAML[[]sample](t, conformance.Path(t, "tag-expressions", file))
}

func TestParsingConforms(t *testing.T) {
	for _, s := range samples(t, "parsing.yml") {
		if got := mustParse(t, s.Expression).String(); got != s.Formatted {
			t.Errorf("%s reads as %s, want %s", s.Expression, got, s.Formatted)
		}
	}
}

func TestErrorsConform(t *testing.T) {
	for _, s := range samples(t, "errors.yml") {
		if _, err := tagexpr.Parse(s.Expression); err == nil || err.Error() != s.Error {
			t.Errorf("got %v, want %s", err, s.Error)
		}
	}
}

func TestEvaluationConforms(t *testing.T) {
	for _, s := range samples(t, "evaluations.yml") {
		for _, c := range s.Tests {
			if got := mustParse(t, s.Expression).Match(c.Variables); got != c.Result {
				t.Errorf("%s on %v is %v", s.Expression, c.Variables, got)
			}
		}
	}
}
