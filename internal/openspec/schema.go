package openspec

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawlspec/pawl/internal/event"
)

//go:embed builtin
var builtin embed.FS

const defaultSchema = "spec-driven"

// A Schema says which artifacts a change has. Besides the built-in one, a project
// may keep its own in openspec/schemas/NAME/schema.yaml, with templates/ beside it.
type Schema struct {
	Artifacts []Artifact `yaml:"artifacts"` // each after those that it requires
	Apply     struct {
		Requires    []string `yaml:"requires"`
		Tracks      string   `yaml:"tracks"`
		Instruction string   `yaml:"instruction"`
	} `yaml:"apply"`

	name    string
	builtin bool
	files   fs.FS
}

// An Artifact is one thing to write for a change.
type Artifact struct {
	ID          string   `yaml:"id"`
	Generates   string   `yaml:"generates"` // a path or a glob within the change
	Description string   `yaml:"description"`
	Template    string   `yaml:"template"`
	Instruction string   `yaml:"instruction"`
	Requires    []string `yaml:"requires"`
}

// schemaOf returns the schema named, or else the change's, or else the project's.
func (p *Project) schemaOf(change, name string) (*Schema, error) {
	meta, err := p.metadata(change)
	if err != nil {
		return nil, &event.Misuse{Message: err.Error()}
	}
	return p.schema(cmp.Or(name, meta.Schema))
}

func (p *Project) schema(name string) (*Schema, error) {
	name = cmp.Or(name, p.Config.Schema, defaultSchema)
	if s := p.schemas[name]; s != nil {
		return s, nil
	}
	if !filepath.IsLocal(name) {
		return nil, event.Misusef("name a folder under "+p.Path("schemas"), "%q is not the name of a schema", name)
	}
	path := p.Path("schemas", name, "schema.yaml")
	data, err := p.Read(path)
	files, isBuiltin := os.DirFS(p.Abs(p.Path("schemas", name))), data == nil && name == defaultSchema
	switch {
	case err != nil:
		return nil, err
	case isBuiltin:
		files, _ = fs.Sub(builtin, "builtin")
		data, _ = fs.ReadFile(files, "schema.yaml")
	case data == nil:
		return nil, event.Misusef(fmt.Sprintf("use %q, or put the schema in %s", defaultSchema, path), "unknown schema %q", name)
	}
	s, err := decode[Schema](path, data)
	if err != nil {
		return nil, &event.Misuse{Message: err.Error()}
	}
	s.name, s.builtin, s.files = name, isBuiltin, files
	if err := s.order(); err != nil {
		return nil, &event.Misuse{Message: path + ": " + err.Error()}
	}
	p.schemas[name] = &s
	return &s, nil
}

// maxArtifacts bounds a schema, whose ordering takes quadratic time.
const maxArtifacts = 1000

func (s *Schema) order() error {
	if len(s.Artifacts) == 0 || len(s.Artifacts) > maxArtifacts {
		return fmt.Errorf("a schema needs between 1 and %d artifacts", maxArtifacts)
	}
	left, placed := s.Artifacts, map[string]bool{}
	for s.Artifacts = nil; len(left) > 0; {
		i := slices.IndexFunc(left, func(a Artifact) bool {
			return !slices.ContainsFunc(a.Requires, func(id string) bool { return !placed[id] })
		})
		if i < 0 {
			return fmt.Errorf("artifact %q requires one that is unknown, or that requires it in turn", left[0].ID)
		}
		a := left[i]
		if a.ID == "" || placed[a.ID] || !filepath.IsLocal(strings.ReplaceAll(a.Generates, "*", "x")) {
			return fmt.Errorf("artifact %q needs an id of its own, and under generates a path within the change", a.ID)
		}
		s.Artifacts, placed[a.ID], left = append(s.Artifacts, a), true, slices.Delete(left, i, i+1)
	}
	if s.Apply.Requires == nil {
		s.Apply.Requires = s.ids()
	}
	return nil
}

func (s *Schema) ids() []string {
	var ids []string
	for _, a := range s.Artifacts {
		ids = append(ids, a.ID)
	}
	return ids
}

func (s *Schema) artifact(id string) (Artifact, bool) {
	if i := slices.IndexFunc(s.Artifacts, func(a Artifact) bool { return a.ID == id }); i >= 0 {
		return s.Artifacts[i], true
	}
	return Artifact{}, false
}

// tracks returns the pattern of the files that hold tasks, or "".
func (s *Schema) tracks() string {
	tasks, _ := s.artifact("tasks")
	return cmp.Or(s.Apply.Tracks, tasks.Generates)
}

// outputs returns the files of a change that a pattern matches.
func (p *Project) outputs(change, pattern string) []string {
	home := p.Path("changes", change)
	var found []string
	for _, file := range p.Files(home) {
		if ok, _ := doublestar.Match(pattern, file[len(home)+1:]); ok {
			found = append(found, file)
		}
	}
	return found
}
