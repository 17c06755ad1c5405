package config

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pawlspec/pawl/internal/event"
)

func parsed(t *testing.T, text string) Config {
	t.Helper()
	c, err := Parse(File, []byte(text))
	if err != nil {
		t.Fatalf("%.80q: %v", text, err)
	}
	return c
}

func TestAValueThatMakesNoSenseIsRefusedByItsKey(t *testing.T) {
	for _, c := range []struct{ text, message, remedy string }{
		{"version = 0", `"version" is 0`, "version = 1"},
		{"coverage.min = -0.5", `"coverage.min" is -0.5`, "0 to 100"},
		{"mutation.min = 100.5", `"mutation.min" is 100.5`, "0 to 100"},
		{"mutation.min = nan", `"mutation.min" is NaN`, "0 to 100"},
		{`go.timeout = "soon"`, `"go.timeout" is "soon"`, "a duration"},
		{`go.timeout = "0s"`, `"go.timeout" is "0s"`, "a duration"},
		{`commands.timeout = "5"`, `"commands.timeout" is "5"`, "a duration"},
		{`commands.timeout = "0s"`, `"commands.timeout" is "0s"`, "a duration"},
		{"workflow.review_budget = 0", `"workflow.review_budget" is 0`, "how many scenarios"},
		{`ai.provider = "opnai"`, `"ai.provider" is "opnai"`, "openai"},
		{"ai.max_tokens = -1", `"ai.max_tokens" is negative`, "positive"},
		{"[layers.a]", `"layers.a.files" is missing`, "which files"},
		{`layers.a.files = ["/a"]`, `"layers.a.files" holds the malformed glob "/a"`, "relative"},
		{`paths.reports = ['a\b']`, `"paths.reports" holds the malformed glob`, "forward slashes"},
		{`paths.src = "a"`, `:1: wrong kind of value for "paths.src"`, "it takes a list"},
		{"language = 1", `wrong kind of value for "language"`, "a string"},
		{`workflow.approvals = "yes"`, `"workflow.approvals"`, "true or false"},
		{"coverage = 80", `"coverage"`, "a table"},
		{"\nversion = = 1", "pawl.toml:2: ", "on that line"},
		{"version = 1\nversion = 1", "version", "correct the TOML"},
		{"[coverage]\nmni = 1", `:2: unknown key "coverage.mni"`, `did you mean "coverage.min"?`},
		{"[coverage]\napi_key = 1", "coverage.api_key", "the keys there are: min, strict"},
		{"[layers.a]\nfile = []", "layers.a.file", `did you mean "layers.a.files"?`},
		{"[coverag.deep]\nx = 1", "unknown key", `did you mean "coverage"?`},
		{"[ai]\nbase_url = 1", "ai.base_url", "environment"},
		{"[ai]\nmodle = 1", "ai.modle", `"ai.model"`},
		{strings.Repeat("#", MaxSize+1), "limit", "right file"},
	} {
		_, err := Parse(File, []byte(c.text))
		if m, ok := errors.AsType[*event.Misuse](err); !ok || !strings.Contains(m.Error(), c.message) || !strings.Contains(m.Remedy, c.remedy) {
			t.Errorf("%.40q: got %#v, want %q and %q", c.text, err, c.message, c.remedy)
		}
	}
}

func TestTheEndsOfEachRangeAreAllowed(t *testing.T) {
	for _, text := range []string{
		"coverage.min = 0", "coverage.min = 1", "mutation.min = 100", "workflow.review_budget = 1", `go.timeout = "1ns"`, `commands.timeout = "1ns"`,
		`ai.provider = "Anthropic"`, `ai.provider = "ollama"`,
	} {
		parsed(t, text)
	}
}

func TestAnEmptyFileGivesTheDocumentedDefaults(t *testing.T) {
	for _, text := range []string{"", `language = ""`, `language = " Go "`} {
		if c := parsed(t, text); c.Language != "go" || c.Coverage.Min != 80 || c.Mutation.Min != 80 || c.Workflow.ReviewBudget != 15 || c.Paths.Agentlog != ".agentlog" {
			t.Errorf("%q gives %+v", text, c)
		}
	}
}

