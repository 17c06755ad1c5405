package feature

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	messages "github.com/cucumber/messages/go/v34"

	"github.com/pawlspec/pawl/story/capability"
)

// A specPlace is a file or folder under the main specs of an openspec folder, or under a change's.
type specPlace struct {
	root   string // absolute; it holds the openspec folder
	change string
	within string // from specs/, with forward slashes
}

func locate(path string) (specPlace, bool) {
	abs, _ := filepath.Abs(path) // without it there is no match
	parts := strings.Split(filepath.ToSlash(abs), "/")
	for i := len(parts) - 2; i >= 0; i-- {
		if parts[i] != "openspec" {
			continue
		}
		at, rest := specPlace{root: filepath.FromSlash(strings.Join(parts[:i], "/") + "/")}, parts[i+1:]
		if len(rest) > 2 && rest[0] == "changes" && rest[1] != "archive" {
			at.change, rest = rest[1], rest[2:]
		}
		if rest[0] == "specs" {
			at.within = strings.Join(rest[1:], "/")
			return at, true
		}
	}
	return specPlace{}, false
}

// locateSpec is locate for the spec or delta of one capability.
func locateSpec(path string) (at specPlace, name string, ok bool) {
	if filepath.Base(path) == "spec.md" {
		at, _ = locate(path)
	}
	name, ok = strings.CutSuffix(at.within, "/spec.md")
	return at, name, ok
}

// Home returns the path under which a suite finds a file for good. That of an OpenSpec
// spec or delta is its capability's folder in the main specs, and any other is its own.
func Home(path string) string {
	if at, name, ok := locateSpec(path); ok {
		return filepath.Join(at.root, "openspec", "specs", filepath.FromSlash(name))
	}
	return path
}

// deltasFor lists the deltas of open changes to the main specs at or under path, which need not exist yet.
func deltasFor(path string) (found []string, err error) {
	at, ok := locate(path)
	if !ok || at.change != "" {
		return nil, nil
	}
	folder, err := capability.Open(at.root, "openspec")
	for _, change := range folder.Changes {
		for _, name := range folder.Capabilities(change) {
			if at.within == "" || strings.HasPrefix(name+"/spec.md/", at.within+"/") {
				abs, _ := filepath.Abs(path)
				rel, _ := filepath.Rel(abs, folder.Abs(folder.SpecPath(change, name)))
				found = append(found, filepath.Join(path, rel))
			}
		}
	}
	return found, err
}

// A Reader reads files of scenarios, and each openspec folder behind them only once.
type Reader struct{ folders map[string]*specFolder }

// A specFolder holds the scenarios of an openspec folder that no change in force replaces.
type specFolder struct {
	*capability.Folder
	stages map[string]capability.Stage
	byPath map[string][]capability.Placed
	err    error
}

func openSpecs(root string) *specFolder {
	f := &specFolder{}
	if f.Folder, f.err = capability.Open(root, "openspec"); f.err == nil {
		f.stages, f.err = f.Stages()
	}
	return f.placed()
}

// parseSpec reads a spec or delta as if its folder held nothing else.
func parseSpec(path, change, name string, data []byte) (*File, error) {
	empty := &capability.Folder{Dir: "openspec"}
	contents := map[string][]byte{empty.SpecPath("", name): nil}
	contents[empty.SpecPath(change, name)] = append([]byte{}, data...)
	f := &specFolder{Folder: empty.With(contents), stages: map[string]capability.Stage{change: {InForce: true}}}
	return f.placed().file(path, change, name)
}

func (f *specFolder) placed() *specFolder {
	var all []capability.Placed
	if f.err == nil {
		all, f.err = f.Scenarios(f.stages)
	}
	f.byPath = map[string][]capability.Placed{}
	for _, s := range all {
		if s.GoneBy == "" {
			f.byPath[s.Doc.Path] = append(f.byPath[s.Doc.Path], s)
		}
	}
	return f
}

// Read parses the file at path.
func (r *Reader) Read(path string) (*File, error) {
	at, name, ok := locateSpec(path)
	if !ok {
		return readFile(path)
	}
	if r.folders == nil {
		r.folders = map[string]*specFolder{}
	}
	if r.folders[at.root] == nil {
		r.folders[at.root] = openSpecs(at.root)
	}
	return r.folders[at.root].file(path, at.change, name)
}

