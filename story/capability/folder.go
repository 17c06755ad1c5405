package capability

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A Folder is an openspec folder, less its archive. It reads each file once, when
// asked, and is not safe for concurrent use.
type Folder struct {
	// Root is the place on disk that paths are relative to.
	Root string
	// Dir is the folder's own path. Like all paths here it has forward slashes.
	Dir string
	// Changes are the names of the open changes, sorted.
	Changes []string

	files   []string // sorted
	overlay map[string][]byte
	docs    map[string]*Doc
	specs   map[string]*Spec
}

// Is reports whether dir is an openspec folder.
func Is(dir string) bool {
	if filepath.Base(dir) != "openspec" {
		return false
	}
	return slices.ContainsFunc([]string{"specs", "changes", "config.yaml", "config.yml", "project.md"}, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}

// Open lists the files of the folder dir, which is given relative to root.
func Open(root, dir string) (*Folder, error) {
	f := &Folder{Root: root, Dir: dir, docs: map[string]*Doc{}, specs: map[string]*Spec{}}
	err := errors.Join(f.list(f.Path("specs")), f.list(f.Path("changes")))
	slices.Sort(f.files)
	return f, err
}

func (f *Folder) list(dir string) error {
	entries, err := os.ReadDir(f.Abs(dir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	holdsChanges := dir == f.Path("changes")
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name[0] == '.' || holdsChanges && name == "archive":
		case entry.IsDir():
			if holdsChanges {
				f.Changes = append(f.Changes, name)
			}
			err = errors.Join(err, f.list(dir+"/"+name))
		default:
			f.files = append(f.files, dir+"/"+name)
		}
	}
	return err
}

// With returns the folder as it would be if the files had the given contents. Nil stands for no file.
func (f *Folder) With(contents map[string][]byte) *Folder {
	g := &Folder{Root: f.Root, Dir: f.Dir, overlay: map[string][]byte{}, docs: map[string]*Doc{}, specs: map[string]*Spec{}}
	maps.Copy(g.overlay, f.overlay)
	maps.Copy(g.overlay, contents)
	files, emptied := slices.Clone(f.files), map[string]bool{}
	for file, data := range contents {
		if files = append(files, file); data == nil {
			emptied[f.ChangeOf(file)] = true
		}
	}
	for _, change := range f.Changes {
		if !emptied[change] {
			g.Changes = append(g.Changes, change)
		}
	}
	for _, file := range files {
		rest, inside := strings.CutPrefix(file, f.Dir+"/")
		if data, given := contents[file]; given && data == nil || !inside || strings.HasPrefix(rest, "changes/archive/") {
			continue
		}
		if change := f.ChangeOf(file); change != "" {
			g.Changes = append(g.Changes, change)
		}
		if !strings.Contains(rest, "/.") {
			g.files = append(g.files, file)
		}
	}
	slices.Sort(g.files)
	slices.Sort(g.Changes)
	g.files, g.Changes = slices.Compact(g.files), slices.Compact(g.Changes)
	return g
}

// ChangeOf returns the open change whose folder holds the path, or "".
func (f *Folder) ChangeOf(path string) string {
	rest, inside := strings.CutPrefix(path, f.Dir+"/changes/")
	if change, _, within := strings.Cut(rest, "/"); inside && within && change != "archive" && !strings.HasPrefix(change, ".") {
		return change
	}
	return ""
}

// Path returns the path of something within the folder.
func (f *Folder) Path(elem ...string) string { return path.Join(f.Dir, path.Join(elem...)) }

// Abs returns a path's place on disk.
func (f *Folder) Abs(path string) string { return filepath.Join(f.Root, filepath.FromSlash(path)) }

// Files returns the paths under a folder of specs/ or changes/, without hidden ones.
func (f *Folder) Files(dir string) []string {
	from, _ := slices.BinarySearch(f.files, dir+"/")
	to, _ := slices.BinarySearch(f.files, dir+"0") // the byte after "/"
	return f.files[from:to]
}

// Has reports whether Files lists the path.
func (f *Folder) Has(path string) bool {
	_, ok := slices.BinarySearch(f.files, path)
	return ok
}

// Read returns a file's content, or nil if there is no such file.
func (f *Folder) Read(path string) ([]byte, error) {
	if data, ok := f.overlay[path]; ok {
		return data, nil
	}
	info, err := os.Stat(f.Abs(path))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, &Error{path, 1, "this is not a plain file"}
	case info.Size() > MaxSize:
		return nil, tooLarge(path)
	}
	return os.ReadFile(f.Abs(path))
}

// Doc parses a file. One that is missing is empty.
func (f *Folder) Doc(path string) (*Doc, error) {
	if d := f.docs[path]; d != nil {
		return d, nil
	}
	data, err := f.Read(path)
	if err != nil {
		return nil, err
	}
	f.docs[path], err = Parse(path, string(data))
	return f.docs[path], err
}

// Parsed returns a file as Doc first read it, if it has.
func (f *Folder) Parsed(path string) (*Doc, bool) { return f.docs[path], f.docs[path] != nil }

// Capabilities returns the names of the main specs, or of a change's deltas if one is named.
func (f *Folder) Capabilities(change string) []string {
	var names []string
	dir := f.SpecsDir(change)
	for _, file := range f.Files(dir) {
		if name, ok := strings.CutSuffix(file[len(dir)+1:], "/spec.md"); ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// SpecsDir returns the folder of the main specs, or of a change's deltas if one is named.
func (f *Folder) SpecsDir(change string) string {
	if change == "" {
		return f.Path("specs")
	}
	return f.Path("changes", change, "specs")
}

// SpecPath returns the path of a capability's main spec, or of its delta if a change is named.
func (f *Folder) SpecPath(change, capability string) string {
	return f.SpecsDir(change) + "/" + capability + "/spec.md"
}

// Spec returns a capability's main spec. One that is missing has no lines.
func (f *Folder) Spec(capability string) (*Spec, error) {
	if f.specs[capability] == nil {
		d, err := f.Doc(f.SpecPath("", capability))
		if err != nil {
			return nil, err
		}
		f.specs[capability] = NewSpec(capability, d)
	}
	return f.specs[capability], nil
}

// Delta returns what a change does to a capability.
func (f *Folder) Delta(change, capability string) (*Delta, error) {
	d, err := f.Doc(f.SpecPath(change, capability))
	if err != nil {
		return nil, err
	}
	return NewDelta(capability, d), nil
}

// Started reports whether a change has a ticked task: in its tasks.md, or, if a
// schema of the project's own keeps them elsewhere, in any Markdown outside its deltas.
func (f *Folder) Started(change string) (bool, error) {
	files := []string{f.Path("changes", change, "tasks.md")}
	if _, err := os.Stat(f.Abs(f.Path("schemas"))); err == nil && !f.Has(files[0]) {
		files = f.Files(f.Path("changes", change))
	}
	for _, file := range files {
		if !strings.HasSuffix(file, ".md") || strings.HasPrefix(file, f.SpecsDir(change)+"/") {
			continue
		}
		d, err := f.Doc(file)
		if err != nil {
			return false, err
		}
		if slices.ContainsFunc(d.Tasks(), func(t Task) bool { return t.Done }) {
			return true, nil
		}
	}
	return false, nil
}
