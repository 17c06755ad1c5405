package pair

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/pair/console"
	"github.com/pawlspec/pawl/internal/pair/gate"
)

// maxReviewed is the size in bytes past which a review is refused. Half a contract would not do.
const maxReviewed = 200 << 10

// Review has the model read a contract or a design with nothing else to go on, and reports what it had to guess.
func (p *Pair) Review(ctx context.Context, typed string) error {
	view, err := p.look(ctx)
	if err != nil {
		return err
	}
	files, err := documents(view, typed)
	if err != nil {
		return err
	}
	var text strings.Builder
	lengths := map[string]int{}
	for _, file := range files {
		content, err := view.Text(file)
		if err != nil {
			return event.Misusef("name a document", "%v", err)
		}
		fmt.Fprintf(&text, "<file path=%q>\n", file)
		for line := range strings.Lines(content) {
			lengths[file]++
			fmt.Fprintf(&text, "%d\t%s\n", lengths[file], strings.TrimSuffix(line, "\n"))
		}
		text.WriteString("</file>\n")
	}
	switch {
	case len(lengths) == 0:
		return event.Misusef("write it first", "%s is empty", typed)
	case text.Len() > maxReviewed:
		return event.Misusef("review one file of it at a time", "%s is over %d KB", typed, maxReviewed>>10)
	}
	if err := p.needModel("review"); err != nil {
		return err
	}
	type guess struct {
		Path     string `json:"path"`
		Line     int    `json:"line"`
		Question string `json:"question" jsonschema:"what the text leaves open"`
		Guess    string `json:"guess" jsonschema:"what you would have assumed"`
	}
	type guesses struct {
		Guesses []guess `json:"guesses" jsonschema:"empty if you had to guess nothing"`
	}
	answer := newTool("report", "Report what you had to guess.", func(_ context.Context, in guesses) (outcome, error) {
		var findings []event.Event
		for _, g := range in.Guesses {
			if g.Line < 1 || g.Line > lengths[g.Path] || strings.TrimSpace(g.Question) == "" {
				return outcome{}, fmt.Errorf("each guess needs a question and a line that you were given, which %s is not", event.At(g.Path, g.Line))
			}
			findings = append(findings, event.Finding{Check: "review", Rule: "guess", At: event.At(g.Path, g.Line), Message: g.Question,
				Detail: "the model guessed: " + g.Guess, Remedy: "say which you mean, there"})
		}
		if p.result(findings...); len(findings) == 0 {
			p.say(console.Good, "The model read %s, and had to guess nothing.", strings.Join(files, ", "))
		}
		return outcome{text: "Reported.", settled: true, last: true}, nil
	})
	return p.converse(ctx, exchange{manifest: "review", ground: ground{view: func() *gate.View { return view }, files: files}, answer: &answer, ask: text.String()})
}

// documents returns the file that was typed, or the documents in the folder.
func documents(view *gate.View, typed string) ([]string, error) {
	abs, _, _ := view.Project.Find(typed)
	at := view.Project.Rel(abs)
	files := view.Files(func(file string) bool {
		return file == at || (at == "." || strings.HasPrefix(file, at+"/")) && slices.Contains([]string{".md", ".feature"}, strings.ToLower(path.Ext(file)))
	})
	if len(files) == 0 {
		return nil, event.Misusef("name a feature, a spec or a design, or its folder; ignored files are not read", "the project has no document at %s", typed)
	}
	return files, nil
}
