package capability

import (
	"fmt"
	"strings"
	"testing"
)

func TestPlainStripsMarkdownAndLeavesWhatOnlyLooksLikeIt(t *testing.T) {
	for text, want := range map[string]string{
		"the **total** is *5* or _6_ ~~7~~":  "the total is 5 or 6 7",
		"runs `a *b* c` and `` `x` ``":       "runs a *b* c and `x`",
		"see [the docs](a.md) <!-- why -->":  "see the docs",
		`a \*star\* and list[0]`:             "a *star* and list[0]",
		"snake_case_name, 2 * 3 * 4 and a*b": "snake_case_name, 2 * 3 * 4 and a*b",
		"*.go and *.md":                      "*.go and *.md",
		"返回**成功**状态":                         "返回成功状态",
	} {
		if got := Plain(text); got != want {
			t.Errorf("Plain(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestBulletsAreSteps(t *testing.T) {
	d, err := Parse("spec.md", "## Requirements\n### Requirement: R\n#### Scenario: S\n"+
		"- **GIVEN** a long\n  line\n* WHEN: listing\n  - one\n  - two\n<!-- - **THEN** not this -->\n"+
		"1. **Then** a table\n\n  | a | b |\n  |---|---|\n  | 1 | x\\|y |\n- no keyword\n  ```json\n  {}\n  ```\n\nA note.\n")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, s := range d.Steps(NewSpec("c", d).Requirements[0].Scenarios[0]) {
		got = append(got, fmt.Sprint(s.Line, " ", s.Keyword, " ", s.Text, " ", s.Table, " ", s.Code))
	}
	want := "4 GIVEN a long line [] <nil>\n6 WHEN listing [{7 [one]} {8 [two]}] <nil>\n" +
		"10 Then a table [{12 [a b]} {14 [1 x|y]}] <nil>\n15 * no keyword [] &{16 ``` json [{}]}"
	if strings.Join(got, "\n") != want {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), want)
	}
}

func TestAChangeIsInForceOnceApprovedOrWithApprovalsOffOnceTicked(t *testing.T) {
	const on = "[workflow]\r\napprovals = true # yes\r\n"
	for _, c := range []struct {
		config, box, actions string
		want                 Stage
	}{
		{"", " ", "", Stage{}},
		{"# approvals = true", "x", "", Stage{Started: true, InForce: true}},
		{on, "x", "", Stage{Started: true, Unfinished: true}},
		{on, " ", "spec", Stage{InForce: true, Unfinished: true}},
		{on, "x", "spec red reopen", Stage{Started: true, Unfinished: true}},
		{"workflow = { approvals = true }", " ", "spec red done edit", Stage{Started: true, InForce: true}},
	} {
		var ledger []byte
		for _, action := range strings.Fields(c.actions) {
			ledger = fmt.Appendf(ledger, "{\"action\":%q}\n", action)
		}
		f := (&Folder{Root: t.TempDir(), Dir: "openspec"}).With(map[string][]byte{
			"pawl.toml": []byte(c.config + "\n"), "openspec/changes/c/tasks.md": []byte("- [" + c.box + "] do"), ".pawl/approvals/openspec/changes/c.jsonl": ledger,
		})
		if stages, err := f.Stages(); err != nil || stages["c"] != c.want {
			t.Errorf("%+v: got %+v, %v", c, stages["c"], err)
		}
	}
}

func TestAChecklistInAProposalStartsNothing(t *testing.T) {
	f := (&Folder{Root: t.TempDir(), Dir: "openspec"}).With(map[string][]byte{"openspec/changes/c/proposal.md": []byte("- [x] asked legal")})
	if started, err := f.Started("c"); started || err != nil {
		t.Errorf("got %v, %v", started, err)
	}
}

func FuzzParseLosesNoByte(f *testing.F) {
	f.Add("\uFEFF## Requirements\r\n### Requirement: R\r#### Scenario: S\n- **WHEN** [a](b) `c`\n  | x |\n~~~\n# no\n~~~\n- [x] t")
	f.Fuzz(func(t *testing.T, text string) {
		d, err := Parse("spec.md", text)
		if err != nil {
			return
		}
		whole := d.BOM
		for _, line := range d.Lines {
			whole += line.Text + line.End
		}
		if whole != text {
			t.Errorf("got %q, want %q", whole, text)
		}
		for _, e := range NewSpec("c", d).Entries() {
			e.Content()
		}
		NewDelta("c", d)
		d.Tasks()
	})
}
