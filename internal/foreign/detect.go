package foreign

import (
	"encoding/json"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/store"
)

// A survey is one look at a project, for `pawl init`.
type survey struct {
	tree  store.Tree
	files []string
	*config.Config
	notes []string
}

// Detect fills in the language, paths and commands that a project's files imply, where cfg
// has none. The notes say what it could not work out.
func Detect(tree store.Tree, files []string, cfg *config.Config) (notes []string, err error) {
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), installed) })
	s := &survey{tree: tree, files: files, Config: cfg}
	imported, err := s.importSpecAgents()
	if err != nil {
		return nil, err
	}
	found := s.languages()
	switch isGo := s.has("go.mod", "go.work"); {
	case imported:
	case isGo && len(found) > 0:
		s.note("this is taken for a Go project; for its " + found[0] + " code, run `pawl init` in a folder that holds only that")
	case len(found) > 0:
		if cfg.Language = found[0]; len(found) > 1 && !slices.Contains(NewSides(*cfg).kin, Named(found[1]).Extensions[0]) {
			s.note("this is taken for a " + found[0] + " project; for its " + found[1] + " code, run `pawl init` in a folder that holds only that")
		}
	case !isGo && !s.has("**/*.go"):
		s.note("no language was recognised here, so pawl.toml says go; run `pawl init` in each project's own folder, or set language, [paths] and [commands]")
	}
	if Is(*cfg) {
		s.fill(Named(cfg.Language))
	}
	return s.notes, nil
}

// Marks reports whether a folder holds a file that stands at the root of a project in one of the languages.
func Marks(dir string) bool {
	entries, _ := os.ReadDir(dir) // then it holds none
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		return e.Name() == specAgents || e.Name() != "conftest.py" && slices.ContainsFunc(Languages(), func(l Language) bool { return l.Markers.Match(e.Name()) })
	})
}

// languages returns those that the project uses, the one with most files first.
func (s *survey) languages() []string {
	var found []string
	counts := map[string]int{}
	for _, l := range Languages() {
		if !s.has(l.Markers...) {
			continue
		}
		found = append(found, l.Name)
		for _, file := range s.files {
			if slices.Contains(l.Extensions, path.Ext(file)) {
				counts[l.Name]++
			}
		}
	}
	if slices.Contains(found, "typescript") { // which is a project's language as soon as it is there
		counts["typescript"] += counts["javascript"]
	}
	slices.SortStableFunc(found, func(a, b string) int { return counts[b] - counts[a] })
	if len(found) > 0 && counts[found[0]] == 0 && !s.has("build.sbt") && slices.Contains(found, "java") {
		return []string{"java"}
	}
	return found
}

// fill adds a language's paths and commands to those that were imported.
func (s *survey) fill(l Language) {
	imported := *s.Config
	if s.Commands, s.Paths = (config.Commands{}), l.Paths; l.detect != nil {
		l.detect(s)
	}
	if len(s.Paths.Src) == 0 {
		s.Paths.Src = s.sourceFolders()
	}
	keep := func(was config.Globs, is *config.Globs) {
		if len(was) > 0 {
			*is = was
		}
	}
	keep(imported.Paths.UnitTests, &s.Paths.UnitTests)
	keep(imported.Paths.AcceptanceTests, &s.Paths.AcceptanceTests)
	keep(imported.Paths.Src, &s.Paths.Src)
	s.Paths.Specs, s.Paths.Features, s.Paths.Agentlog = imported.Paths.Specs, imported.Paths.Features, imported.Paths.Agentlog
	s.adopt("build", imported.Commands.Build, &s.Commands.Build)
	s.adopt("test_unit", imported.Commands.TestUnit, &s.Commands.TestUnit)
	s.adopt("test_acceptance", imported.Commands.TestAcceptance, &s.Commands.TestAcceptance)
	for _, gap := range []struct{ command, what string }{
		{s.Commands.TestUnit + s.Commands.TestAcceptance, "no test runner was found: set commands.test_unit to a command that writes JUnit XML to {report}"},
		{s.Commands.TestAcceptance, "no runner of features was found, so write contracts as OpenSpec changes (pawl init --openspec), whose scenarios plain tests claim"},
		{s.Commands.Build, "no compiler or type checker was found, so the build check is skipped until commands.build is set"},
		{s.Commands.Coverage, "no coverage tool was found, so that check is skipped until commands.coverage writes LCOV, Cobertura or JaCoCo to {report}"},
		{s.Commands.Mutation, "no mutation tool was found, so that check is skipped until commands.mutation writes a Stryker report to {report}"},
	} {
		if gap.command == "" {
			s.note(gap.what)
		}
	}
}