func TestAKindOfTestHasItsUsualBoundaryUnlessItGivesOne(t *testing.T) {
	for text, want := range map[string]string{
		"[layers.unit]": " but not net net/http net/http/httptest database/sql os/exec",
		"[layers.component]\nmay_not_import = ['log']": " but not log os/exec",
		"[layers.behaviour]":                           "$std $third_party $public but not ",
		"[layers.contract]":                            "$std $third_party $self but not ",
		"[layers.architecture]":                        "$std $third_party but not ",
		"[layers.unit]\nmay_import = ['$std']":         "$std but not ",
		"[layers.domain]":                              " but not ",
	} {
		for _, l := range parsed(t, text+"\nfiles = ['a']").Layers {
			if got := strings.Join(l.MayImport, " ") + " but not " + strings.Join(l.MayNotImport, " "); got != want {
				t.Errorf("%q may import %q, want %q", text, got, want)
			}
		}
	}
}

func TestAStrictGlobCoversAFileOrItsFolder(t *testing.T) {
	for pattern, want := range map[string]bool{
		"a/b/c.go": true, "./a/b": true, "a/": true, "a/...": true, "./...": true, "**/*.go": true, "a": false, "*.go": false, "b/...": false, "a...": false,
	} {
		for _, table := range []string{"coverage", "mutation"} {
			if got := parsed(t, table+".strict = ['"+pattern+"']").StrictMutation("a/b/c.go"); got != want {
				t.Errorf("%s.strict = %q covers a/b/c.go: %v", table, pattern, got)
			}
		}
	}
}

func TestALooseningIsNamedAndUndoneButItsReverseStands(t *testing.T) {
	type edit struct{ key, strict, loose, how string }
	edits := []edit{
		{"coverage.min", "90", "89", "went from 90 to 89"},
		{"mutation.min", "90", "", "went from 90 to 80"},
		{"workflow.approvals", "true", "false", "was turned off"},
		{"workflow.review_budget", "5", "6", "went from 5 to 6"},
		{"go.tags", "['a', 'b']", "['a']", `lost ["b"]`},
		{"layers.l.may_import", "['a']", "['a', 'b']", `gained ["b"]`},
		{"layers.l.may_import", "['a']", "", "was removed"},
		{"layers.l.may_not_import", "['a', 'b']", "['a']", `lost ["b"]`},
		{"layers.m.files", "['a', 'b']", "['a']", `lost ["b"]`},
	}
	for key := range strings.FieldsSeq("commands.build commands.lint commands.test_unit commands.test_acceptance commands.coverage commands.mutation workflow.signers") {
		edits = append(edits, edit{key, "'a'", "", `went from "a" to ""`})
	}
	for key := range strings.FieldsSeq("paths.specs paths.features paths.acceptance_tests paths.unit_tests paths.src paths.designs coverage.strict mutation.strict") {
		edits = append(edits, edit{key, "['a', 'b']", "['a']", `lost ["b"]`})
	}
	for key := range strings.FieldsSeq("lanes.spec lanes.test lanes.impl") {
		edits = append(edits, edit{key, "['a']", "['a', 'b']", `gained ["b"]`})
	}
	for _, e := range edits {
		with := func(value string) Config {
			if value != "" {
				value = e.key + " = " + value
			}
			return parsed(t, "layers.l.files = ['a']\n"+value)
		}
		expect(t, with(e.strict), with(e.loose), with(e.strict), Loosening{e.key, e.how})
		expect(t, with(e.loose), with(e.strict), with(e.strict))
	}
	layered := parsed(t, "layers.l.files = ['a']")
	expect(t, layered, Default(), layered, Loosening{"layers.l", "was removed"})
	expect(t, Default(), parsed(t, "language = 'rust'"), Default(), Loosening{"language", `went from "go" to "rust"`})
}

func expect(t *testing.T, base, now, want Config, loosened ...Loosening) {
	t.Helper()
	got, loose := Stricter(base, now)
	if diff := cmp.Diff(loosened, loose) + cmp.Diff(want, got); diff != "" {
		t.Errorf("%v:\n%s", loosened, diff)
	}
}
