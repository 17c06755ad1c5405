package report

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
)

// maxAnnotations is the most that GitHub keeps of one job's.
const maxAnnotations = 50

// github writes the pretty report and then GitHub Actions' annotations. The
// runner is told to ignore commands during the report, so a test cannot issue one.
type github struct {
	Reporter
	w      io.Writer
	token  string
	folder string // of the project, within the repository
	cases  cases
	// Errors are written first, so that warnings cannot crowd them out.
	errors, warnings []string
}

func newGitHub(w io.Writer, o Options) Reporter {
	o.Live = false
	return &github{Reporter: newPretty(w, o), w: w, token: rand.Text()}
}

func (g *github) Report(e event.Event) {
	if e, ok := e.(event.RunStarted); ok {
		fmt.Fprintf(g.w, "::stop-commands::%s\n", g.token)
		if rel, err := filepath.Rel(os.Getenv("GITHUB_WORKSPACE"), e.Root); err == nil && filepath.IsLocal(rel) {
			g.folder = filepath.ToSlash(rel)
		}
	}
	g.Reporter.Report(e)
	switch e := e.(type) {
	case event.Summary:
		fmt.Fprintf(g.w, "::%s::\n%s%s", g.token, strings.Join(g.errors, ""), strings.Join(g.warnings, ""))
	case event.Mutant:
		if n, missed := mutantNote(e); missed && len(g.warnings) < maxAnnotations {
			g.warnings = append(g.warnings, g.annotation("warning", n.At, n.Check, n.Message))
		}
	}
	if x, ok := g.cases.from(e); ok && x.State.Actionable() && len(g.errors) < maxAnnotations {
		p := &page{}
		p.lines(explain(x))
		p.text(plain, prefixed("rerun: ", rerun(x)))
		g.errors = append(g.errors, g.annotation("error", cmp.Or(x.At, x.Spec, x.Declared), x.Name, cmp.Or(p.String(), string(x.State))))
	}
}

func (g *github) annotation(level, at, title, message string) string {
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\n", "%0A", ":", "%3A", ",", "%2C")
	place := ""
	if file, line, column := event.SplitAt(at); file != "" {
		place = "file=" + property.Replace(safe(path.Join(g.folder, file))) + ","
		if line > 0 {
			place += fmt.Sprintf("line=%d,", line)
		}
		if column > 0 {
			place += fmt.Sprintf("col=%d,", column)
		}
	}
	return fmt.Sprintf("::%s %stitle=%s::%s\n", level, place, property.Replace(safe(title)), data.Replace(safe(strings.TrimSpace(message))))
}