// sourceFolders returns the top folders that hold source, or nothing if some lies at the root.
func (s *survey) sourceFolders() config.Globs {
	sides, folders := NewSides(*s.Config), map[string]bool{}
	for _, file := range s.files {
		top, _, nested := strings.Cut(file, "/")
		if sides.IsSource(file) && !slices.Contains([]string{"docs", "doc", "scripts", "examples", "benchmarks", "bench", "dist", "setup.py"}, top) {
			if folders[top+"/**"] = true; !nested && !s.has("src/**") || strings.ContainsAny(top, `*?[]{}\`) {
				return nil
			}
			delete(folders, file+"/**")
		}
	}
	return slices.Sorted(maps.Keys(folders))
}

func (s *survey) note(text string) { s.notes = append(s.notes, text) }

func (s *survey) has(globs ...string) bool {
	return slices.ContainsFunc(s.files, config.Globs(globs).Match)
}

// text returns what the matching files say, one after another.
func (s *survey) text(globs ...string) string {
	var all strings.Builder
	for _, file := range s.files {
		if config.Globs(globs).Match(file) {
			data, _ := s.tree.Read(file) // what cannot be read shows nothing
			all.WriteString(store.Lines(data) + "\n")
		}
	}
	return all.String()
}

func when[T any](condition bool, value T) (otherwise T) {
	if condition {
		return value
	}
	return otherwise
}

func detectScript(s *survey) {
	var manifest struct{ Dependencies, DevDependencies, Scripts map[string]string }
	if text := s.text("package.json"); text != "" && json.Unmarshal([]byte(text), &manifest) != nil {
		s.note("package.json is not valid JSON, so its tools are unknown")
	}
	uses := func(name string) bool {
		return manifest.Dependencies[name]+manifest.DevDependencies[name] != "" || len(binFolders(s.tree.Root, "node_modules/"+name)) > 0 && strings.Contains(manifest.Scripts["test"], name)
	}
	// Plug'n'Play has no node_modules/.bin for pawl to put on the path.
	run, c := when(s.has(".pnp.cjs") || s.has(".yarnrc.yml") && !strings.Contains(s.text(".yarnrc.yml"), "node-modules"), "yarn "), &s.Commands
	switch {
	case uses("vitest"):
		c.TestUnit = run + "vitest run " + toolNamed("vitest").report
		c.Coverage = when(uses("@vitest/coverage-v8") || uses("@vitest/coverage-istanbul"), run+"vitest run --coverage.enabled --coverage.reportOnFailure "+
			when(!uses("@vitest/coverage-v8"), "--coverage.provider=istanbul ")+"--coverage.reporter=lcovonly --coverage.reportsDirectory={report}")
	case uses("jest"):
		c.TestUnit = run + "jest " + toolNamed("jest").report
		c.Coverage = run + "jest --ci --coverage --coverageReporters=lcovonly --coverageDirectory={report}"
	case strings.Contains(manifest.Scripts["test"], "node --test"):
		c.TestUnit = "node --test " + toolNamed("node").report
	}
	if !uses("@cucumber/cucumber") {
		s.Paths.AcceptanceTests = nil
	} else if c.TestAcceptance = run + "cucumber-js " + toolNamed("cucumber-js").report; uses("c8") {
		c.Coverage = when(c.Coverage != "", c.Coverage+"/unit; ") + run + "c8 --reporter=lcovonly --reports-dir={report}/features --temp-directory={report}.tmp cucumber-js"
	} else if c.Coverage != "" {
		s.note("coverage counts only what the unit tests run; to count the features too, wrap cucumber-js in c8 within commands.coverage")
	}
	if tsconfig := s.text("tsconfig.json"); strings.Contains(tsconfig, `"references"`) {
		c.Build = run + "tsc --build --pretty false"
	} else if tsconfig != "" {
		c.Build = run + "tsc --noEmit --pretty false"
	}
	c.Lint = when(uses("eslint"), run+"eslint .")
	c.Mutation = when(uses("@stryker-mutator/core"), run+"stryker run --reporters json --mutate {changed} && mv reports/mutation/mutation.json {report}")
}

func detectPython(s *survey) {
	settings := strings.ToLower(s.text("pyproject.toml", "setup.{py,cfg}", "*requirements*.{txt,in}", "requirements/*", "tox.ini", "Pipfile", "environment.y*ml"))
	uses := func(name string) bool { return strings.Contains(settings, name) }
	run := when(s.has("poetry.lock"), "poetry run ") + when(s.has("uv.lock") && !s.has("poetry.lock"), "uv run --frozen ")
	python, c := run+"python"+when(runtime.GOOS != "windows", "3"), &s.Commands
	if ignored := s.text(".gitignore"); !strings.Contains(ignored, "__pycache__") && !strings.Contains(ignored, "*.py") {
		python += " -B" // or each run would add files to the change
	}
	if uses("pytest") || s.has("**/{test_*,*_test,conftest}.py", "pytest.ini") {
		c.TestUnit = python + " -m pytest " + toolNamed("pytest").report
		c.Coverage = when(uses("pytest-cov"), python+" -m pytest --cov=. --cov-report=xml:{report}")
	}
	if !uses("behave") && !s.has("features/steps/*.py") {
		s.Paths.AcceptanceTests = nil
	} else if c.TestAcceptance = python + " -m behave " + toolNamed("behave").report; c.Coverage != "" {
		c.Coverage = python + " -m coverage run --source=. -m behave; " + python + " -m pytest --cov=. --cov-append --cov-report=xml:{report}"
	}
	if uses("[tool.mypy") || uses("[mypy") || s.has("{,.}mypy.ini") {
		c.Build = python + " -m mypy ."
	} else if uses("[tool.pyright") || s.has("pyrightconfig.json") {
		c.Build = run + "pyright"
	}
	c.Lint = when(uses("[tool.ruff") || s.has("{,.}ruff.toml"), run+"ruff check --no-fix --output-format=concise")
}

func detectRust(s *survey) {
	s.Commands.Build = "cargo check --workspace --all-targets --message-format=short"
	s.Commands.TestUnit = "cargo test --workspace --no-fail-fast {select} > {report} 2>&1"
	s.Commands.Lint = when(s.has("{,.}clippy.toml") || strings.Contains(s.text("Cargo.toml"), "lints.clippy"), "cargo clippy --workspace --all-targets --message-format=short -- -D warnings")
	if strings.Contains(s.text(".config/nextest.toml"), "[profile.default.junit]") {
		s.Commands.TestUnit, s.Paths.Reports = "cargo nextest run --workspace --no-fail-fast", config.Globs{"target/nextest/default/*.xml"}
	}
}

func detectJVM(s *survey) {
	c := &s.Commands
	switch {
	case s.has("build.sbt"):
		c.Build, c.TestUnit, s.Paths.Reports = "sbt -batch Test/compile", "sbt -batch test", config.Globs{"**/target/test-reports/*.xml"}
		if strings.Contains(s.text("project/*.sbt"), "scoverage") {
			c.Coverage, s.Paths.Reports = "sbt -batch coverage test coverageReport", append(s.Paths.Reports, "**/target/**/coverage-report/cobertura.xml")
		}
	case s.has("pom.xml"):
		mvn := when(s.has("mvnw"), "./") + "mvn" + when(s.has("mvnw"), "w") + " -B -q"
		c.Build, c.TestUnit, s.Paths.Reports = mvn+" test-compile", mvn+" --fail-at-end test", config.Globs{"**/target/surefire-reports/TEST-*.xml"}
		if strings.Contains(s.text("**/pom.xml"), "jacoco-maven-plugin") {
			c.Coverage, s.Paths.Reports = mvn+" test jacoco:report -Djacoco.append=false", append(s.Paths.Reports, "**/target/site/jacoco/jacoco.xml")
		}
	default:
		// A task that is up to date, or comes from the cache, writes no fresh report.
		gradle := when(s.has("gradlew"), "./") + "gradle" + when(s.has("gradlew"), "w") + " --no-build-cache --continue"
		c.Build, c.TestUnit, s.Paths.Reports = gradle+" testClasses", gradle+" cleanTest test", config.Globs{"**/build/test-results/test/*.xml"}
		if strings.Contains(s.text("**/build.gradle{,.kts}"), "jacoco") {
			c.Coverage, s.Paths.Reports = gradle+" cleanJacocoTestReport test jacocoTestReport", append(s.Paths.Reports, "**/build/reports/jacoco/test/*.xml")
			s.note("the coverage check needs JaCoCo's XML report: set reports.xml.required for jacocoTestReport")
		}
	}
}

func detectElixir(s *survey) {
	mix, c := s.text("mix.exs"), &s.Commands
	c.Build, c.Lint = "mix compile", when(strings.Contains(mix, ":credo"), "mix credo --format=flycheck")
	c.TestUnit, s.Paths.Reports = "mix test --formatter JUnitFormatter --formatter ExUnit.CLIFormatter", config.Globs{"_build/test/lib/*/*junit-report.xml"}
	if !strings.Contains(mix, ":junit_formatter") {
		s.note("ExUnit writes no report by itself: add :junit_formatter to the deps in mix.exs")
	}
	if strings.Contains(mix, ":excoveralls") {
		c.Coverage = "MIX_ENV=test mix coveralls.lcov --output-dir {report}"
	}
}
