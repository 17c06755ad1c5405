package openspec

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/story/capability"
)

// Config is openspec/config.yaml. Keys that only the openspec command reads are ignored.
type Config struct {
	Schema  string `yaml:"schema"`
	Context string `yaml:"context"`
	// Rules holds the project's own rules for writing each artifact.
	Rules      map[string][]string `yaml:"rules"`
	Operations map[string]struct {
		Guidance []string `yaml:"guidance"`
	} `yaml:"operations"`
}

func (p *Project) readConfig() (Config, error) {
	for _, name := range []string{"config.yaml", "config.yml"} {
		if data, err := p.Read(p.Path(name)); data != nil || err != nil {
			if err != nil {
				return Config{}, err
			}
			return decode[Config](p.Path(name), data)
		}
	}
	return Config{}, nil
}

// configured returns the fault in config.yaml, for the commands that depend on it.
func (p *Project) configured() error {
	if p.configErr != nil {
		return &event.Misuse{Message: p.configErr.Error()}
	}
	return nil
}

const metadataFile = ".openspec.yaml"

// metadata is a change's .openspec.yaml.
type metadata struct {
	Schema  string `yaml:"schema"`
	Created string `yaml:"created,omitempty"`
	Goal    string `yaml:"goal,omitempty"`
	// SkipSpecs says that the change has no deltas on purpose.
	SkipSpecs bool `yaml:"skip_specs,omitempty"`
	// Retire lets the change delete a spec whose last requirement it removes.
	Retire bool `yaml:"retire_capabilities,omitempty"`
	// BuildsOn names archived changes whose text this one may replace.
	BuildsOn []string `yaml:"builds_on,omitempty"`
}

func (p *Project) metadata(change string) (metadata, error) {
	path := p.Path("changes", change, metadataFile)
	data, err := p.Read(path)
	if err != nil {
		return metadata{}, err
	}
	return decode[metadata](path, data)
}

// SkipsSpecs reports whether a change says that it has no delta on purpose, and has none.
func (p *Project) SkipsSpecs(change string) bool {
	meta, err := p.metadata(change)
	return err == nil && meta.SkipSpecs && len(p.Capabilities(change)) == 0
}

// maxYAML is the size in bytes of the largest YAML file that is read.
const maxYAML = 1 << 20

// decode reads YAML. Its error is a *capability.Error.
func decode[T any](path string, data []byte) (T, error) {
	var value T
	if len(data) > maxYAML {
		return value, &capability.Error{Path: path, Line: 1, Cause: "the file is over 1 MiB; shorten it"}
	}
	err := yaml.Unmarshal(data, &value)
	if err == nil {
		return value, nil
	}
	fault := &capability.Error{Path: path, Line: 1, Cause: err.Error()}
	if load, ok := errors.AsType[*yaml.LoadError](err); ok {
		fault.Line, fault.Cause = max(load.Mark.Line, 1), load.Message
	}
	fault.Cause = fmt.Sprintf("cannot read this YAML: %s", fault.Cause)
	if strings.Contains(fault.Cause, "!!map") && strings.HasSuffix(fault.Cause, "into string") {
		fault.Cause += `; put text that holds ": " between quotes`
	}
	return value, fault
}

// dateOf returns the date that opens an archived change's name, or "".
func dateOf(name string) string {
	const n = len(time.DateOnly)
	if len(name) > n && name[n] == '-' {
		if _, err := time.Parse(time.DateOnly, name[:n]); err == nil {
			return name[:n]
		}
	}
	return ""
}
