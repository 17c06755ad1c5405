package pair

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/pawlspec/pawl/internal/pair/gate"
)

// An artifact is a kind of thing that one step makes.
type artifact string

const (
	aFeature  artifact = "feature"
	someSteps artifact = "steps"
	anExample artifact = "example"
	someCode  artifact = "code"
)

func (a artifact) kind() gate.Kind {
	return map[artifact]gate.Kind{aFeature: gate.Feature, someSteps: gate.Test, anExample: gate.Test, someCode: gate.Source}[a]
}

// An aim is what an instruction asks for.
type aim struct {
	artifact
	// target is the file to write, if the instruction names one, and subjects are the others that it names.
	target   string
	subjects []string
	// rest are its words apart from those that said the above.
	rest []string
	// skeleton is set when it asks for a spec, and not for an example in one.
	skeleton bool
}

func artifactOf(word string) artifact {
	switch strings.ToLower(word) {
	case "feature", "story", "scenario":
		return aFeature
	case "step", "steps", "definitions":
		return someSteps
	case "example", "spec", "test", "tests", "examples", "specs", "skeleton":
		return anExample
	case "code", "implement", "implementation", "fix", "stub", "stubs":
		return someCode
	}
	return ""
}

// aimAt reads an instruction. A path in it wins, then its words, then the suite's state.
func aimAt(instruction string, view *gate.View, byState artifact) aim {
	var a aim
	words := strings.Fields(instruction)
	for i, word := range words {
		words[i] = strings.TrimRight(strings.Trim(word, "\"'`()"), ",.:;!?\"'`)")
	}
	// "make the basket test pass" is about a test, and asks for code.
	if len(words) > 1 && strings.EqualFold(words[0], "make") && slices.Contains([]string{"pass", "green", "compile"}, words[len(words)-1]) {
		a.artifact = someCode
	}
	for _, word := range words {
		if a.artifact == "" {
			a.artifact, a.skeleton = artifactOf(word), strings.EqualFold(word, "spec") || strings.EqualFold(word, "skeleton")
		}
	}
	said, before := a.artifact, ""
	for _, word := range words {
		file, kind := named(word, view)
		placed := slices.Contains([]string{"in", "into", "to", "at", "as"}, before)
		before = strings.ToLower(word)
		switch {
		case file == "" && artifactOf(word) == "" && !slices.Contains(strings.Fields("a an the for of from in some new missing undefined write create add generate"), before):
			a.rest = append(a.rest, word)
		case file == "":
		case a.target == "" && (!view.Has(file) || kind != gate.Other && (said == "" || said.kind() == kind || placed)):
			if a.target = file; said.kind() != kind {
				a.artifact = map[gate.Kind]artifact{gate.Feature: aFeature, gate.Test: anExample, gate.Source: someCode}[kind]
			}
		default:
			a.subjects = append(a.subjects, file)
		}
	}
	if a.artifact == "" {
		a.artifact = byState
	}
	return a
}

// named returns the file that a word names, which need not exist, and its kind.
func named(word string, view *gate.View) (string, gate.Kind) {
	word = fileOf(word)
	extension := path.Ext(word)
	if len(extension) < 2 || strings.ContainsFunc(extension, unicode.IsUpper) { // basket.Basket is a type
		return "", gate.Other
	}
	if abs, info, exists := view.Project.Find(word); exists && !info.IsDir() {
		file := view.Project.Rel(abs)
		if kind := view.Kind(file); kind != gate.Other || view.Has(file) {
			return file, kind
		}
	}
	if same := view.Files(func(file string) bool { return path.Base(file) == word }); len(same) == 1 {
		return same[0], view.Kind(same[0])
	}
	file := view.Project.Rel(view.Project.Typed(word))
	if kind := view.Kind(file); kind != gate.Other || extension == ".go" || extension == ".feature" {
		return file, kind
	}
	return "", gate.Other
}
