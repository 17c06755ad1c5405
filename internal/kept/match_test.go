package kept

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/internal/event"
)

// inventory reads examples written NAME[:STATE][=WORD,WORD…]. One with the state "-" only lends its content to those below it.
func inventory(text string) Inventory {
	contents := map[string][]string{}
	i := Inventory{Content: func(e event.Example) []string { return contents[e.Test] }}
	for field := range strings.FieldsSeq(text) {
		field, content, has := strings.Cut(field, "=")
		name, state, _ := strings.Cut(field, ":")
		if has {
			contents[name] = strings.Split(content, ",")
		}
		if state != "-" {
			i.Examples = append(i.Examples, event.Example{Name: "p" + event.Separator + name, Test: name, State: event.State(cmp.Or(state, "passing"))})
		}
	}
	return i
}

func matched(base, now string) []Pair {
	return Match(inventory(base), inventory(now), func(e event.Example) bool { return e.Test != "Old" })
}

func TestEachExampleOfTheBaseIsFoundByNameOrByContent(t *testing.T) {
	for _, c := range []struct{ why, base, now, want string }{
		{"the same names", "A=a B=b", "B=x A=y", "A B"},
		{"gained subtests", "A=a", "A/1:skipped A/2 A/3", "A/2"},
		{"gained skipped subtests", "A=a", "A/1/x:skipped A/2:skipped", "A/1/x"},
		{"stopped above it", "A/1/x=a", "A:skipped", "A"},
		{"a row is gone", "A/1=a", "A=b", "-"},
		{"renamed", "A=a B=b", "C=b D=a", "D C"},
		{"renamed and grown", "A=a,c", "B=c,a C=a,b,c D=a,c,d", "C"},
		{"an exact copy comes first", "A=a B=a,b", "C=a,b D=a,c", "D C"},
		{"an exact copy is kept", "A=a", "B=a,b C=a", "C"},
		{"renamed and shrunk", "A=a,b", "B=a", "-"},
		{"two into one", "A=a B=a", "C=a", "C -"},
		{"twins", "A=a B=a", "C=a D=a", "C D"},
		{"like one that was there", "A=a B=a", "B=a", "- B"},
		{"like one that is not new", "A=a", "Old=a", "-"},
		{"made names under a renamed test", "A:-=a A/1 A/2", "B:-=a B/3", "B/3 -"},
		{"made names under an edited test", "A:-=a A/1", "A:-=b B:-=c B/2 A/2", "A/2"},
		{"a made name is used once", "A:-=a A/1 A/2", "A:-=a A/3", "A/3 -"},
		{"a made name is no row", "A:-=a A/1", "B=a", "-"},
	} {
		var got []string
		for _, p := range matched(c.base, c.now) {
			got = append(got, cmp.Or(p.Now, &event.Example{Test: "-"}).Test)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", c.why, got, c.want)
		}
	}
	base, now := inventory("A=a"), inventory("A=a")
	if base.Content, now.Examples[0].Dir = nil, "other"; Match(base, now, nil)[0].Now != nil {
		t.Error("without content, a test of the same name in another folder is taken for it")
	}
}

func TestLostExamplesAreReportedOnceForEachTest(t *testing.T) {
	for _, c := range []struct{ base, now, want string }{
		{"A", "A:failing", ""},
		{"A:skipped=a B:pending=b", "", ""},
		{"A:skipped=a B:failing=b C:error=c", "", "gone@B: B ran at the base and is gone now; put it back|gone@C: C ran at the base and is gone now; put it back"},
		{"A", "A:pending", "skipped@A: A ran at the base and is pending now; remove the skip"},
		{"A", "A:not_run", "skipped@A: A ran at the base and is not run now; remove the skip"},
		{"A", "A:risky", "hollow@A: A ran at the base and is unable to fail now; restore its assertions"},
		{"A/1=a A/2=b A/3=c", "A/2:skipped", "gone@A/1: A/1 and 1 more ran at the base and are gone now; put it backA/1\nA/3|skipped@A/2: A/2 ran at the base and is skipped now; remove the skip"},
	} {
		var got []string
		for _, f := range Lost(matched(c.base, c.now), func(p Pair) string { return p.Was.Test }) {
			got = append(got, fmt.Sprintf("%s@%s: %s; %s%s", f.Rule, f.At, f.Message, f.Remedy, f.Detail))
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("from %q to %q: got %q", c.base, c.now, got)
		}
	}
	if Ran(event.Example{State: event.Error, Cause: event.Build}) {
		t.Error("a test that does not build has not run")
	}
}

func TestAnEditedTestThatHidesAFailureIsAChangeOfBehaviour(t *testing.T) {
	broken := Broken(matched("A B:failing C:error D:failing E:failing=e", "A B C D:failing"))
	if len(broken) != 2 || broken[0].Was.Test != "B" || broken[1].Was.Test != "C" {
		t.Fatalf("got %+v", broken)
	}
	f := Behaviour(Pair{Was: event.Example{Name: "B", Message: "got 1", Output: "log\n"}}, "b.go:1")
	if f.Rule != "behaviour" || f.Detail != "got 1\nlog" || !strings.HasPrefix(f.Message, "B was edited") || f.Remedy == "" {
		t.Errorf("got %+v", f)
	}
}

func TestAScenarioMayOnlyGainStepsAtItsEnd(t *testing.T) {
	a, b := event.Step{Text: "a", Argument: "x", Outcome: true}, event.Step{Text: "b"}
	for _, c := range []struct {
		now  []event.Step
		want bool
	}{
		{[]event.Step{a}, true}, {[]event.Step{a, b}, true}, {[]event.Step{b, a}, false}, {nil, false},
		{[]event.Step{{Text: "a", Outcome: true}}, false}, {[]event.Step{{Text: "a", Argument: "x"}}, false},
	} {
		if Extends(event.Example{Steps: []event.Step{a}}, event.Example{Steps: c.now}) != c.want {
			t.Errorf("%+v: want %v", c.now, c.want)
		}
	}
}
