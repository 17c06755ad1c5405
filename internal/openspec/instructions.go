package openspec

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/near"
	"github.com/pawlspec/pawl/internal/store"
)

// Instructions tell an agent how to write one artifact of a change, to apply it or to archive it.
type Instructions struct {
	Change string `json:"changeName"`
	Schema string `json:"schemaName,omitempty"`
	Dir    string `json:"changeDir,omitempty"`
	*Writing
	*Applying
	Instruction string   `json:"instruction,omitempty"`
	Context     string   `json:"context,omitempty"`
	Guidance    []string `json:"operationGuidance,omitempty"`
	Root        Root     `json:"root"`
}

// Writing is the part of Instructions that is about an artifact.
type Writing struct {
	Artifact string `json:"artifactId"`
	Home     Home   `json:"planningHome"`
	ArtifactPath
	Description  string       `json:"description"`
	Rules        []string     `json:"rules,omitempty"`
	Skipped      bool         `json:"skipped,omitempty"`
	Warning      string       `json:"warning,omitempty"`
	Template     string       `json:"template"`
	Dependencies []Dependency `json:"dependencies"`
	Unlocks      []string     `json:"unlocks"`
}

// A Dependency is an artifact to read before writing another.
type Dependency struct {
	ID          string `json:"id"`
	Done        bool   `json:"done"`
	Path        string `json:"path"`
	Description string `json:"description"`
	Skipped     bool   `json:"skipped,omitempty"`
}

// Applying is the part of Instructions that is about doing the tasks.
type Applying struct {
	Files    map[string][]string `json:"contextFiles"`
	Progress struct {
		Total     int `json:"total"`
		Complete  int `json:"complete"`
		Remaining int `json:"remaining"`
	} `json:"progress"`
	Tasks         []ListedTask `json:"tasks"`
	Tracked       bool         `json:"taskTrackingConfigured"`
	State         string       `json:"state"` // blocked, ready or all_done
	Missing       []string     `json:"missingArtifacts,omitempty"`
	Prerequisites []string     `json:"missingPrerequisites,omitempty"`
}

// A ListedTask is a checkbox, numbered from 1.
type ListedTask struct {
	ID          string `json:"id"`
	Description string `json:"description"`
	Done        bool   `json:"done"`
}

// Instructions returns those for an artifact's id, "apply" or "archive". An empty schema means the change's own.
func (p *Project) Instructions(what, change, schema string) (*Instructions, error) {
	pl, err := p.plan(change, schema)
	if err != nil {
		return nil, err
	}
	in := &Instructions{Change: change, Context: p.Config.Context, Root: pl.Root}
	if what == "archive" {
		in.Guidance = p.Config.Operations[what].Guidance
		return in, nil
	}
	in.Schema, in.Dir = pl.Schema, pl.ChangeRoot
	if what == "apply" {
		in.Guidance = p.Config.Operations[what].Guidance
		return in, p.applying(in, pl)
	}
	a, ok := pl.schema.artifact(what)
	if names := append(pl.schema.ids(), "apply", "archive"); what == "" {
		return nil, event.Misusef("use one of: "+strings.Join(names, ", "), "say what the instructions are for")
	} else if !ok {
		return nil, event.Misusef(near.Hint(what, names), "schema %q has no artifact %q", pl.Schema, what)
	}
	in.Context = strings.TrimSpace(in.Context)
	return in, p.writing(in, pl, a)
}

func (p *Project) writing(in *Instructions, pl plan, a Artifact) error {
	template, err := fs.ReadFile(pl.schema.files, path.Join("templates", a.Template))
	if err != nil {
		return event.Misusef("put it under "+p.Path("schemas", pl.Schema, "templates"), "cannot read the template of %q: %v", a.ID, err)
	}
	w := &Writing{Artifact: a.ID, Home: pl.Home, ArtifactPath: pl.Paths[a.ID], Description: a.Description,
		Rules: p.Config.Rules[a.ID], Template: store.Text(template), Dependencies: []Dependency{}, Unlocks: []string{}}
	if pl.states[a.ID] == Skipped {
		w.Skipped, w.Warning = true, "Write no delta: "+metadataFile+" sets skip_specs. If behaviour does change, remove that key first."
	}
	for _, id := range a.Requires {
		required, _ := pl.schema.artifact(id)
		w.Dependencies = append(w.Dependencies, Dependency{id, pl.states[id].settled(), required.Generates, required.Description, pl.states[id] == Skipped})
	}
	for _, other := range pl.schema.Artifacts {
		if slices.Contains(other.Requires, a.ID) {
			w.Unlocks = append(w.Unlocks, other.ID)
		}
	}
	in.Writing, in.Instruction = w, a.Instruction
	return nil
}

