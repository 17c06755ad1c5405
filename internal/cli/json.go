package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pawlspec/pawl/internal/app"
	"github.com/pawlspec/pawl/internal/event"
)

// answering gives a command its RunE and the flag --json, with which stdout gets one
// document in place of a report: the answer of f or, if there is none, the reasons why.
func answering[T any](c *cli, cmd *cobra.Command, f func(context.Context, *app.Session, []string) (*T, error)) *cobra.Command {
	asJSON := cmd.Flags().Bool("json", false, "print one JSON document")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		doc := &document[T]{w: c.stdout}
		if *asJSON {
			c.instead = doc
		}
		c.session(cmd.Context(), name(cmd), func(ctx context.Context, s *app.Session) error {
			answer, err := f(ctx, s, args)
			if err == nil {
				doc.answer = answer
			}
			return err
		})
		return nil
	}
	return cmd
}

// A document is the report that --json asks for.
type document[T any] struct {
	w      io.Writer
	answer *T
	faults []fault
}

// A fault is an entry of "status", where the openspec command says why it has no answer.
type fault struct {
	Severity string `json:"severity"`
	Code     string `json:"code"`
	At       string `json:"at,omitempty"`
	Message  string `json:"message"`
	Fix      string `json:"fix,omitempty"`
}

func (d *document[T]) Report(e event.Event) {
	switch e := e.(type) {
	case event.Fatal:
		d.faults = append(d.faults, fault{"error", "fatal", "", e.Message, e.Remedy})
	case event.Finding:
		d.faults = append(d.faults, fault{"error", strings.ReplaceAll(e.Rule, "-", "_"), e.At, e.Message, e.Remedy})
	case event.Example:
		d.faults = append(d.faults, fault{"error", cmp.Or(string(e.Cause), string(e.State)), cmp.Or(e.At, e.Spec), e.Message, ""})
	}
}

func (d *document[T]) Close() error {
	out := json.NewEncoder(d.w)
	out.SetEscapeHTML(false)
	out.SetIndent("", "  ")
	if d.answer == nil {
		return out.Encode(map[string][]fault{"status": d.faults})
	}
	return out.Encode(d.answer)
}
