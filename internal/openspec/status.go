package openspec

import (
	"fmt"
	"slices"
	"strings"
)

// Status is the answer of `status --change`: which artifacts are written.
type Status struct {
	Change           string                  `json:"changeName"`
	Schema           string                  `json:"schemaName"`
	Home             Home                    `json:"planningHome"`
	ChangeRoot       string                  `json:"changeRoot"`
	Paths            map[string]ArtifactPath `json:"artifactPaths"`
	PlanningComplete bool                    `json:"isPlanningComplete"`
	Complete         bool                    `json:"isComplete"`
	ApplyRequires    []string                `json:"applyRequires"`
	NextSteps        []string                `json:"nextSteps"`
	Context          ActionContext           `json:"actionContext"`
	Artifacts        []ArtifactStatus        `json:"artifacts"`
	Root             Root                    `json:"root"`
}

// Home says where a project's changes are.
type Home struct {
	Kind          string `json:"kind"`
	Root          string `json:"root"`
	ChangesDir    string `json:"changesDir"`
	DefaultSchema string `json:"defaultSchema"`
}

// An ActionContext tells the openspec command's skills where they may write.
type ActionContext struct {
	Mode          string   `json:"mode"`
	SourceOfTruth string   `json:"sourceOfTruth"`
	Artifacts     []string `json:"planningArtifacts"`
	Linked        []string `json:"linkedContext"`
	EditRoots     []string `json:"allowedEditRoots"`
	SelectsArea   bool     `json:"requiresAffectedAreaSelection"`
	Constraints   []string `json:"constraints"`
}

// An ArtifactPath says where an artifact goes, and which files it has so far.
type ArtifactPath struct {
	Pattern  string   `json:"outputPath"`
	Resolved string   `json:"resolvedOutputPath"`
	Existing []string `json:"existingOutputPaths"`
}

// An ArtifactStatus says whether an artifact is written, or can be.
type ArtifactStatus struct {
	ID       string        `json:"id"`
	Pattern  string        `json:"outputPath"`
	State    ArtifactState `json:"status"`
	Requires []string      `json:"requires"`
	Missing  []string      `json:"missingDeps,omitempty"`
}

// ArtifactState is how far an artifact has come.
type ArtifactState string

// The states of an artifact.
const (
	Written ArtifactState = "done"
	Skipped ArtifactState = "skipped" // by skip_specs
	Ready   ArtifactState = "ready"
	Blocked ArtifactState = "blocked"
)

func (s ArtifactState) settled() bool { return s == Written || s == Skipped }

// A plan is a change seen through its schema.
type plan struct {
	*Status
	schema *Schema
	states map[string]ArtifactState
}

// Status says which of a change's artifacts are written. An empty schema means the change's own.
func (p *Project) Status(change, schema string) (*Status, error) {
	pl, err := p.plan(change, schema)
	return pl.Status, err
}

func (p *Project) plan(change, schemaName string) (plan, error) {
	if err := p.configured(); err != nil {
		return plan{}, err
	}
	schema, err := p.schemaOf(change, schemaName)
	if err != nil {
		return plan{}, err
	}
	meta, _ := p.metadata(change) // schemaOf has read it
	root, home := p.root(), p.Path("changes", change)
	pl := plan{schema: schema, states: map[string]ArtifactState{}, Status: &Status{
		Change: change, Schema: schema.name, ChangeRoot: p.Abs(home), Root: root, Paths: map[string]ArtifactPath{},
		Home:          Home{"repo", root.Path, p.Abs(p.Path("changes")), defaultSchema},
		ApplyRequires: schema.Apply.Requires,
		Context:       ActionContext{"repo-local", "repo", schema.ids(), []string{}, []string{root.Path}, false, []string{"Write only within this project."}},
	}}
	for _, a := range schema.Artifacts {
		path := ArtifactPath{a.Generates, p.Abs(home + "/" + a.Generates), []string{}}
		for _, file := range p.outputs(change, a.Generates) {
			path.Existing = append(path.Existing, p.Abs(file))
		}
		status := ArtifactStatus{ID: a.ID, Pattern: a.Generates, State: Ready, Requires: append([]string{}, a.Requires...)}
		switch missing := pl.unsettled(a.Requires); {
		case meta.SkipSpecs && strings.HasPrefix(a.Generates, "specs/"):
			status.State = Skipped
		case len(path.Existing) > 0:
			status.State = Written
		case len(missing) > 0:
			status.State, status.Missing = Blocked, missing
		}
		pl.Paths[a.ID], pl.states[a.ID], pl.Artifacts = path, status.State, append(pl.Artifacts, status)
	}
	next := append(pl.unsettled(schema.ids()), "apply")
	pl.PlanningComplete, pl.Complete = len(next) == 1, len(next) == 1
	pl.NextSteps = []string{fmt.Sprintf("pawl instructions %s --change %s", next[0], change)}
	return pl, nil
}

func (pl plan) unsettled(ids []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return pl.states[id].settled() })
}

func (s *Status) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s (%s)\n", s.Change, s.Schema)
	for _, a := range s.Artifacts {
		switch a.State {
		case Written:
			fmt.Fprintf(&b, "  ✓ %s\n", a.ID)
		case Skipped:
			fmt.Fprintf(&b, "  - %s: skipped\n", a.ID)
		case Ready:
			fmt.Fprintf(&b, "  ○ %s: ready to write\n", a.ID)
		case Blocked:
			fmt.Fprintf(&b, "  ○ %s: waits for %s\n", a.ID, strings.Join(a.Missing, ", "))
		}
	}
	return b.String() + "next: " + s.NextSteps[0]
}
