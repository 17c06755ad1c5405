package pair

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/pair/console"
	"github.com/pawlspec/pawl/internal/pair/gate"
)

// A talk is one turn of the conversation.
type talk struct {
	*session
	view *gate.View
	// spent is set once the turn's one offer or artifact has been put, and nudged once the model has been told to show a diff.
	spent, nudged bool
}

// talk gives the person's words to the model, in its present role.
func (s *session) talk(ctx context.Context, words string) error {
	if err := s.needModel("that is not a command, and conversation"); err != nil {
		return err
	}
	result, err := s.suite(ctx)
	if err != nil {
		return err
	}
	t := &talk{session: s, view: result.view}
	next := s.nearest(ctx, result)
	a := aimAt(words, result.view, next.artifact)
	files := slices.DeleteFunc(slices.Concat([]string{a.target}, a.subjects, mentioned(a.rest, t.view), next.files), func(file string) bool { return file == "" })
	x := exchange{manifest: s.role(), earlier: &s.conversation, correct: t.correct,
		ground: ground{view: func() *gate.View { return t.view }, suite: result, files: files}}
	if x.tools = []tool{t.askTool(), t.offerTool()}; x.manifest == driver {
		x.tools[1] = t.writeTool()
	}
	x.ask = "<pawl>\n" + strings.Join(append(s.news, "By the suite, the next step is to "+next.Message+"."), "\n") + "\n</pawl>\n\n" + words
	s.news, s.noted = nil, false
	s.Console.Suggest("/next")
	return s.converse(ctx, x)
}

func (t *talk) askTool() tool {
	type question struct {
		Question string `json:"question" jsonschema:"one that yes or no answers; the user may add a note"`
	}
	return newTool("ask_user", "Ask the user about what they want. Never ask whether you may show a change: show it.", func(ctx context.Context, in question) (outcome, error) {
		if !t.spent && !t.nudged && asksLeave(in.Question) {
			t.nudged = true
			return outcome{text: t.showTheDiff()}, nil
		}
		a := t.ask(ctx, "question", "The model asks: "+in.Question)
		return outcome{text: inWords(a), last: a.Choice == console.Unanswered}, ctx.Err()
	})
}

func (t *talk) offerTool() tool {
	return newTool("offer_change", "Show the user a change to one file, as a diff. They decide. One a turn.", func(ctx context.Context, in proposal) (outcome, error) {
		return t.change(ctx, "offer", in.Summary, in.Write)
	})
}

func (t *talk) writeTool() tool {
	type planned struct {
		Plan string `json:"plan" jsonschema:"what you are about to write, and what you expect the suite to say afterwards"`
		gate.Write
	}
	return newTool("write_file", "Write one artifact, once the user has confirmed your plan. One a turn.", func(ctx context.Context, in planned) (outcome, error) {
		return t.change(ctx, "write", "Plan: "+in.Plan, in.Write)
	})
}

func (t *talk) change(ctx context.Context, kind, summary string, w gate.Write) (o outcome, err error) {
	if t.spent {
		return o, errors.New("one change a turn; say what comes next, and wait for the user")
	}
	if t.view, err = t.look(ctx); err != nil {
		return o, halt{err}
	}
	edits, err := gate.Gate{View: t.view}.Pass(ctx, []gate.Write{w})
	if err != nil {
		return o, err
	}
	if kind == "offer" && t.declined[printOf(edits)] {
		return o, errors.New("the user has declined this change, and is not shown it again")
	}
	offered, err := t.newOffer(ctx, "change", edits[0].Path, edits)
	if err != nil {
		return o, err
	}
	d, err := t.put(ctx, kind, summary, offered)
	if err != nil {
		return o, halt{err}
	}
	// A no with a note asks for another version, so it does not use up the turn.
	t.spent = d.Choice != console.No || d.Note == ""
	if t.declined[printOf(edits)] = d.Choice == console.No; d.after != nil {
		t.view = d.after.view
	}
	return outcome{text: d.String(), last: d.Choice == console.Unanswered}, nil
}

func (t *talk) showTheDiff() string {
	if t.role() == driver {
		return "Do not ask for leave or paste code: call write_file now. The user confirms it there."
	}
	return "Do not ask whether you may: show the diff, by calling offer_change now. The user decides there."
}

// correct catches a model that asks for leave to make a change, or a driver that pastes one.
func (t *talk) correct(prose string) string {
	if t.spent || t.nudged || !asksLeave(prose) && (t.role() != driver || !strings.Contains(prose, "```")) {
		return ""
	}
	return t.showTheDiff()
}

// asksLeave reports whether text ends by asking whether its writer may write something.
func asksLeave(text string) bool {
	return regexp.MustCompile(`(?i)\b((shall|should|may|can) I|(like|want) me to)\b[^?\n]{0,40}?` +
		`\b(offer|show|write|add|make|draft|propose|create|generate|apply|fix|implement|sketch|go ahead)\b[^?\n]*\?\W*$`).MatchString(text)
}
