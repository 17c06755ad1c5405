package pair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pawlspec/pawl/internal/pair/gate"
)

// maxResult is the size in bytes at which what a model reads is cut.
const maxResult = 32 << 10

func isReading(tool string) bool {
	return tool == "read_file" || tool == "list_files" || tool == "search"
}

// readingTools only look. view gives the project as it is at the time of the call.
func readingTools(view func() *gate.View) []tool {
	type file struct {
		Path string `json:"path" jsonschema:"from the project's root"`
		Line int    `json:"line,omitempty" jsonschema:"the line to start from, for a long file"`
	}
	type folder struct {
		Folder string `json:"folder" jsonschema:"from the project's root, or . for all"`
	}
	type query struct {
		Text string `json:"text" jsonschema:"plain text; letter case does not matter"`
	}
	return []tool{
		newTool("read_file", "Read one of the project's files.", func(_ context.Context, in file) (outcome, error) {
			text, err := view().Text(in.Path)
			lines := strings.SplitAfter(text, "\n")
			first := min(max(in.Line, 1), len(lines))
			return outcome{text: cmp.Or(clip(strings.Join(lines[first-1:], ""), first, maxResult), "(empty)")}, err
		}),
		newTool("list_files", "List the project's files under a folder.", func(_ context.Context, in folder) (outcome, error) {
			dir, err := view().Clean(in.Folder)
			files := view().Files(func(file string) bool { return dir == "." || strings.HasPrefix(file, dir+"/") })
			return outcome{text: cmp.Or(clip(strings.Join(files, "\n"), 1, maxResult), "no files")}, err
		}),
		newTool("search", "Find the lines of the project's files that hold some text.", func(ctx context.Context, in query) (outcome, error) {
			if strings.TrimSpace(in.Text) == "" {
				return outcome{}, errors.New("give some text to look for")
			}
			wanted := strings.ToLower(in.Text)
			found := grep(ctx, view(), func(string) bool { return true }, func(line string) bool { return strings.Contains(strings.ToLower(line), wanted) })
			return outcome{text: cmp.Or(found, "not found")}, nil
		}),
	}
}

// grep returns the first matching lines of the chosen files, each with its place.
func grep(ctx context.Context, view *gate.View, files, matches func(string) bool) string {
	var found strings.Builder
	for _, file := range view.Files(files) {
		text, _ := view.Text(file) // what cannot be read has no lines
		for i, line := range strings.Split(text, "\n") {
			if !matches(line) {
				continue
			}
			if fmt.Fprintf(&found, "%s:%d: %.200s\n", file, i+1, strings.TrimSpace(line)); found.Len() > maxResult/2 {
				return found.String() + "[and more]"
			}
		}
		if ctx.Err() != nil {
			break
		}
	}
	return found.String()
}

// clip cuts text, whose first line has the given number, at the end of a line.
func clip(text string, first, size int) string {
	if len(text) <= size {
		return text
	}
	kept := strings.ToValidUTF8(text[:cmp.Or(strings.LastIndexByte(text[:size], '\n')+1, size)], "")
	return kept + fmt.Sprintf("[cut before line %d]", first+strings.Count(kept, "\n"))
}