func (p *Project) applying(in *Instructions, pl plan) error {
	apply := pl.schema.Apply
	a := &Applying{Files: map[string][]string{}, Tasks: []ListedTask{}, Tracked: apply.Tracks != "", Missing: pl.unsettled(apply.Requires)}
	needed := set(apply.Requires)
	for _, artifact := range slices.Backward(pl.schema.Artifacts) {
		if files := pl.Paths[artifact.ID].Existing; len(files) > 0 {
			a.Files[artifact.ID] = files
		}
		if needed[artifact.ID] {
			maps.Copy(needed, set(artifact.Requires))
		}
	}
	a.Prerequisites = slices.DeleteFunc(pl.unsettled(pl.schema.ids()), func(id string) bool { return !needed[id] })
	docs, err := p.docs(p.outputs(pl.Change, apply.Tracks))
	tasks := tasksOf(docs)
	for i, task := range tasks {
		a.Tasks = append(a.Tasks, ListedTask{strconv.Itoa(i + 1), task.Text, task.Done})
	}
	a.Progress.Total, a.Progress.Complete, a.Progress.Remaining = len(tasks), ticked(tasks), len(tasks)-ticked(tasks)
	switch in.Applying = a; {
	case len(a.Missing) > 0:
		a.State, in.Instruction = "blocked", fmt.Sprintf("The change lacks %s. Carry on with: %s", strings.Join(a.Missing, ", "), pl.NextSteps[0])
	case a.Tracked && len(tasks) == 0:
		a.State, in.Instruction = "blocked", fmt.Sprintf(`%s has no task. Write each as "- [ ] 1.1 what to do".`, apply.Tracks)
	case a.Tracked && a.Progress.Remaining == 0:
		a.State, in.Instruction = "all_done", fmt.Sprintf("Every task is ticked. Run `pawl check`, and once it passes, `pawl archive %s`.", pl.Change)
	default:
		a.State, in.Instruction = "ready", cmp.Or(strings.TrimSpace(apply.Instruction), "Read the files under contextFiles, and build what they describe.")
	}
	return err
}

// String writes the instructions as Markdown.
func (in *Instructions) String() string {
	var b strings.Builder
	section := func(title, bullet string, items ...string) {
		if strings.TrimSpace(strings.Join(items, "")) != "" {
			fmt.Fprintf(&b, "\n## %s\n\n", title)
			for _, item := range items {
				b.WriteString(bullet + strings.TrimSpace(item) + "\n")
			}
		}
	}
	switch {
	case in.Writing != nil:
		fmt.Fprintf(&b, "# Write the %s of %s\n\n%s. It goes in %s.\n", in.Artifact, in.Change, strings.TrimSuffix(in.Description, "."), in.Resolved)
		var first []string
		for _, d := range in.Dependencies {
			if !d.Done {
				first = append(first, d.Path+" (not written yet: write it first)")
			} else if !d.Skipped {
				first = append(first, d.Path)
			}
		}
		section("Warning", "", in.Warning)
		section("Read first", "- ", first...)
		section("How", "", in.Instruction)
		section("The project's rules", "- ", in.Rules...)
	case in.Applying != nil:
		fmt.Fprintf(&b, "# Apply %s\n\n%s\n", in.Change, in.Instruction)
		var files, tasks []string
		for _, id := range slices.Sorted(maps.Keys(in.Files)) {
			files = append(files, in.Files[id]...)
		}
		for _, task := range in.Tasks {
			tasks = append(tasks, map[bool]string{true: "[x] ", false: "[ ] "}[task.Done]+task.Description)
		}
		section("contextFiles", "- ", files...)
		section(fmt.Sprintf("Tasks: %d of %d ticked", in.Progress.Complete, in.Progress.Total), "- ", tasks...)
	default:
		fmt.Fprintf(&b, "# Archive %s\n\nRun `pawl archive %s`.\n", in.Change, in.Change)
	}
	section("The project's guidance", "- ", in.Guidance...)
	section("The project's context", "", in.Context)
	if in.Writing != nil {
		section("Template", "", "````markdown\n"+strings.TrimSpace(in.Template)+"\n````")
	}
	return b.String()
}
