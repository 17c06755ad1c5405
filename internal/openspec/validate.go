package openspec

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pawlspec/pawl/internal/event"
)

// A Validation is the answer of `validate`.
type Validation struct {
	Items []Verdict `json:"items,omitzero"`
	// Report and Findings take the place of Items after OnlyFindings.
	Report   *FindingsReport `json:"report,omitempty"`
	Findings []Verdict       `json:"itemFindings,omitzero"`
	Summary  struct {
		Totals Totals           `json:"totals"`
		ByType map[Kind]*Totals `json:"byType"`
	} `json:"summary"`
	Version string `json:"version,omitempty"`
	Root    Root   `json:"root"`
}

// A FindingsReport heads a Validation that lists only the items with issues.
type FindingsReport struct {
	Kind     string `json:"kind"`
	Version  string `json:"version"`
	Scope    string `json:"scope"`
	Returned int    `json:"returnedItems"`
	Total    int    `json:"totalItems"`
}

// OnlyFindings leaves out the items that have no issue. The scope says which were asked for.
func (v *Validation) OnlyFindings(scope string) {
	v.Findings = slices.DeleteFunc(v.Items, func(item Verdict) bool { return len(item.Issues) == 0 })
	v.Report = &FindingsReport{"validation-findings", v.Version, scope, len(v.Findings), len(v.Items)}
	v.Items, v.Version = nil, ""
}

func (v *Validation) String() string {
	var parts []string
	for _, kind := range []Kind{SpecKind, ChangeKind} {
		if t := v.Summary.ByType[kind]; t != nil && t.Items > 0 {
			parts = append(parts, fmt.Sprintf("%d of %s", t.Passed, event.Count(t.Items, string(kind))))
		}
	}
	return strings.Join(parts, " and ") + " valid"
}

// ArchivedItems returns the archived changes, of which only the tasks are judged.
func (p *Project) ArchivedItems() (items []Item) {
	for _, name := range p.archived() {
		items = append(items, Item{ID: name, Kind: ChangeKind, archived: true})
	}
	return items
}

// A Verdict says whether one item is valid.
type Verdict struct {
	Item
	Valid      bool   `json:"valid"`
	Issues     Issues `json:"issues"`
	DurationMS int64  `json:"durationMs"`
}

// Totals counts verdicts.
type Totals struct {
	Items  int `json:"items"`
	Passed int `json:"passed"`
	Failed int `json:"failed"`
}

func (t *Totals) add(valid bool) {
	t.Items++
	if valid {
		t.Passed++
	} else {
		t.Failed++
	}
}

// Validate judges the items. The summary counts each of kinds, even if no item is of it.
func (p *Project) Validate(ctx context.Context, items []Item, kinds []Kind, strict bool) (Validation, error) {
	v := Validation{Items: []Verdict{}, Version: "1.0", Root: p.root()}
	v.Summary.ByType = map[Kind]*Totals{}
	for _, kind := range kinds {
		v.Summary.ByType[kind] = &Totals{}
	}
	for _, item := range items {
		start := time.Now()
		issues := p.Issues(ctx, item)
		if err := ctx.Err(); err != nil {
			return v, err
		}
		valid := !issues.Fail(strict)
		v.Items = append(v.Items, Verdict{item, valid, issues, time.Since(start).Milliseconds()})
		v.Summary.Totals.add(valid)
		v.Summary.ByType[item.Kind].add(valid)
	}
	return v, nil
}

// Issues returns all that there is to say about an item, in the order of its files and lines.
func (p *Project) Issues(ctx context.Context, item Item) Issues {
	issues := Issues{}
	if item.archived {
		path := p.Path("changes", "archive", item.ID, "tasks.md")
		if doc, err := p.Doc(path); !issues.unreadable(path, err) {
			checkTicked(&issues, doc.Tasks(), "tick what was done, and delete the rest")
		}
	} else if item.Kind == ChangeKind {
		t := p.try(ctx, item.ID)
		issues = append(append(issues, t.form...), t.fit...)
	} else if spec, err := p.Spec(item.ID); !issues.unreadable(p.SpecPath("", item.ID), err) {
		checkSpec(issues.in(spec.Path), spec)
	}
	issues.sort()
	return issues
}

// ConfigIssues returns the fault in config.yaml, if it has one.
func (p *Project) ConfigIssues() Issues {
	var issues Issues
	issues.unreadable(p.Path("config.yaml"), p.configErr)
	return issues
}
