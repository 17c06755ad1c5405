package foreign

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"

	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/store"
)

const specAgents = ".spec-agents.toml"

// importSpecAgents takes over the settings of a .spec-agents.toml, and reports whether it named a language.
func (s *survey) importSpecAgents() (bool, error) {
	data, err := s.tree.Read(specAgents)
	if data == nil || err != nil {
		return false, err
	}
	var document map[string]any // its values are texts or lists of them, and it may have keys of its own
	if err := toml.Unmarshal([]byte(store.Lines(data)), &document); err != nil {
		return false, event.Misusef("correct it, or move it away", "%s: %s", specAgents, strings.TrimPrefix(err.Error(), "toml: "))
	}
	values := map[string][]string{}
	flatten("", document, values)
	language, paths, commands := "", &s.Paths, &s.Commands
	texts := map[string]*string{
		"language": &language, "paths.agentlog": &paths.Agentlog,
		"commands.build": &commands.Build, "commands.test_unit": &commands.TestUnit, "commands.test_acceptance": &commands.TestAcceptance,
	}
	lists := map[string]*config.Globs{
		"paths.specs": &paths.Specs, "paths.features": &paths.Features, "paths.acceptance_tests": &paths.AcceptanceTests, "paths.unit_tests": &paths.UnitTests,
		"paths.src": &paths.Src, "lanes.spec_writer_extra_writes": &s.Lanes.Spec, "lanes.test_author_extra_writes": &s.Lanes.Test,
	}
	s.note("imported " + specAgents + ", which pawl does not read again")
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if text := texts[key]; text != nil {
			*text = cmp.Or(strings.Join(values[key], " && "), *text)
			continue
		} else if lists[key] == nil {
			s.note(specAgents + ": " + key + " has no counterpart, and is left out")
			continue
		}
		for _, value := range values[key] {
			glob := s.glob(value)
			if !doublestar.ValidatePattern(glob) || path.IsAbs(glob) {
				return false, event.Misusef("write it relative to the project", "%s: %s holds %q, which is no path or glob within the project", specAgents, key, value)
			}
			*lists[key] = append(*lists[key], glob)
		}
	}
	paths.Agentlog, language = path.Clean(paths.Agentlog), strings.ToLower(language)
	s.Language = cmp.Or(map[string]string{"ts": "typescript", "js": "javascript", "node": "javascript", "py": "python", "golang": "go"}[language], language, s.Language)
	if !Is(*s.Config) && (language != "" || s.has("go.mod")) && *commands != (config.Commands{}) {
		*commands = config.Commands{}
		s.note("its commands are left out: pawl builds and runs Go tests itself")
	}
	return language != "", nil
}

func flatten(key string, value any, into map[string][]string) {
	switch value := value.(type) {
	case map[string]any:
		for name, inner := range value {
			flatten(strings.TrimPrefix(key+"."+name, "."), inner, into)
		}
	case []any:
		for _, inner := range value {
			flatten(key, inner, into)
		}
	default:
		if text := strings.TrimSpace(fmt.Sprint(value)); text != "" {
			into[key] = append(into[key], text)
		}
	}
}

// glob makes a folder's name match all that is below it.
func (s *survey) glob(value string) string {
	value = path.Clean(strings.ReplaceAll(value, `\`, "/"))
	info, err := os.Stat(s.tree.Abs(value))
	if err == nil && info.IsDir() || err != nil && !strings.ContainsAny(path.Base(value), "*?[{.") {
		return path.Join(value, "**")
	}
	return value
}

// adopt puts an imported command in place of a detected one, and has a test command write a report.
func (s *survey) adopt(key, imported string, command *string) {
	if strings.Contains(imported, "@wip") {
		s.note("commands." + key + " names @wip: take that out, since pawl chooses which unfinished scenarios run")
	}
	switch t := recognise(s.tree, imported); {
	case imported == "":
	case key == "build" || strings.Contains(imported, "{report}") || t.report == "" && t.name != "" && len(s.Paths.Reports) > 0:
		*command = imported
	case t.report != "" && simple(imported):
		*command = extend(imported, t.report)
	case *command != "":
		s.note(fmt.Sprintf("commands.%s was `%s`, which writes no report that pawl knows of, so it is now `%s`", key, imported, *command))
	default:
		*command = imported
		s.note(fmt.Sprintf("commands.%s must write a report: add to `%s` what makes it write JUnit XML or Cucumber JSON to {report}", key, imported))
	}
}
