package pair

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/app"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/pair/gate"
)

// A ground is what a model can be told about the project.
type ground struct {
	view  func() *gate.View
	suite *suite
	// files are the relevant ones, the most relevant first.
	files []string
}

func groundOf(s *suite, files ...string) ground {
	return ground{view: func() *gate.View { return s.view }, suite: s, files: files}
}

// A grounding is one part of a prompt that a manifest may ask for.
type grounding struct {
	name, heading string
	text          func(context.Context, *Pair, ground) string
}

func groundings() []grounding {
	return []grounding{
		{"tree", "The project's files", groundTree},
		{"api", "The test library", groundAPI},
		{"steps", "Steps that are already defined", groundSteps},
		{"journal", "Earlier refactorings, not to be repeated or reversed", func(_ context.Context, p *Pair, _ ground) string {
			journal, _ := p.readJournal() // refactor has read it already, and stopped if it could not
			return journal.String()
		}},
		{"files", "Relevant files", groundFiles},
		{"suite", "The state of the suite", func(_ context.Context, _ *Pair, g ground) string {
			if g.suite == nil {
				return ""
			}
			return g.suite.briefing()
		}},
	}
}

func groundingNames() (names []string) {
	for _, g := range groundings() {
		names = append(names, g.name)
	}
	return names
}

// grounding composes the named parts, those that change least first, which providers' caches reward.
func (p *Pair) grounding(ctx context.Context, names []string, g ground) string {
	var b strings.Builder
	for _, part := range groundings() {
		if !slices.Contains(names, part.name) {
			continue
		}
		if text := strings.TrimSpace(part.text(ctx, p, g)); text != "" {
			b.WriteString("\n\n# " + part.heading + "\n\n" + text)
		}
	}
	return b.String()
}

func groundTree(_ context.Context, p *Pair, g ground) string {
	view := g.view()
	text := strings.Join(view.Files(func(file string) bool { return view.Kind(file) != gate.Other || !strings.HasPrefix(file, ".") }), "\n")
	if text = clip(text, 1, 8<<10); text == "" {
		text = "There are none yet."
	}
	if module, err := view.Text("go.mod"); err == nil {
		text += "\n\ngo.mod:\n" + clip(module, 1, 1<<10)
	}
	if p.project.Config.Workflow.Approvals {
		text += "\n\nA person approves each feature here. Tag a new feature, and any new or edited scenario, `@draft @wip`."
	}
	return text
}

func groundAPI(ctx context.Context, p *Pair, g ground) string {
	if p.project.Config.Language != "go" {
		return ""
	}
	packages := []string{"spec"}
	if view := g.view(); len(view.Files(view.Is(gate.Feature))) > 0 {
		packages = append(packages, "story")
	}
	events, _ := p.do(ctx, p.env, func(ctx context.Context, s *app.Session) error { return app.API(ctx, s, packages) })
	var b strings.Builder
	for _, text := range only[event.Text](events) {
		b.WriteString(text.Text + "\n")
	}
	return b.String()
}

func groundSteps(ctx context.Context, _ *Pair, g ground) string {
	view := g.view()
	if len(view.Files(view.Is(gate.Feature))) == 0 {
		return ""
	}
	return grep(ctx, view, view.Is(gate.Test), stepDefinition().MatchString)
}

func stepDefinition() *regexp.Regexp {
	return regexp.MustCompile("\\b(Given|When|Then|Step)\\(\\s*[\"'`/]")
}

// groundFiles gives the relevant files, then their partners, then their neighbours, as far as there is room.
func groundFiles(_ context.Context, _ *Pair, g ground) string {
	view, room := g.view(), 48<<10
	files := slices.Clone(g.files)
	for _, file := range g.files {
		files = append(files, partner(file))
	}
	for _, file := range g.files[:min(2, len(g.files))] {
		files = append(files, view.Files(func(other string) bool { return path.Dir(other) == path.Dir(file) && view.Kind(other) == gate.Source })...)
	}
	var b strings.Builder
	seen := map[string]bool{}
	for i, file := range files {
		if seen[file] || room < 1<<10 {
			continue
		}
		seen[file] = true
		if text, err := view.Text(file); err == nil && (i < len(g.files) || len(text) < room/2) {
			text = clip(text, 1, min(room, maxResult))
			room -= len(text)
			fmt.Fprintf(&b, "<file path=%q>\n%s</file>\n\n", file, text)
		}
	}
	return b.String()
}

// partner returns the test file of a Go source file, and the other way round.
func partner(file string) string {
	if name, ok := strings.CutSuffix(file, "_test.go"); ok {
		return name + ".go"
	}
	return strings.TrimSuffix(file, ".go") + "_test.go"
}

// filesOf returns the files that an example's result points to.
func filesOf(e event.Example) []string {
	places := []string{e.Spec, e.At, e.Declared}
	for _, step := range e.Steps {
		places = append(places, step.FailedAt, step.Defined)
	}
	var files []string
	for _, at := range places {
		if file := fileOf(at); file != "" && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}
