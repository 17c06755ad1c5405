package openspec

import (
	"slices"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/internal/conformance"
)

func TestEachFaultOfASpecIsReportedAtItsLine(t *testing.T) {
	a := requirement("A", "a")
	for name, c := range map[string]struct{ text, want string }{
		"sound":                {head + a, ""},
		"CRLF and a BOM":       {"\uFEFF" + strings.ReplaceAll(head+a, "\n", "\r\n"), ""},
		"Chinese":              {head + "### Requirement: 登录\n系统MUST校验密码。\n#### Scenario: 成功\n- **当** 密码正确\n- **那么** 登录\n", ""},
		"headings in a fence":  {head + a + "```\n### Requirement: A\n## ADDED Requirements\n```\n", ""},
		"no purpose":           {"## Requirements\n" + a, "no-purpose spec.md:1"},
		"placeholder":          {"## Purpose\nTBD\n## Requirements\n" + a, "placeholder-purpose spec.md:2"},
		"no requirement":       {head, "no-requirements spec.md:6"},
		"no scenario":          {head + requirement("A"), "no-scenario spec.md:8"},
		"SHALL within a word":  {head + strings.Replace(a, "SHALL", "MARSHALL", 1), "no-shall spec.md:8"},
		"no THEN":              {head + strings.Replace(a, "THEN", "AND", 1), "no-then spec.md:11"},
		"no WHEN":              {head + strings.Replace(a, "WHEN", "GIVEN", 1), "no-when spec.md:11"},
		"duplicate scenario":   {head + requirement("A", "a", "a"), "duplicate-scenario spec.md:15"},
		"shared scenario name": {head + a + requirement("B", "a"), "shared-scenario-name spec.md:18"},
		"duplicate":            {head + a + requirement("A", "b"), "duplicate-requirement spec.md:15"},
		"outside":              {head + a + "## More\n" + requirement("B", "b"), "outside-requirements spec.md:16"},
		"open fence":           {head + a + "```\n", "open-fence spec.md:14"},
		"UTF-16":               {"\xff\xfe#\x00", "unreadable spec.md:1"},
	} {
		if got := failing(project(t, files{specPath: c.text}).Issues(t.Context(), Item{ID: "cap", Kind: SpecKind})); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAChangeIsTriedAgainstTheMainSpecs(t *testing.T) {
	const added, modified = "## ADDED Requirements\n", "## MODIFIED Requirements\n"
	rename := func(section, kind, from, to string) string {
		return "## RENAMED " + section + "\n- FROM: `" + kind + from + "`\n- TO: `" + kind + to + "`\n"
	}
	const req, scenario = "### Requirement: ", "#### Scenario: "
	for name, c := range map[string]struct {
		change files
		want   string
	}{
		"added":                {files{deltaPath: added + requirement("C", "c")}, ""},
		"already there":        {files{deltaPath: added + requirement("B", "b")}, ""},
		"added over another":   {files{deltaPath: added + requirement("B", "x")}, "requirement-exists spec.md:3"},
		"unknown requirement":  {files{deltaPath: modified + requirement("C", "c")}, "unknown-requirement spec.md:3"},
		"unknown capability":   {files{"changes/c/specs/cop/spec.md": modified + requirement("B", "b")}, "unknown-capability spec.md:3"},
		"dropped scenario":     {files{deltaPath: modified + requirement("A", "a1")}, "dropped-scenario spec.md:3"},
		"renamed scenario":     {files{deltaPath: modified + requirement("A", "a1", "a3") + rename("Scenarios", scenario, "a2", "a3")}, ""},
		"renamed to nothing":   {files{deltaPath: modified + requirement("A", "a1") + rename("Scenarios", scenario, "a2", "a3")}, "unknown-scenario spec.md:11"},
		"renamed and modified": {files{deltaPath: rename("Requirements", req, "B", "C") + modified + requirement("C", "b")}, ""},
		"renamed onto another": {files{deltaPath: rename("Requirements", req, "B", "A")}, "requirement-exists spec.md:3"},
		"half a rename":        {files{deltaPath: added + requirement("C", "c") + "## RENAMED Requirements\n- FROM: ### Requirement: B\n"}, "unpaired-rename spec.md:10"},
		"modified and removed": {files{deltaPath: modified + requirement("B", "b") + "## REMOVED Requirements\n" + req + "B\n"}, "conflicting-operations spec.md:10"},
		"emptied":              {files{deltaPath: "## REMOVED Requirements\n" + req + "A\n" + req + "B\n"}, "emptied-spec spec.md:1"},
		"retired":              {files{deltaPath: "## REMOVED Requirements\n" + req + "A\n" + req + "B\n", "changes/c/.openspec.yaml": "retire_capabilities: true"}, ""},
		"no delta":             {files{"changes/c/proposal.md": "Why"}, "no-deltas proposal.md:1"},
		"no delta on purpose":  {files{"changes/c/.openspec.yaml": "skip_specs: true"}, ""},
		"misplaced":            {files{"changes/c/specs/cap.md": added + requirement("C", "c")}, "misplaced-delta cap.md:1"},
		"tasks without boxes":  {files{deltaPath: added + requirement("C", "c"), "changes/c/tasks.md": "# T\n- do it\n"}, "no-checkbox tasks.md:2"},
	} {
		c.change[specPath] = head + requirement("A", "a1", "a2") + requirement("B", "b")
		if got := failing(project(t, c.change).Issues(t.Context(), Item{ID: "c", Kind: ChangeKind})); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// These are the changes that the openspec command 1.13.2 finds invalid, or refuses to archive.
func TestVerdictsOnOpenSpecsOwnFolder(t *testing.T) {
	p, err := Open(conformance.Path(t, "openspec"), Dir)
	if err != nil {
		t.Fatal(err)
	}
	var invalid []string
	for _, item := range p.Items(ChangeKind, SpecKind) {
		if p.Issues(t.Context(), item).Fail(false) {
			invalid = append(invalid, item.ID)
		}
	}
	want := []string{"add-global-install-scope", "add-skill-cli-auto-approval", "fix-opencode-commands-directory",
		"make-codex-skills-only", "schema-alias-support", "simplify-skill-installation"}
	if !slices.Equal(invalid, want) {
		t.Errorf("got %q, want %q", invalid, want)
	}
}
