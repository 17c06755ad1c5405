// Package control names the environment variables that steer a run of stories,
// for the runner that reads them and the pawl command that sets them.
package control

import (
	"os"
	"slices"
	"strconv"
	"strings"
)

// The variables. A list is separated by commas, or by newlines if it has any.
const (
	EnvPaths       = "PAWL_PATHS"
	EnvTags        = "PAWL_TAGS"
	EnvFormat      = "PAWL_FORMAT"
	EnvDryRun      = "PAWL_DRY_RUN"
	EnvUnfinished  = "PAWL_UNFINISHED"
	EnvAllOutcomes = "PAWL_ALL_OUTCOMES"
)

// Options say which scenarios run, and how. A path is a folder, a file or
// "file:line"; it is absolute, or relative to the package or a folder above it.
type Options struct {
	// Paths keeps only the scenarios under them. A file or line, but not a
	// folder, also selects its @draft and @wip scenarios.
	Paths []string
	// Tags keeps only the scenarios that match the expression. One that asks for
	// @draft or @wip selects those too.
	Tags string
	// Unfinished adds the @draft and @wip scenarios under these paths to the usual ones.
	Unfinished []string
	// Formats are reports, each "name" or "name:file". For a file that ends in a
	// slash, each suite writes a file of its own in that folder.
	Formats []string
	// DryRun matches steps with definitions and runs neither them nor any hook.
	DryRun bool
	// AllOutcomes goes on after an outcome step fails, so that each one gets a
	// result of its own. The scenario keeps its first failure, and is not retried.
	AllOutcomes bool
}

// Sets reports whether an entry of the environment, "NAME=value", is one of the variables.
func Sets(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return slices.Contains([]string{EnvPaths, EnvTags, EnvFormat, EnvDryRun, EnvUnfinished, EnvAllOutcomes}, name)
}

// Read takes the options from the environment.
func Read() Options {
	on := func(name string) bool {
		value, err := strconv.ParseBool(os.Getenv(name))
		return value || err != nil && os.Getenv(name) != ""
	}
	return Options{
		Paths: list(EnvPaths), Tags: os.Getenv(EnvTags), Unfinished: list(EnvUnfinished), Formats: list(EnvFormat),
		DryRun: on(EnvDryRun), AllOutcomes: on(EnvAllOutcomes),
	}
}

func list(name string) (items []string) {
	value, separator := os.Getenv(name), ","
	if strings.Contains(value, "\n") {
		separator = "\n"
	}
	for _, item := range strings.Split(value, separator) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// Environ writes the options that are set as "NAME=value".
func (o Options) Environ() (env []string) {
	add := func(name, value string, set bool) {
		if set {
			env = append(env, name+"="+value)
		}
	}
	add(EnvPaths, strings.Join(o.Paths, "\n")+"\n", len(o.Paths) > 0)
	add(EnvTags, o.Tags, o.Tags != "")
	add(EnvUnfinished, strings.Join(o.Unfinished, "\n")+"\n", len(o.Unfinished) > 0)
	add(EnvFormat, strings.Join(o.Formats, "\n")+"\n", len(o.Formats) > 0)
	add(EnvDryRun, "1", o.DryRun)
	add(EnvAllOutcomes, "1", o.AllOutcomes)
	return env
}

// NoneSelected is why a suite is skipped when pawl asks for scenarios that it does not have.
const NoneSelected = "no scenario of this suite is selected"
