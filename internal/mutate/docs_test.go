package mutate_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestTheDocumentedWorkflowPassesActionlint(t *testing.T) {
	if _, err := exec.LookPath("actionlint"); err != nil {
		t.Skip("actionlint is not on PATH")
	}
	_, rest, _ := strings.Cut(string(must(os.ReadFile("../../docs/mutation.md"))), "```yaml\n")
	workflow, _, _ := strings.Cut(rest, "```")
	cmd := exec.CommandContext(t.Context(), "actionlint", "-")
	cmd.Stdin = strings.NewReader(workflow)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
