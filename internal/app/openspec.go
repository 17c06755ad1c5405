package app

import (
	"context"
	"fmt"
	"time"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/ledger"
	"github.com/pawlspec/pawl/internal/openspec"
	"github.com/pawlspec/pawl/internal/store"
)

// openspec opens the nearest openspec folder.
func (s *Session) openspec(ctx context.Context) (*openspec.Project, error) {
	p, err := s.Project(ctx)
	if err != nil {
		return nil, err
	}
	dir, ok := openspec.Find(p.Root, p.Dir)
	if !ok {
		return nil, event.Misusef("start one with `pawl init --openspec`", "there is no openspec folder in or above %s", p.Dir)
	}
	return openspec.Open(p.Root, dir)
}

func initOpenSpec(_ context.Context, s *Session, _ *change.Repo, o InitOptions) ([]store.Edit, error) {
	if !o.OpenSpec || o.Remove { // the folder is the project's own from then on
		return nil, nil
	}
	return openspec.Starter(s.project.Tree)
}

// openChange opens the folder and finds a change in it. With no name it takes the only one.
func (s *Session) openChange(ctx context.Context, name string) (*openspec.Project, string, error) {
	p, err := s.openspec(ctx)
	if err != nil {
		return nil, "", err
	}
	if name == "" && len(p.Changes) == 1 {
		name = p.Changes[0]
	}
	item, err := p.Item(name, openspec.ChangeKind)
	return p, item.ID, err
}

// answered emits an answer as text, and returns it for a front end that wants its fields.
func answered[T fmt.Stringer](s *Session) func(T, error) (T, error) {
	return func(answer T, err error) (T, error) {
		if err == nil {
			s.Emit(event.Text{Text: answer.String()})
		}
		return answer, err
	}
}

// ValidateOptions are the arguments of `pawl validate`. With no name or kind, all is validated.
type ValidateOptions struct {
	Name, Type, Report  string
	All, Changes, Specs bool
	Archived, Strict    bool
}

// Validate judges specs and changes.
func Validate(ctx context.Context, s *Session, o ValidateOptions) (*openspec.Validation, error) {
	p, err := s.openspec(ctx)
	if err != nil {
		return nil, err
	}
	items, kinds, err := o.choose(p)
	if err != nil {
		return nil, err
	}
	v, err := p.Validate(ctx, items, kinds, o.Strict)
	if err != nil {
		return nil, err
	}
	for _, issue := range p.ConfigIssues() {
		s.Emit(issue.Note("specs"))
	}
	for _, item := range v.Items {
		for _, issue := range item.Issues {
			s.Emit(issue.Event("specs", o.Strict))
		}
	}
	if len(items) == 0 {
		s.Emit(event.Note{Message: "there is nothing to validate yet"})
	} else {
		s.Emit(event.Text{Text: v.String()})
	}
	if o.Report == "findings" && len(kinds) == 1 {
		v.OnlyFindings(string(kinds[0]) + "s")
	} else if o.Report == "findings" {
		v.OnlyFindings("all")
	}
	return &v, nil
}

func (o ValidateOptions) choose(p *openspec.Project) ([]openspec.Item, []openspec.Kind, error) {
	kinds := []openspec.Kind{openspec.ChangeKind, openspec.SpecKind}
	switch bulk := o.All || o.Changes || o.Specs; {
	case o.Report != "" && o.Report != "full" && o.Report != "findings":
		return nil, nil, event.Misusef("use full or findings", "unknown --report %q", o.Report)
	case o.Name != "" && (bulk || o.Archived), o.Archived && bulk:
		return nil, nil, event.Misusef("give a name, or --archived, or any of --all, --changes and --specs", "these choices do not go together")
	case o.Name != "":
		item, err := p.Item(o.Name, openspec.Kind(o.Type))
		return []openspec.Item{item}, []openspec.Kind{item.Kind}, err
	case o.Archived:
		return p.ArchivedItems(), kinds[:1], nil
	case o.All || o.Changes == o.Specs:
	case o.Changes:
		kinds = kinds[:1]
	default:
		kinds = kinds[1:]
	}
	return p.Items(kinds...), kinds, nil
}

// ListOptions are the arguments of `pawl list`.
type ListOptions struct {
	Specs bool
	Sort  string
}

// List lists the open changes, or the specs.
func List(ctx context.Context, s *Session, o ListOptions) (*openspec.Listing, error) {
	p, err := s.openspec(ctx)
	if err != nil {
		return nil, err
	}
	if o.Specs {
		return answered[*openspec.Listing](s)(p.ListSpecs())
	}
	return answered[*openspec.Listing](s)(p.ListChanges(o.Sort))
}

// ShowOptions are the arguments of `pawl show`.
type ShowOptions struct {
	Name, Type string
	Show       openspec.ShowOptions
}

// Show describes a change or a spec.
func Show(ctx context.Context, s *Session, o ShowOptions) (*openspec.Shown, error) {
	p, err := s.openspec(ctx)
	if err != nil {
		return nil, err
	}
	item, err := p.Item(o.Name, openspec.Kind(o.Type))
	if err != nil {
		return nil, err
	}
	return answered[*openspec.Shown](s)(p.Show(item, o.Show))
}

// ChangeOptions name a change, and a schema to read it by in place of its own.
type ChangeOptions struct{ Change, Schema string }

// ChangeStatus says which of a change's artifacts are written.
func ChangeStatus(ctx context.Context, s *Session, o ChangeOptions) (*openspec.Status, error) {
	p, name, err := s.openChange(ctx, o.Change)
	if err != nil {
		return nil, err
	}
	return answered[*openspec.Status](s)(p.Status(name, o.Schema))
}

// Instructions says how to write an artifact of a change, or to apply or archive it.
func Instructions(ctx context.Context, s *Session, what string, o ChangeOptions) (*openspec.Instructions, error) {
	p, name, err := s.openChange(ctx, o.Change)
	if err != nil {
		return nil, err
	}
	return answered[*openspec.Instructions](s)(p.Instructions(what, name, o.Schema))
}

// NewChangeOptions are the arguments of `pawl new change`.
type NewChangeOptions = openspec.NewOptions

// NewChange starts a change.
func NewChange(ctx context.Context, s *Session, name string, o NewChangeOptions) (*openspec.Created, error) {
	p, err := s.openspec(ctx)
	if err != nil {
		return nil, err
	}
	created, err := p.NewChange(name, time.Now(), o)
	if err != nil {
		return nil, err
	}
	if record, _ := s.project.Read(ledger.Path(p.Path("changes", name))); record != nil {
		return nil, event.Misusef("choose another name", "the ledger holds the approvals of an earlier change named %q", name)
	}
	if err := s.Write(ctx, created.Edits); err != nil {
		return nil, err
	}
	s.Emit(event.Text{Text: "next: pawl status --change " + name})
	return created, nil
}
