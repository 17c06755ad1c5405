package openspec

import (
	"context"
	"time"
)

// A Validation is the answer of `validate`.
type Validation struct {
	Items   []Verdict `json:"items"`
	Summary struct {
		Totals Totals           `json:"totals"`
		ByType map[Kind]*Totals `json:"byType"`
	} `json:"summary"`
	Version string `json:"version"`
	Root    Root   `json:"root"`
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
	if item.Kind == ChangeKind {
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
