package openspec

import (
	"os"
	"regexp"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/store"
)

// Starter returns the edits that start an openspec folder. What is there already stays.
func Starter(tree store.Tree) ([]store.Edit, error) {
	var edits []store.Edit
	for _, dir := range []string{Dir + "/specs", Dir + "/changes/archive"} {
		if _, err := os.Stat(tree.Abs(dir)); err != nil {
			edits = append(edits, store.Edit{Path: dir + "/.gitkeep", New: []byte{}})
		}
	}
	for _, path := range []string{Dir + "/config.yaml", Dir + "/config.yml"} {
		if old, err := tree.Read(path); old != nil || err != nil {
			return append(edits, store.Edit{Path: path, Old: old, New: old}), err
		}
	}
	config, err := builtin.ReadFile("builtin/starter.yaml")
	return append(edits, store.Edit{Path: Dir + "/config.yaml", New: config}), err
}

// NewOptions describe a new change. All are optional.
type NewOptions struct{ Description, Goal, Schema string }

// Created is the answer of `new change`.
type Created struct {
	Change struct {
		ID           string `json:"id"`
		Path         string `json:"path"`
		MetadataPath string `json:"metadataPath"`
		Schema       string `json:"schema"`
	} `json:"change"`
	Root  Root         `json:"root"`
	Edits []store.Edit `json:"-"`
}

const maxName = 200

// NewChange plans a change that starts on the given day.
func (p *Project) NewChange(name string, day time.Time, o NewOptions) (*Created, error) {
	if !regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`).MatchString(name) || len(name) > maxName || name == "archive" {
		return nil, event.Misusef("use lower-case words joined by hyphens, such as add-rate-limit", "%q cannot be the name of a change", name)
	}
	home := p.Path("changes", name)
	if _, err := os.Lstat(p.Abs(home)); err == nil {
		return nil, event.Misusef("choose another name, or carry on with `pawl status --change "+name+"`", "%s already exists", home)
	}
	if err := p.configured(); err != nil {
		return nil, err
	}
	schema, err := p.schema(o.Schema)
	if err != nil {
		return nil, err
	}
	meta := metadata{Schema: schema.name, Created: day.Format(time.DateOnly), Goal: o.Goal}
	// A date alone cannot say that this change came after those of the same day.
	for _, archived := range p.archived() {
		if dateOf(archived) >= meta.Created {
			meta.BuildsOn = append(meta.BuildsOn, archived)
		}
	}
	data, err := yaml.Dump(meta)
	c := &Created{Root: p.root(), Edits: []store.Edit{{Path: home + "/" + metadataFile, New: data}}}
	c.Change.ID, c.Change.Path, c.Change.MetadataPath, c.Change.Schema = name, p.Abs(home), p.Abs(c.Edits[0].Path), schema.name
	if o.Description != "" {
		c.Edits = append(c.Edits, store.Edit{Path: home + "/README.md", New: []byte("# " + name + "\n\n" + o.Description + "\n")})
	}
	return c, err
}
