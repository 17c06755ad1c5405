package kept

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/foreign"
	"github.com/pawlspec/pawl/internal/foreign/outline"
	"github.com/pawlspec/pawl/internal/store"
)

// Foreign is what a change does to the tests of a project that is not in Go.
type Foreign struct {
	// IsTest holds the changed files that belong to the tests as a whole.
	IsTest map[string]bool
	// Edited are the files whose tests differ from the base's, and Replay puts those back.
	Edited []change.File
	Replay map[string][]byte
}

// IsForeignTest reports whether a file belongs to the tests of such a project.
func IsForeignTest(c config.Config, sides foreign.Sides, file string) bool {
	prose := path.Ext(file) == ".md" && !strings.HasSuffix(file, ".feature.md") // as OpenSpec is, which no such runner runs
	return sides.IsTest(file) || !prose && !sides.IsSource(file) && NamedAsTest(c.Paths, file)
}

// SortForeign tells a change's tests from its code.
func SortForeign(c config.Config, files []change.File) Foreign {
	sides, s := foreign.NewSides(c), Foreign{IsTest: map[string]bool{}, Replay: Present(files)}
	// When code moves, its tests must follow it, and could not load as they were.
	followed := map[string]bool{}
	codeMoved := slices.ContainsFunc(files, func(f change.File) bool { return f.From != nil && sides.IsSource(f.Path) })
	for _, f := range files {
		if codeMoved && f.Before() != nil && !f.Deleted() && slices.Equal(withoutImports(f.Before()), withoutImports(f.New)) {
			if followed[f.Path] = true; f.From != nil {
				followed[f.From.Path] = true
			}
		}
	}
	for _, f := range files {
		s.IsTest[f.Path] = IsForeignTest(c, sides, f.Path)
		switch {
		case followed[f.Path] || Reformatted(f):
		case s.IsTest[f.Path]:
			s.Edited, s.Replay[f.Path] = append(s.Edited, f), f.Old
		case sides.Inline && sides.IsSource(f.Path) && !f.Deleted():
			_, was := outline.Read(f.Before()).Split()
			if code, now := outline.Read(f.New).Split(); was != now && was != "" {
				s.Edited, s.Replay[f.Path] = append(s.Edited, f), []byte(code+was)
			}
		}
	}
	return s
}

func withoutImports(src []byte) []string {
	imports := regexp.MustCompile(`^(import|from|use|alias|package) |^\} from |^(const|let|var) .*= require\(|^(vi|jest)\.mock\('[^']*'\);?$`)
	return slices.DeleteFunc(strings.Split(store.Lines(src), "\n"), imports.MatchString)
}

// TextContent returns the way to an example's content, for an Inventory. read gives a file.
func TextContent(read func(file string) []byte) func(event.Example) []string {
	var last string
	var source *outline.File
	return func(e event.Example) (content []string) {
		for _, step := range e.Steps {
			content = append(content, step.Text, step.Argument)
		}
		file, line, _ := event.SplitAt(e.Declared)
		if content == nil && line > 0 {
			if file != last {
				last, source = file, outline.Read(read(file))
			}
			content = source.Body(line)
			if _, row, ok := strings.Cut(e.Test, "["); ok && !strings.Contains(source.Line(line), "[") {
				content = append(content, row)
			}
		}
		if content == nil {
			return []string{e.Test}
		}
		return content
	}
}

// Stripped reports whether a test has lost assertions, and gained nothing.
func Stripped(was, now []string) bool {
	return outline.Assertions(now) < outline.Assertions(was) && within(now, was)
}
