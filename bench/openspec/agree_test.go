package openspec

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// beyond lists the rules by which pawl refuses what the peer accepts. docs/openspec.md gives the reasons.
var beyond = []string{
	"unknown-requirement", "unknown-capability", "requirement-exists", "malformed-target", "emptied-spec", "stray-heading", "overtaken",
	"duplicate-scenario", "shared-scenario-name", "empty-scenario", "no-when", "no-then", "open-fence",
}

type validation struct {
	Items []struct {
		ID, Type string
		Valid    bool
		Issues   []struct{ Level, Rule, Message string }
	}
}

func answer[T any](t *testing.T, by tool, dir string, args ...string) (value T) {
	t.Helper()
	if r := by.run(t, dir, append(args, "--json")...); json.Unmarshal([]byte(r.Stdout), &value) != nil {
		t.Fatalf("%s %q printed no JSON: %s%s", by.program, args, r.Stdout, r.Stderr)
	}
	return value
}

func eachFolder(t *testing.T, test func(t *testing.T, ours, theirs tool, project string)) {
	for _, project := range folders(t) {
		t.Run(filepath.Base(project), func(t *testing.T) { test(t, pawl(t), peer(t), project) })
	}
}

func TestVerdictsDifferOnlyByPawlsOwnRules(t *testing.T) {
	eachFolder(t, func(t *testing.T, ours, theirs tool, project string) {
		dir := copyOf(t, project)
		for _, args := range [][]string{{"validate", "--all"}, {"validate", "--all", "--strict"}} {
			want := map[string]bool{}
			for _, item := range answer[validation](t, theirs, dir, args...).Items {
				want[item.Type+" "+item.ID] = item.Valid
			}
			got, equal, stricter := answer[validation](t, ours, dir, args...).Items, 0, map[string]int{}
			for _, item := range got {
				var rules []string
				for _, issue := range item.Issues {
					if issue.Level == "ERROR" || issue.Level == "WARNING" && len(args) == 3 {
						rules = append(rules, issue.Rule)
					}
				}
				rules = slices.Compact(slices.Sorted(slices.Values(rules)))
				switch valid, known := want[item.Type+" "+item.ID]; {
				case known && valid == item.Valid:
					equal++
				case valid && !slices.ContainsFunc(rules, func(rule string) bool { return !slices.Contains(beyond, rule) }):
					stricter[strings.Join(rules, "+")]++
				default:
					t.Errorf("%q: %s %s is valid=%v for the peer; pawl has %v", args, item.Type, item.ID, valid, rules)
				}
			}
			if len(got) != len(want) {
				t.Errorf("%q: %d items, and the peer has %d", args, len(got), len(want))
			}
			t.Logf("%q: %d of %d equal; stricter: %v", args, equal, len(got), stricter)
		}
	})
}

var placeholder = regexp.MustCompile(`(?m)^TBD.*$`)

// words returns the main specs without what the two write differently on purpose:
// blank lines, which the peer respaces, and the wording of a placeholder Purpose.
func words(t *testing.T, dir string) map[string]string {
	specs := markdown(t, filepath.Join(dir, "openspec", "specs"))
	for path, text := range specs {
		lines := strings.Split(strings.ReplaceAll(placeholder.ReplaceAllString(text, "TBD"), "\r\n", "\n"), "\n")
		specs[path] = strings.TrimSpace(strings.Join(slices.DeleteFunc(lines, func(l string) bool { return strings.TrimSpace(l) == "" }), "\n"))
	}
	return specs
}

func TestMergedSpecsAreEqual(t *testing.T) {
	eachFolder(t, func(t *testing.T, ours, theirs tool, project string) {
		outcomes := map[string]int{}
		for _, item := range answer[validation](t, ours, copyOf(t, project), "validate", "--changes").Items {
			a, b := copyOf(t, project), copyOf(t, project)
			got := answer[struct{ Status []struct{ Code string } }](t, ours, a, "archive", item.ID, "--yes", "--allow-unticked", "--allow-unproven")
			theirs.run(t, b, "archive", item.ID, "--yes")
			_, err := os.Stat(filepath.Join(b, "openspec", "changes", item.ID))
			archived, peerArchived := len(got.Status) == 0, err != nil
			ourSpecs, theirSpecs := words(t, a), words(t, b)
			switch {
			case item.Valid && !archived:
				t.Errorf("%s validates, yet is refused: %v", item.ID, got.Status)
			case !archived && !peerArchived:
				outcomes["both refuse"]++
			case !archived && slices.Contains(beyond, strings.ReplaceAll(got.Status[0].Code, "_", "-")):
				outcomes["pawl refuses: "+got.Status[0].Code]++
			case archived != peerArchived:
				t.Errorf("%s: the peer archived=%v; pawl says %v", item.ID, peerArchived, got.Status)
			case maps.Equal(ourSpecs, theirSpecs):
				outcomes["equal"]++
			default:
				for path := range theirSpecs {
					if ourSpecs[path] != theirSpecs[path] {
						t.Errorf("%s: %s differs: %s", item.ID, path, firstDifference(ourSpecs[path], theirSpecs[path]))
					}
				}
				t.Fail()
			}
		}
		t.Log(outcomes)
	})
}

func firstDifference(a, b string) string {
	i := 0
	for i < min(len(a), len(b)) && a[i] == b[i] {
		i++
	}
	return fmt.Sprintf("pawl has %.120q, the peer %.120q", a[i:], b[i:])
}

// prose names the fields that each tool words for itself.
var prose = []string{"instruction", "template", "description", "nextSteps", "constraints", "warning", "warnings"}

// within reports where got lacks a field of want, or has another value. It may have more.
func within(t *testing.T, at string, got, want any) {
	switch want := want.(type) {
	case map[string]any:
		fields, _ := got.(map[string]any)
		for key, value := range want {
			if !slices.Contains(prose, key) {
				within(t, at+"."+key, fields[key], value)
			}
		}
	case []any:
		items, ok := got.([]any)
		if !ok || len(items) != len(want) {
			t.Errorf("%s: %d items, and the peer has %d", at, len(items), len(want))
			return
		}
		for i := range want {
			within(t, fmt.Sprintf("%s[%d]", at, i), items[i], want[i])
		}
	default:
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %s", at, firstDifference(fmt.Sprint(got), fmt.Sprint(want)))
		}
	}
}

func TestJSONHasThePeersFields(t *testing.T) {
	eachFolder(t, func(t *testing.T, ours, theirs tool, project string) {
		dir := copyOf(t, project)
		commands, seen := [][]string{{"list", "--specs"}}, map[string]int{}
		for _, item := range answer[validation](t, ours, dir, "validate", "--all").Items {
			if seen[item.Type]++; !item.Valid || seen[item.Type] > 4 {
				continue
			}
			if commands = append(commands, []string{"show", item.ID, "--type", item.Type}); item.Type == "change" {
				commands = append(commands, []string{"instructions", "apply", "--change", item.ID}, []string{"instructions", "specs", "--change", item.ID},
					[]string{"status", "--change", item.ID})
			}
		}
		for _, args := range commands {
			if want := answer[map[string]any](t, theirs, dir, args...); want["status"] == nil {
				within(t, strings.Join(args, " "), answer[any](t, ours, dir, args...), want)
			}
		}
	})
}
