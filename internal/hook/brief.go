package hook

import (
	"context"
	"fmt"
	"strings"

	"github.com/pawlspec/pawl/internal/app"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/report"
)

// maxBrief is the most bytes of a report that go to the agent. Hosts cut or drop longer answers.
const maxBrief = 7000

// gate runs the gate of the project at root, and returns the report of what fails.
func gate(ctx context.Context, root string, o app.GateOptions) (text string, passed bool) {
	var out strings.Builder
	reporter, _ := report.New("pretty", &out, report.Options{}) // it is in the table
	sink := func(e event.Event) {
		if check, ok := e.(event.Check); !ok || check.State == event.CheckFailed {
			reporter.Report(e)
		}
	}
	code := app.Do(ctx, app.Env{Dir: root, Sink: sink}, "gate", func(ctx context.Context, s *app.Session) error { return app.Gate(ctx, s, o) })
	_ = reporter.Close() // a Builder cannot fail
	return shorten(strings.TrimSpace(out.String())), code == app.ExitOK
}

// shorten keeps the start of a report, and the verdict at its end.
func shorten(text string) string {
	if len(text) <= maxBrief {
		return text
	}
	return strings.ToValidUTF8(text[:maxBrief-1000]+"\n[cut here; `pawl check` gives it all]\n"+text[len(text)-1000:], "")
}

// findings returns what is wrong with Go files that have just been written, a line each.
func findings(ctx context.Context, root string, files []string) string {
	var lines []string
	app.Do(ctx, app.Env{Dir: root, Sink: func(e event.Event) {
		switch e := e.(type) {
		case event.Finding:
			lines = append(lines, strings.TrimSuffix(fmt.Sprintf("  %s: %s (%s); %s", e.At, e.Message, e.Rule, e.Remedy), "; "))
		case event.Fatal:
			lines = append(lines, "  it could not be checked: "+e.Message)
		}
	}}, "inspect", func(ctx context.Context, s *app.Session) error { return app.Inspect(ctx, s, files) })
	if lines == nil {
		return ""
	}
	return shorten("the edit was made. In what it left:\n" + strings.Join(lines, "\n"))
}
