package foreign

import (
	"encoding/json"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/store"
)

// A tool is a test runner whose command line pawl knows.
type tool struct {
	name string
	// words are what a command that runs it holds.
	words []string
	// report holds the arguments that make it write to {report}, if there are any.
	report  string
	gherkin bool
	// only returns arguments that run at least the targets, and as little else as it can.
	only func(targets []Target) []string
	// finished are arguments that leave out @draft and @wip scenarios.
	finished []string
	// env keeps it from writing a missing snapshot, which would change the tree and pass.
	env []string
}

// tools is the table of runners.
func tools() []tool {
	return []tool{
		{name: "vitest", words: []string{"vitest"}, report: "--reporter=junit --outputFile.junit={report}", only: byPattern, env: []string{"CI=true", "UPDATE_SNAPSHOT="}},
		{name: "jest", words: []string{"jest"}, report: "--ci --json --testLocationInResults --outputFile={report}", only: func(targets []Target) []string {
			return append([]string{"--runTestsByPath"}, byPattern(targets)...)
		}},
		{name: "cucumber-js", words: []string{"cucumber-js"}, report: `--format '"message":"{report}"'`, gherkin: true, only: byLine,
			finished: []string{"--tags", "not @draft and not @wip"}},
		{name: "node", words: []string{"node --test"}, report: "--test-reporter=junit --test-reporter-destination={report}"},
		{name: "behave", words: []string{"behave"}, report: "--format json --outfile {report} --format progress2", gherkin: true, only: byLine,
			finished: []string{"--tags=-@draft", "--tags=-@wip"}},
		{name: "pytest", words: []string{"pytest"}, report: "--continue-on-collection-errors --junitxml={report}", only: byNodeID},
		{name: "cargo", words: []string{"cargo test", "cargo nextest"}, only: byPath, env: []string{"INSTA_UPDATE=no"}},
		{name: "maven", words: []string{"mvn", "mvnw"}, only: func(targets []Target) []string {
			if names := byMethod(targets, "#"); names != nil {
				return []string{"-Dtest=" + strings.Join(names, ","), "-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false"}
			}
			return nil
		}},
		{name: "gradle", words: []string{"gradle", "gradlew"}, only: func(targets []Target) (args []string) {
			for _, name := range byMethod(targets, ".") {
				if !strings.HasPrefix(targets[0].File, "src/") { // a filter fails each subproject in which it finds nothing
					return nil
				}
				args = append(args, "--tests", name)
			}
			return args
		}},
		{name: "sbt", words: []string{"sbt"}},
		{name: "mix", words: []string{"mix test"}, only: func(targets []Target) (args []string) {
			for _, t := range targets {
				args = append(args, event.At(argument(t.File), when(len(targets) == 1, t.declared))) // before 1.15, one file only may have a line
			}
			return args
		}},
	}
}

func toolNamed(name string) tool {
	return tools()[slices.IndexFunc(tools(), func(t tool) bool { return t.name == name })]
}

// recognise returns the tool that a command runs, itself or through a script of package.json.
func recognise(tree store.Tree, command string) tool {
	text := " "
	for _, line := range slices.Concat([]string{command}, Scripts(command, func() []byte { data, _ := tree.Read("package.json"); return data })) {
		for _, word := range strings.Fields(line) {
			text += strings.TrimSuffix(path.Base(word), ".js") + " "
		}
	}
	for _, t := range tools() {
		if slices.ContainsFunc(t.words, func(word string) bool { return strings.Contains(text, " "+word+" ") }) {
			return t
		}
	}
	return tool{}
}

// Scripts returns the scripts of a package.json that a command runs.
func Scripts(command string, manifest func() []byte) (lines []string) {
	var parsed struct{ Scripts map[string]string }
	words := strings.Fields(command)
	for i, word := range words {
		if !slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, word) {
			continue
		}
		_ = json.Unmarshal([]byte(store.Text(manifest())), &parsed) // the command will say what is wrong with it
		name := slices.IndexFunc(words[i+1:], func(w string) bool { return w != "run" && !strings.HasPrefix(w, "-") })
		if name >= 0 && parsed.Scripts[words[i+1+name]] != "" {
			lines = append(lines, parsed.Scripts[words[i+1+name]])
		}
	}
	return lines
}

