package policy

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v4"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/store"
)

var runsPawl = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bpawl\b.*\b(hook|check|gate)\b|^(- )?uses: .*\bpawl\b`)
})

// hooks finds a hook or a CI step that ran pawl at the base, and may no longer stop anything.
func hooks(f Facts) []event.Finding {
	hosts := config.Globs{".claude/*.json", ".codex/*.{json,toml}", ".gemini/*.json", ".cursor/*.json", "opencode.{json,jsonc}"}
	scripts := config.Globs{".opencode/plugin*/**", ".githooks/**", ".husky/**", "**/pre-commit", ".pawl/hooks/**"}
	pipelines := config.Globs{".github/**/*.{yml,yaml}", ".gitlab-ci.yml", ".circleci/*", ".ci/**", "Jenkinsfile", ".pre-commit-config.yaml", "{,.}lefthook.yml"}
	var findings []event.Finding
	for _, file := range f.Files {
		how := ""
		switch {
		case strings.HasPrefix(file.Path, ".pawl/prompts/") && !file.Deleted():
			how = "the change rewrites what pawl tells agents"
		case hosts.Match(file.Path):
			how = hostLoosened(file)
		case !scripts.Match(file.Path) && !pipelines.Match(file.Path), !slices.ContainsFunc(codeLines(file.Old), runsPawl().MatchString):
		case pipelines.Match(file.Path):
			how = pipelineLoosened(file, f.Files)
		case !slices.Equal(codeLines(file.Old), codeLines(file.New)):
			how = "the change alters a hook that runs pawl"
		}
		if how != "" {
			findings = append(findings, finding("hooks", file.Path, 0, "put it back", how))
		}
	}
	return findings
}

func hostLoosened(file change.File) string {
	before, after := leaves(file.Path, file.Old), leaves(file.Path, file.New)
	// A group's matcher and timeout matter as much as its command, so all of a group is pawl's.
	groups := map[string]bool{}
	for _, l := range before {
		groups[l.group] = groups[l.group] || strings.HasPrefix(l.key, "hooks.") && runsPawl().MatchString(l.value)
	}
	spell := func(all []leaf, group string) (fields []string) {
		for _, l := range all {
			if l.group == group {
				fields = append(fields, l.key+"="+l.value)
			}
		}
		slices.Sort(fields)
		return fields
	}
	for group, pawls := range groups {
		was := spell(before, group)
		if pawls && !slices.ContainsFunc(after, func(l leaf) bool {
			now := spell(after, l.group)
			narrows := func(field string) bool {
				return strings.Contains(field, ".matcher=") || strings.Contains(field, ".if=") || strings.Contains(field, ".async=")
			}
			return len(gained(now, was)) == 0 && !slices.ContainsFunc(gained(was, now), narrows)
		}) {
			return "a hook that ran pawl is gone or changed"
		}
	}
	for _, field := range gained(texts(before), texts(after)) {
		if slices.Contains([]string{"disableAllHooks=true", "hooksConfig.enabled=false", "features.hooks=false", "features.codex_hooks=false"}, field) ||
			strings.HasPrefix(field, "hooksConfig.disabled=") && strings.Contains(field, "pawl") {
			return "the change turns hooks off: " + field
		}
	}
	return ""
}

func pipelineLoosened(file change.File, all []change.File) string {
	after := codeLines(file.New)
	for _, moved := range all {
		if moved.From != nil && moved.From.Path == file.Path && path.Dir(moved.Path) == path.Dir(file.Path) {
			after = codeLines(moved.New)
		}
	}
	// An action's version may move on.
	versionless := func(lines []string) []string {
		for i, line := range lines {
			if lines[i] = strings.TrimPrefix(line, "- "); strings.HasPrefix(lines[i], "uses: ") {
				lines[i], _, _ = strings.Cut(lines[i], "@")
			}
		}
		return lines
	}
	before, after := versionless(codeLines(file.Old)), versionless(after)
	if i := slices.IndexFunc(gained(after, before), runsPawl().MatchString); i >= 0 {
		return "a step that ran pawl is gone or changed: " + gained(after, before)[i]
	}
	for _, line := range gained(before, after) {
		if slices.Contains([]string{"continue-on-error: true", "allow_failure: true", "if: false", "if: ${{ false }}", "when: never", "when: manual", "set +e", "exit 0"}, line) ||
			strings.HasPrefix(line, "skip: ") || strings.HasPrefix(line, "only: ") {
			return "a pipeline that runs pawl gained `" + line + "`"
		}
	}
	return ""
}

// linter finds a golangci-lint configuration that asks for less.
func linter(f Facts) []event.Finding {
	var before, after []leaf
	var files []string
	remains := false
	for _, file := range f.Files {
		if (config.Globs{".golangci.{yml,yaml,toml,json}"}).Match(file.Path) {
			before, after = append(before, leaves(file.Path, file.Old)...), append(after, leaves(file.Path, file.New)...)
			files, remains = append(files, file.Path), remains || !file.Deleted()
		}
	}
	how := lintLoosened(before, after)
	if !remains {
		how = "the linter's configuration is gone"
	}
	if len(before) == 0 || how == "" { // a first one can only add
		return nil
	}
	found := finding("lint", files[0], 0, "put it back", how)
	found.Files = files
	return []event.Finding{found}
}

func lintLoosened(before, after []leaf) string {
	// golangci-lint has dropped these, or merged them into others.
	retired := strings.Fields(`deadcode execinquery exhaustivestruct exportloopref goerr113 golint gomnd gosimple ifshort interfacer
		maligned nosnakecase scopelint structcheck stylecheck tenv typecheck varcheck`)
	// Moving to version 2 moves keys, and spells out what version 1 left out or ran unasked.
	var usual []string
	if slices.Contains(gained(texts(before), texts(after)), "version=2") {
		usual = strings.Fields("lax comments common-false-positives legacy std-error-handling third_party$ builtin$ examples$ none errcheck govet ineffassign staticcheck unused")
	}
	holds := func(all []leaf, value string) bool {
		return slices.ContainsFunc(all, func(l leaf) bool { return l.value == value })
	}
	for _, field := range gained(texts(after), texts(before)) {
		key, value, _ := strings.Cut(field, "=")
		moved := usual != nil && (holds(after, value) || slices.Contains(usual, value) || key == "linters.enable-all")
		if (strings.HasPrefix(key, "linters.enable") || field == "linters.default=all") && !moved && !slices.Contains(retired, value) {
			return "the linter's configuration lost " + field
		}
	}
	for _, field := range gained(texts(before), texts(after)) {
		key, value, _ := strings.Cut(field, "=")
		moved := usual != nil && (holds(before, value) || slices.Contains(usual, value))
		narrows := strings.Contains(key, "disable") || strings.Contains(key, "exclu") || strings.Contains(key, "skip-") || key == "linters.default" && value != "all" || field == "run.tests=false"
		if narrows && !moved && !slices.Contains(retired, value) {
			return "the linter's configuration gained " + field
		}
	}
	return ""
}

// A leaf is one value of a JSON, YAML or TOML document. Its key has no indexes; its
// group is the same for all the leaves of one element of the outermost list.
type leaf struct{ key, value, group string }

func texts(all []leaf) []string {
	var fields []string
	for _, l := range all {
		fields = append(fields, l.key+"="+l.value)
	}
	return fields
}

// leaves returns none for a document that does not parse, so that all it had counts as lost.
func leaves(file string, data []byte) []leaf {
	text := []byte(strings.Join(slices.DeleteFunc(strings.Split(store.Lines(data), "\n"), func(line string) bool {
		return strings.HasPrefix(strings.TrimSpace(line), "//")
	}), "\n"))
	if strings.HasSuffix(file, ".toml") {
		var document map[string]any // a foreign document has no type of ours
		_ = toml.Unmarshal(text, &document)
		text, _ = yaml.Marshal(document)
	}
	var root yaml.Node
	if yaml.Unmarshal(text, &root) != nil {
		return nil
	}
	var all []leaf
	var walk func(n *yaml.Node, at leaf)
	walk = func(n *yaml.Node, at leaf) {
		if n.Kind == yaml.ScalarNode {
			all = append(all, leaf{strings.TrimPrefix(at.key, "."), n.Value, at.group})
		}
		for i, child := range n.Content {
			switch {
			case n.Kind == yaml.MappingNode && i%2 == 1:
				walk(child, leaf{key: at.key + "." + n.Content[i-1].Value, group: at.group})
			case n.Kind == yaml.SequenceNode && at.group == "":
				walk(child, leaf{key: at.key, group: event.At(at.key, i+1)})
			case n.Kind != yaml.MappingNode:
				walk(child, at)
			}
		}
	}
	walk(&root, leaf{})
	return all
}
