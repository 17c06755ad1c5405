package mcp

import (
	"context"

	"github.com/pawlspec/pawl/internal/app"
	"github.com/pawlspec/pawl/internal/event"
)

// addTools is the table of tools. None approves, and none passes flags to the go command,
// which could make it run any program.
func (s *server) addTools() {
	add(s, "run", true, "Run examples and report those that need attention. To run one again, give the selector in its `rerun`.",
		func(ctx context.Context, session *app.Session, in struct {
			Selectors []string `json:"selectors,omitempty" jsonschema:"package patterns, folders, files, file:line or path@id; none means everything"`
			Filter    string   `json:"filter,omitempty" jsonschema:"only examples whose full name matches this regular expression"`
			Tags      string   `json:"tags,omitempty" jsonschema:"a tag expression, such as: @fast and not @db"`
			Failed    bool     `json:"failed,omitempty" jsonschema:"only the examples that failed last time"`
			Race      bool     `json:"race,omitempty" jsonschema:"use the race detector"`
		}) error {
			return app.Run(ctx, session, app.RunOptions{Selectors: in.Selectors, Filter: in.Filter, Tags: in.Tags, Failed: in.Failed, Race: in.Race})
		})
	add(s, "check", true, "Say whether this change is done: it is when the summary's `actionable` is 0 with every check run.",
		func(ctx context.Context, session *app.Session, in struct {
			Only []string `json:"only,omitempty" jsonschema:"names of the checks to run, such as build and tests; none means all"`
			Base string   `json:"base,omitempty" jsonschema:"the git revision to measure the change from"`
		}) error {
			if len(in.Only) == 0 {
				in.Only = nil
			}
			return app.Check(ctx, session, app.CheckOptions{Only: in.Only, Base: in.Base})
		})
	add(s, "red", true, "Say whether an approved contract's scenarios fail for the right reason, with the rest of the suite green.",
		func(ctx context.Context, session *app.Session, in struct {
			Contract  string   `json:"contract" jsonschema:"its name or path, as status gives it"`
			Scenarios []string `json:"scenarios,omitempty" jsonschema:"only these, by title, tag or file:line"`
		}) error {
			return app.Red(ctx, session, app.RedOptions{Contract: in.Contract, Scenarios: in.Scenarios})
		})
	add(s, "mutate", true, "Find behaviour that no example pins down. It changes no file.",
		func(ctx context.Context, session *app.Session, in struct {
			Targets []string `json:"targets,omitempty" jsonschema:"package patterns, folders, files or file:line; none means everything"`
			Changed bool     `json:"changed,omitempty" jsonschema:"only the lines that this change added or edited"`
			IDs     []string `json:"ids,omitempty" jsonschema:"only these mutants"`
			Kinds   []string `json:"kinds,omitempty" jsonschema:"only these kinds of mutant"`
		}) error {
			return app.Mutate(ctx, session, app.MutateOptions{Targets: in.Targets, Changed: in.Changed, IDs: in.IDs, Kinds: in.Kinds})
		})
	add(s, "status", true, "Give each contract's phase, what blocks it, whose turn it is and the next command.",
		func(ctx context.Context, session *app.Session, in struct {
			Contract string `json:"contract,omitempty" jsonschema:"only this one"`
		}) error {
			return app.Status(ctx, session, in.Contract)
		})
	add(s, "offers", true, "Show the edits that pawl has offered to make, such as missing steps and stubs, with their ids.",
		func(ctx context.Context, session *app.Session, _ struct{}) error { return app.Offers(ctx, session) })
	add(s, "accept", false, "Write offers, all or none.",
		func(ctx context.Context, session *app.Session, in struct {
			IDs []string `json:"ids" jsonschema:"the offers' ids"`
		}) error {
			if len(in.IDs) == 0 {
				return event.Misusef("the offers tool lists them", "name at least one offer")
			}
			return app.Accept(ctx, session, in.IDs)
		})
	add(s, "escalate", false, "Put a question to a person. This is the legal way to stop with work unfinished.",
		func(ctx context.Context, session *app.Session, in struct {
			Contract string `json:"contract,omitempty" jsonschema:"its name or path, or general for work that has none"`
			Why      string `json:"why" jsonschema:"what cannot be done or had to be guessed, and why"`
		}) error {
			return app.Escalate(ctx, session, in.Contract, in.Why)
		})
	add(s, "api", true, "Print the API of pawl's test library.",
		func(ctx context.Context, session *app.Session, in struct {
			Packages []string `json:"packages,omitempty" jsonschema:"of spec, story, double and stub; none means all"`
		}) error {
			return app.API(ctx, session, in.Packages)
		})
}