// file returns a spec or delta as a feature, with a rule for each requirement.
func (f *specFolder) file(path, change, name string) (*File, error) {
	if f.err != nil {
		return nil, specError(path, f.SpecPath(change, name), f.err)
	}
	doc, err := f.Doc(f.SpecPath(change, name))
	if err != nil {
		return nil, specError(path, f.SpecPath(change, name), err)
	}
	if doc.OpenFence != 0 {
		return nil, &Error{path, doc.OpenFence, "this code block never ends, so the scenarios after it cannot be read"}
	}
	uri, newID, placed := filepath.ToSlash(path), ids(path), f.byPath[doc.Path]
	feature := &messages.Feature{Location: lineAt(1), Language: "en", Keyword: "Capability", Name: name, Tags: []*messages.Tag{}, Children: []*messages.FeatureChild{}}
	stage, suffix := f.stages[change], ""
	if change != "" && !stage.InForce {
		// The scenario that a draft edits still runs, and keeps its name.
		feature.Tags, suffix = append(feature.Tags, &messages.Tag{Location: lineAt(1), Name: Draft, Id: newID()}), " ("+change+")"
	}
	if suffix != "" || stage.Unfinished {
		feature.Tags = append(feature.Tags, &messages.Tag{Location: lineAt(1), Name: WIP, Id: newID()})
	}
	slices.SortFunc(placed, func(a, b capability.Placed) int { return a.From - b.From })
	var rule *messages.Rule
	for i, p := range placed {
		if r := p.Requirement; i == 0 || r.From != placed[i-1].Requirement.From {
			rule = &messages.Rule{Location: lineAt(r.Line()), Keyword: "Requirement", Name: r.Name, Description: doc.Statement(r), Tags: []*messages.Tag{}, Id: newID()}
			feature.Children = append(feature.Children, &messages.FeatureChild{Rule: rule})
		}
		rule.Children = append(rule.Children, &messages.RuleChild{Scenario: specScenario(p.Entry, newID)})
	}
	file := &File{Path: path, Document: &messages.GherkinDocument{Uri: uri, Feature: feature, Comments: []*messages.Comment{}},
		Source: &messages.Source{Uri: uri, Data: doc.Source, MediaType: messages.SourceMediaType_TEXT_X_CUCUMBER_GHERKIN_MARKDOWN}}
	if err := compile(file, len(doc.Lines), newID); err != nil {
		return nil, err
	}
	// Names leave the requirement out, as claims do, and so outlive its renaming and the archive.
	for i, p := range placed {
		sc, r := &file.Scenarios[i], p.Requirement
		sc.Name, sc.heads = name+"/"+sc.Title+suffix, []string{name}
		sc.spans = []span{{1, 1}, {r.Line(), r.Scenarios[0].From}, {p.Line(), p.To}}
	}
	Distinguish([]*File{file})
	return file, nil
}

// specError places a fault of the folder in the file that was asked for.
func specError(path, own string, err error) error {
	var fault *capability.Error
	if errors.As(err, &fault) && fault.Path == own {
		return &Error{path, fault.Line, fault.Cause}
	}
	return &Error{path, 1, err.Error()}
}

func specScenario(e capability.Entry, newID func() string) *messages.Scenario {
	s := &messages.Scenario{Location: lineAt(e.Line()), Keyword: "Scenario", Name: capability.Plain(e.Name), Id: newID(),
		Tags: []*messages.Tag{}, Steps: []*messages.Step{}, Examples: []*messages.Examples{}}
	for _, written := range e.Doc.Steps(e.Scenario) {
		step := &messages.Step{Location: lineAt(written.Line), Keyword: written.Keyword + " ", KeywordType: written.Type, Text: capability.Plain(written.Text), Id: newID()}
		if code := written.Code; code != nil {
			step.DocString = &messages.DocString{Location: lineAt(code.Line), MediaType: code.Language, Delimiter: code.Fence, Content: strings.Join(code.Lines, "\n")}
		}
		for _, row := range written.Table {
			if step.DataTable == nil {
				step.DataTable = &messages.DataTable{Location: lineAt(row.Line)}
			}
			// As in Markdown, the first row says how many columns there are. No cell past them is lost.
			cells := make([]*messages.TableCell, max(len(row.Cells), len(written.Table[0].Cells)))
			for i := range cells {
				if cells[i] = (&messages.TableCell{Location: lineAt(row.Line)}); i < len(row.Cells) {
					cells[i].Value = capability.Plain(row.Cells[i])
				}
			}
			step.DataTable.Rows = append(step.DataTable.Rows, &messages.TableRow{Location: lineAt(row.Line), Cells: cells, Id: newID()})
		}
		s.Steps = append(s.Steps, step)
	}
	return s
}

func lineAt(line int) *messages.Location { return &messages.Location{Line: int64(line), Column: 1} }
