package openspec

import (
	"strings"
	"testing"

	"github.com/pawlspec/pawl/internal/event"
)

func TestWhatAClaimProves(t *testing.T) {
	p := project(t, files{
		specPath:             head + requirement("A", "One way", "a[0] or `b`/c", "登录 成功", "Twin", "Old") + requirement("B", "Twin", "Up", "up"),
		deltaPath:            "## MODIFIED Requirements\n" + requirement("A", "One way", "a[0] or `b`/c", "登录 成功", "Twin") + "## REMOVED Scenarios\n- #### Scenario: Old\n",
		"changes/c/tasks.md": "- [x] done",
		// A draft, which removes everything and repeats a name.
		"changes/d/specs/cap/spec.md": "## REMOVED Requirements\n### Requirement: A\n## ADDED Requirements\n" + requirement("D", "Soon", "One way"),
	})
	stages, err := p.Stages()
	if err != nil {
		t.Fatal(err)
	}
	for names, want := range map[string]string{
		"[scenario: cap/One way]":                                 "A/One way proven",
		"TestX/adds_[scenario:_cap/One_way]#01":                   "A/One way proven",
		"TestX > [Scenario:cap > One_way] > row":                  "A/One way proven",
		"[scenario: cap/a[0] or b/c] [x]":                         "A/a[0] or `b`/c proven",
		"[scenario: cap/登录_成功][scenario: cap/B/Twin]":             "A/登录 成功 proven, B/Twin proven",
		"skipped=[scenario: cap/One way]":                         "",
		"risky=[scenario: cap/One way]":                           "",
		"skipped=[scenario: cap/One way];[scenario: cap/One way]": "A/One way proven",
		"failing=[scenario: cap/One way];[scenario: cap/One way]": "A/One way disproven",
		"[scenario: cap/Soon]":                                    "",
		"[scenario: cap/Twin]":                                    "name the requirement too, as in [scenario: cap/A/Twin]",
		"[scenario: cap/one way]":                                 "A/One way proven",
		"[scenario: cap/One wya]":                                 "did you mean [scenario: cap/One way]?",
		"[scenario: cap/up]":                                      "rename one of those scenarios",
		"[scenario: One way]":                                     "did you mean [scenario: cap/One way]?",
		"[scenario: cap/One way":                                  "did you mean [scenario: cap/One way]?",
		"[scenario: cap/Old]":                                     "claim the scenario that takes its place, or delete the example",
	} {
		var examples []event.Example
		for name := range strings.SplitSeq(names, ";") {
			e := event.Example{Name: name, State: event.Passing}
			if state, rest, ok := strings.Cut(name, "="); ok {
				e.Name, e.State = rest, event.State(state)
			}
			examples = append(examples, e)
		}
		trace, err := p.Trace(stages, examples)
		if err != nil || len(trace.Rows) != 7 {
			t.Fatalf("got %+v, %v; want 7 rows", trace, err)
		}
		var got []string
		for _, row := range trace.Rows {
			if row.State() != event.Unproven {
				got = append(got, row.Requirement.Name+"/"+row.Name+" "+string(row.State()))
			}
		}
		for _, stray := range trace.Strays {
			got = append(got, trace.StrayFinding(stray).Remedy)
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: got %q, want %q", names, got, want)
		}
	}
}
