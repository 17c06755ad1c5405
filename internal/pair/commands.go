package pair

import (
	"context"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/pair/console"
	"github.com/pawlspec/pawl/internal/pair/gate"
)

// exec runs one of pawl's commands and shows its report. Its offers are left for the caller to put.
func (s *session) exec(ctx context.Context, args []string) (events []event.Event, err error) {
	options := s.Report()
	options.Verbose, options.Profile = s.Exec(ctx, args, func(e event.Event) {
		if fatal, ok := e.(event.Fatal); ok {
			err = &event.Misuse{Message: fatal.Message, Remedy: fatal.Remedy}
		} else if _, passing := e.(event.Progress); !passing {
			events = append(events, e)
		}
	})
	s.showAs(options, slices.DeleteFunc(slices.Clone(events), func(e event.Event) bool { return e.Event() == "offer" }))
	return events, err
}

func (s *session) scaffold(name string) func(context.Context, string) error {
	return func(ctx context.Context, rest string) error {
		s.stopGreeting()
		if _, err := s.exec(ctx, append([]string{name}, splitWords(rest)...)); err != nil {
			return err
		}
		s.hear(false, "The user ran: pawl %s %s", name, rest)
		return s.verify(ctx)
	}
}

// verify shows how the suite stands, and puts what it offers.
func (s *session) verify(ctx context.Context) error {
	result, err := s.suite(ctx)
	if err != nil {
		return err
	}
	s.tell(result)
	s.suggest(result, false)
	return s.putOffers(ctx, result.offers)
}

func (s *session) run(ctx context.Context, rest string) error {
	s.stopGreeting()
	args := []string{"run"}
	for _, word := range splitWords(rest) {
		flags, known := runWords()[strings.ToLower(word)]
		if !known || takesValue(args[len(args)-1]) {
			flags = []string{word}
		}
		args = append(args, flags...)
	}
	s.Console.Suggest("/next")
	if len(args) == 1 { // the session's own suite, which has the @wip scenarios
		result, err := s.rerun(ctx, true)
		if err != nil {
			return err
		}
		s.show(append(result.events(len(result.red)+len(result.waiting)+len(result.findings)), result.summary))
		s.tellState(result)
		return s.putOffers(ctx, result.offers)
	}
	events, err := s.exec(ctx, args)
	if err != nil {
		return err
	}
	part := &suite{view: new(gate.View)}
	for _, e := range only[event.Example](events) {
		part.add(e)
	}
	if part.summary.Examples > 0 {
		s.update(func(status *console.Status) {
			status.Suite, status.SuiteTone = part.state()
			status.Suite += " (of a part)"
		})
	}
	return s.putOffers(ctx, only[event.Offer](events))
}

// putOffers puts a run's offers to the person, unless they have turned the same down before.
func (s *session) putOffers(ctx context.Context, made []event.Offer) error {
	offers := s.waitingOffers(made)
	edits, err := s.editsOf(ctx, offers...)
	if err != nil || len(edits) == 0 || s.declined[printOf(edits)] {
		return err
	}
	var what []string
	for _, o := range offers {
		what = append(what, strings.ReplaceAll(o.Action, "_", " ")+" "+o.Target)
	}
	d, err := s.put(ctx, "declare", "pawl offers to "+strings.Join(what, ", ")+".", offers...)
	s.declined[printOf(edits)] = d.Choice == console.No
	s.hear(d.Note != "", "pawl offered to %s. %s", strings.Join(what, ", "), d)
	return err
}
