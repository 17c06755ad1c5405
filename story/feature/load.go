package feature

import (
	"bytes"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"

	messages "github.com/cucumber/messages/go/v34"
)

// MaxSize is the size in bytes of the largest file that Parse takes.
const MaxSize = 16 << 20

// A notation is one way of writing scenarios down. It turns a file into
// Gherkin's syntax tree, from which everything else follows.
type notation struct {
	// claims is given the path in lower case, with forward slashes.
	claims    func(path string) bool
	mediaType messages.SourceMediaType
	// read is given the lines without their ends. It leaves an Error's Path empty.
	read func(path string, lines []string, newID func() string) (*messages.GherkinDocument, *Error)
}

func notations() []notation {
	return []notation{
		{suffix(".feature"), messages.SourceMediaType_TEXT_X_CUCUMBER_GHERKIN_PLAIN, readGherkin},
		{suffix(".feature.md"), messages.SourceMediaType_TEXT_X_CUCUMBER_GHERKIN_MARKDOWN, readMarkdown},
	}
}

func suffix(s string) func(string) bool {
	return func(path string) bool { return strings.HasSuffix(path, s) }
}

func notationOf(path string) (notation, bool) {
	path = strings.ToLower(filepath.ToSlash(path))
	for _, n := range notations() {
		if n.claims(path) {
			return n, true
		}
	}
	return notation{}, false
}

// Is reports whether the path names a file of scenarios.
func Is(path string) bool {
	_, ok := notationOf(path)
	_, _, isSpec := locateSpec(path)
	return ok || isSpec
}

// Find lists the files of scenarios among the paths and in the folders among
// them, each once. Folders are read in lexical order, without hidden entries.
// OpenSpec's main specs bring the open changes' deltas to them, which come last.
func Find(paths ...string) ([]string, error) {
	var found, deltas []string
	seen := map[string]bool{}
	add := func(path string) {
		if path = filepath.Clean(path); !seen[path] {
			seen[path] = true
			if at, _, _ := locateSpec(path); at.change != "" {
				deltas = append(deltas, path)
			} else {
				found = append(found, path)
			}
		}
	}
	for _, root := range paths {
		brought, err := deltasFor(root)
		if err != nil {
			return nil, err
		}
		for _, path := range brought {
			add(path)
		}
		info, err := os.Stat(root)
		if err != nil && len(brought) > 0 { // a capability that only a change has so far
			continue
		}
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			add(root)
			continue
		}
		err = fs.WalkDir(os.DirFS(root), ".", func(path string, d fs.DirEntry, err error) error {
			switch {
			case err != nil || path == ".":
				return err
			case d.IsDir() && (d.Name()[0] == '.' || d.Name() == "node_modules"):
				return fs.SkipDir
			case !d.IsDir() && d.Name()[0] != '.' && Is(filepath.Join(root, path)):
				add(filepath.Join(root, path))
			}
			return nil
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", root, err)
		}
	}
	return append(found, deltas...), nil
}

// Read parses the file at path.
func Read(path string) (*File, error) { return new(Reader).Read(path) }

func readFile(path string) (*File, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > MaxSize {
		return nil, tooLarge(path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

func tooLarge(path string) error {
	return &Error{path, 1, fmt.Sprintf("the file is over %d MiB; split it", MaxSize>>20)}
}

// Parse reads data in the notation that the path's name implies. Its error is an *Error.
// Unlike Read it looks at no other file, so an OpenSpec spec or delta gives all its scenarios, untagged.
func Parse(path string, data []byte) (*File, error) {
	if at, name, ok := locateSpec(path); ok {
		return parseSpec(path, at.change, name, data)
	}
	n, ok := notationOf(path)
	if !ok {
		return nil, &Error{path, 1, "not a file of scenarios; its name must end in .feature or .feature.md, or it must be a spec.md of an openspec folder"}
	}
	if len(data) > MaxSize {
		return nil, tooLarge(path)
	}
	text := string(bytes.TrimPrefix(data, []byte("\uFEFF")))
	lines := splitLines(text)
	for i, line := range lines {
		if !utf8.ValidString(line) || strings.IndexByte(line, 0) >= 0 {
			return nil, &Error{path, i + 1, "the text is not UTF-8; save the file in that encoding"}
		}
	}
	uri, newID := filepath.ToSlash(path), ids(path)
	doc, fault := n.read(path, lines, newID)
	if fault != nil {
		fault.Path = path
		return nil, fault
	}
	doc.Uri = uri
	f := &File{Path: path, Document: doc, Source: &messages.Source{Uri: uri, Data: text, MediaType: n.mediaType}}
	if doc.Feature != nil {
		if err := compile(f, len(lines), newID); err != nil {
			return nil, err
		}
		f.Doubts = doubts(f, lines)
	}
	return f, nil
}

func splitLines(text string) []string {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// ids makes the ids of one file's nodes, which differ from any other file's.
func ids(path string) func() string {
	id, n := []byte(digest(path)+"-"), int64(0)
	prefix := len(id)
	return func() string {
		n++
		id = strconv.AppendInt(id[:prefix], n, 10)
		return string(id)
	}
}

func digest(s string) string {
	h := fnv.New64a()
	_, _ = h.Write([]byte(s))
	return strconv.FormatUint(h.Sum64()>>16, 36)
}
