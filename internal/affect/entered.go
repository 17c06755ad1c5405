package affect

import (
	"context"
	"fmt"
	"go/ast"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/internal/store"
)

// A visit is a passing run of a package's tests, and the functions of the edited packages that it
// entered. While all but the bodies of the others stays as it was, the same run would pass again.
// It is kept for a whole process, as one test may use what another has had worked out.
type visit struct {
	Key  string
	Only []string
	// Entered holds a digest of each function.
	Entered []string
}

const visitVersion = "1"

// A Memory holds the visits that earlier runs made to the packages that a change edits.
type Memory struct {
	w *gotest.Workspace
	// Watched are those packages' import paths. A run must count their statements to teach anything.
	Watched []string
	files   map[string]*watched // by absolute path
	present map[string]bool     // the digests of their functions
	keys    map[*gotest.Package]string
}

// A watched file is divided into its functions' bodies and its frame.
type watched struct {
	src, frame string
	functions  []function
}

type function struct {
	digest      string
	first, last int // lines
}

// Recall prepares for running the packages. setting is whatever else their results depend on.
func Recall(ctx context.Context, w *gotest.Workspace, c *change.Change, packages []*gotest.Package, setting string) (*Memory, error) {
	m := &Memory{w: w, files: map[string]*watched{}, present: map[string]bool{}, keys: map[*gotest.Package]string{}}
	data := []string{visitVersion, setting}
	for _, f := range c.Files {
		p := w.PackageIn(path.Dir(f.Path))
		if p == nil || !strings.HasSuffix(f.Path, ".go") {
			data = append(data, f.Path, store.Digest(f.New))
		} else if !strings.HasSuffix(f.Path, "_test.go") && !slices.Contains(m.Watched, p.ImportPath) {
			m.watch(p)
		}
	}
	if c.Base.Commit != "" {
		tree, err := c.Repo.Git(ctx, "ls-tree", "-r", "-z", c.Base.Commit)
		if err != nil {
			return nil, err
		}
		for entry := range strings.SplitSeq(tree, "\x00") {
			if !strings.HasSuffix(entry, ".go") || strings.Contains(entry, "testdata/") {
				data = append(data, entry)
			}
		}
	}
	key, rest := w.Keys(nil, func(path string) string {
		if f := m.files[path]; f != nil {
			return f.frame
		}
		src, _ := os.ReadFile(path) // the build reports a file that cannot be read
		return store.Digest(src)
	}), store.Digest(append(data, m.Watched...)...)
	for _, p := range packages {
		if !looksAround(p) && !p.StartsPrograms() && !w.MayRead(p, slices.Collect(maps.Keys(m.files)), false) {
			m.keys[p] = store.Digest(key(p), rest)
		}
	}
	return m, nil
}

func (m *Memory) watch(p *gotest.Package) {
	m.Watched = append(m.Watched, p.ImportPath)
	for _, path := range p.SourceFiles() {
		src, _ := os.ReadFile(path) // the build reports a file that cannot be read
		if strings.Contains(string(src), "//line ") || strings.Contains(string(src), "/*line ") {
			continue // its counts would be under other names
		}
		m.files[path] = divide(path, src)
		for _, fn := range m.files[path].functions {
			m.present[fn.digest] = true
		}
	}
}

func divide(path string, src []byte) *watched {
	file, f := source.Parse(path, src), &watched{src: string(src)}
	var frame []string
	done := 0
	for _, top := range file.Syntax.Decls {
		fn, ok := top.(*ast.FuncDecl)
		if !ok || fn.Body == nil || !fn.Body.Rbrace.IsValid() {
			continue
		}
		digest := store.Digest(path, fmt.Sprint(len(f.functions)), source.Join(file.TokensOf(fn)))[:24]
		f.functions = append(f.functions, function{digest, file.Line(fn.Pos()), file.Line(fn.End())})
		frame = append(frame, source.Canonical(src[done:file.Fset.Position(fn.Body.Lbrace).Offset]))
		done = file.Fset.Position(fn.Body.Rbrace).Offset
	}
	f.frame = store.Digest(append(frame, source.Canonical(src[done:]))...)
	return f
}

func entry(p *gotest.Package) string { return "visits/" + store.Digest(p.Dir)[:16] }

// Spares reports whether the job is known to pass still. It is false for a watched package, which has to compile.
func (m *Memory) Spares(job gotest.Job) bool {
	v, ok := store.Load[visit](m.w.Project.Cache, entry(job.Package))
	covers := len(v.Only) == 0 || len(job.Select.Only) > 0 && !slices.ContainsFunc(job.Select.Only, func(test string) bool { return !slices.Contains(v.Only, test) })
	return ok && v.Key == m.keys[job.Package] && covers && !slices.Contains(m.Watched, job.Package.ImportPath) &&
		!slices.ContainsFunc(v.Entered, func(digest string) bool { return !m.present[digest] })
}

// Learn keeps what the jobs, which have passed, left in a run's CoverDir. A failure to do so costs only time, later.
func (m *Memory) Learn(coverDir string, passed []gotest.Job) {
	coverage, err := m.w.ReadCoverage(coverDir)
	entered := map[*gotest.Package][]string{}
	for path, f := range m.files {
		if src, _ := os.ReadFile(path); string(src) != f.src || err != nil {
			return // saved during the run
		}
		for _, b := range coverage[m.w.Project.Rel(path)] {
			for _, fn := range f.functions {
				if fn.first <= b.StartLine && b.StartLine <= fn.last {
					for _, p := range b.Reached {
						entered[p] = append(entered[p], fn.digest)
					}
				}
			}
		}
	}
	for _, job := range passed {
		p, only := job.Package, job.Select.Only
		job.Select.Only = nil
		if _, err := os.Stat(gotest.CoverProfile(coverDir, p)); err == nil && job.Select.All() && m.keys[p] != "" {
			_ = store.Save(m.w.Project.Cache, entry(p), visit{m.keys[p], only, slices.Compact(slices.Sorted(slices.Values(entered[p])))})
		}
	}
}