// simple reports whether arguments can be added at a command's end.
func simple(command string) bool { return !strings.ContainsAny(command, ";|&<>#\n") }

func extend(command, args string) string {
	if strings.HasPrefix(command, "npm ") && !slices.Contains(strings.Fields(command), "--") {
		command += " --"
	}
	return command + " " + args
}

// expand puts a value in place of a placeholder, so that the shell reads it as text within whatever quotes are open.
func expand(command, placeholder, value string) string {
	var line strings.Builder
	for open := byte(0); command != ""; {
		if rest, ok := strings.CutPrefix(command, placeholder); ok {
			line.WriteString(quoteWithin(open, value))
			command = rest
			continue
		}
		n := 1
		switch c := command[0]; {
		case c == '\\' && open != '\'' && runtime.GOOS != "windows":
			n = min(2, len(command))
		case c == open:
			open = 0
		case open == 0 && (c == '"' || c == '\''):
			open = c
		}
		line.WriteString(command[:n])
		command = command[n:]
	}
	return line.String()
}

func quoteWithin(open byte, value string) string {
	switch {
	case runtime.GOOS == "windows" && open == 0:
		return `"` + strings.ReplaceAll(value, `"`, `""`) + `"`
	case runtime.GOOS == "windows":
		return value
	case open == 0:
		return event.Quote(value)
	}
	return string(open) + event.Quote(value) + string(open)
}

// argument writes a file so that no runner takes it for an option.
func argument(file string) string { return when(strings.HasPrefix(file, "-"), "./") + file }

func byPattern(targets []Target) []string {
	var args, patterns []string
	for _, t := range targets {
		if args = append(args, argument(t.File)); len(t.titles) > 0 {
			// Vitest's report cannot tell " > " within a title from that between two.
			patterns = append(patterns, strings.ReplaceAll(regexp.QuoteMeta(strings.Join(t.titles, event.Separator)), event.Separator, "(?: >)? "))
		}
	}
	if len(patterns) == len(targets) {
		args = append(args, "--testNamePattern=^ ?(?:"+strings.Join(patterns, "|")+")$")
	}
	return args
}

func byLine(targets []Target) (args []string) {
	for _, t := range targets {
		args = append(args, event.At(argument(t.File), t.declared))
	}
	return args
}

func byNodeID(targets []Target) (args []string) {
	for _, t := range targets {
		args = append(args, strings.Join(append([]string{argument(t.File)}, t.titles...), "::"))
	}
	return args
}

func byPath(targets []Target) []string {
	args := []string{"--", "--exact"}
	for _, t := range targets {
		if len(t.titles) < 2 || strings.Contains(t.titles[1], " ") { // a whole file, or a doc test
			return nil
		}
		args = append(args, strings.Join(t.titles[1:], "::"))
	}
	return args
}

// byMethod names each target's class, and its method where that has a plain name.
func byMethod(targets []Target, separator string) (names []string) {
	for _, t := range targets {
		switch ext := path.Ext(t.File); {
		case len(t.titles) == 2 && !strings.ContainsAny(t.titles[0], " ,") && strings.Contains(t.titles[0], ".") || len(t.titles) == 2 && t.titles[0]+ext == path.Base(t.File):
			method := bareName(t.titles[1])
			names = append(names, t.titles[0]+when(method != "" && !strings.ContainsAny(method, " ,.+!*#") && t.declared > 0, separator+method))
		case ext == ".java" || ext == ".kt":
			names = append(names, strings.TrimSuffix(path.Base(t.File), ext))
		default:
			return nil
		}
	}
	return names
}
