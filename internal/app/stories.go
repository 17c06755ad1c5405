package app

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/selector"
	"github.com/pawlspec/pawl/internal/store"
	"github.com/pawlspec/pawl/story/feature"
)

// byKind applies --spec, --story and --dry-run.
func (r *run) byKind(jobs []gotest.Job) ([]gotest.Job, error) {
	switch o := r.Options; {
	case o.Spec && o.DryRun:
		return nil, event.Misusef("to name specs without running them, use --list", "--dry-run is for features, which --spec leaves out")
	case o.Spec && o.Story:
		return jobs, nil
	case o.Spec:
		return selector.Specs(jobs), nil
	case o.Story || o.DryRun:
		return selector.Stories(jobs, o.DryRun), nil
	}
	return jobs, nil
}

// askForMessages has the jobs' suites write Cucumber Messages, if a report wants
// them. The function that it returns emits what they wrote.
func (r *run) askForMessages(jobs []gotest.Job) (collect func(), err error) {
	if !r.Options.Messages {
		return func() {}, nil
	}
	o := gotest.StoryOptions{Reports: []string{"messages"}}
	if o.ReportDir, err = r.Workspace.Project.Shared.Scratch(); err != nil {
		return nil, err
	}
	for i := range jobs {
		if _, uses := jobs[i].Package.ScenarioHosts(true); uses {
			jobs[i].Select.Story.Reports, jobs[i].Select.Story.ReportDir = o.Reports, o.ReportDir
		}
	}
	return func() {
		for _, job := range jobs {
			for _, file := range o.Written(job.Package, "messages") {
				r.Emit(event.Messages{Dir: job.Package.Rel, File: file})
			}
		}
		_ = os.RemoveAll(o.ReportDir) // swept later if this fails
	}, nil
}

func (r *run) noteDefined(e event.Example) {
	for _, note := range e.Notes {
		r.Emit(note)
	}
	r.defined++
}

func (r *run) reportDefined() {
	if r.defined > 0 {
		r.Emit(event.Example{ID: event.ID("", "dry run"), Name: "dry run", State: event.Skipped, Count: r.defined, Message: "every step has a definition"})
	}
}

func (r *run) noteFeature(declared string) {
	if file, _, _ := event.SplitAt(declared); filepath.Ext(file) != ".go" {
		if r.features == nil {
			r.features = map[string]bool{}
		}
		r.features[file] = true
	}
}

// requireScenarios fails a run in which a feature that was asked for gave no
// result, whatever else passed.
func (r *run) requireScenarios(selectors []selector.Selector) {
	o, p := r.Options, r.Workspace.Project
	narrowed := o.Filter != "" || o.Tags != "" || o.Failed || o.Shard != "" || o.Spec || len(o.GoFlags) > 0
	// Trouble outside any scenario may be why there is no result.
	if narrowed || slices.ContainsFunc(r.Unpassed, func(e event.Example) bool { return o.FailFast || e.Cause != "" && e.Feature == "" }) {
		return
	}
	if len(selectors) == 0 && r.examples == 0 {
		selectors = []selector.Selector{selector.Parse(p, p.Abs("features"))}
	}
	for _, s := range selectors {
		switch {
		case s.ID != "":
		case s.IsDir && (r.examples == 0 || s.OnlyFeatures(r.Workspace) && !r.ranUnder(s.Path)):
			files, _ := feature.Find(s.Path)
			for _, file := range files {
				r.whyNotRun(selector.Selector{Typed: p.Rel(file), Path: file})
			}
		case !s.IsDir && feature.Is(s.Path) && !r.features[p.Rel(s.Path)]:
			r.whyNotRun(s)
		}
	}
}

// ranUnder reports whether a feature in the folder gave a result, or a suite names the folder.
func (r *run) ranUnder(dir string) bool {
	for file := range r.features {
		if _, inside := store.Inside(dir, r.Workspace.Project.Abs(file)); inside {
			return true
		}
	}
	return slices.ContainsFunc(r.Workspace.Packages, func(p *gotest.Package) bool {
		return slices.ContainsFunc(p.Suites(), func(s gotest.Suite) bool { return s.Covers(dir) })
	})
}

func (r *run) whyNotRun(s selector.Selector) {
	r.explained = true
	file := r.Workspace.Project.Rel(s.Path)
	f, err := feature.Read(s.Path)
	if fault, ok := errors.AsType[*feature.Error](err); ok {
		r.Emit(malformed(file, fault))
		return
	}
	miss := selector.Miss{What: s.Typed}.Finding()
	all := gotest.Selection{Places: []string{event.At(s.Path, s.Line)}, Story: gotest.StoryOptions{Unfinished: []string{s.Path}}}
	if slices.ContainsFunc(r.Workspace.Packages, func(p *gotest.Package) bool {
		return p.UsesGodog() && slices.ContainsFunc(p.List(all), func(e event.Example) bool { return e.Kind == "godog" })
	}) {
		miss.Message, miss.Remedy = "godog's suite left out "+s.Typed, "name the file to run its @draft and @wip scenarios, or see the suite's Tags"
	} else if err == nil && slices.ContainsFunc(f.Scenarios, func(sc feature.Scenario) bool { return s.Line == 0 || sc.Covers(s.Line) }) {
		miss.Message, miss.Remedy = "no suite runs "+s.Typed, "write its runner and steps with: pawl steps "+file
		f.Path, r.Unrun = file, append(r.Unrun, f)
	}
	r.Emit(miss)
}

func malformed(file string, fault *feature.Error) event.Finding {
	return event.Finding{Check: "tests", Rule: "malformed", At: event.At(file, fault.Line), Message: fault.Cause, Remedy: "correct the feature"}
}
