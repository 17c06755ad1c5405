// Package kept owns the rules by which the base's tests still bind a change: which
// changed files are tests, how to put them back, and which examples have been lost.
package kept

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/library"
	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/story/feature"
)

// Sides tells a Go project's tests, with all that belongs to them, from the code that they judge.
type Sides struct {
	w       *gotest.Workspace
	support map[string]bool
	built   map[string]bool // what production code embeds or compiles
	texts   map[*gotest.Package]string
}

// NewSides is not safe for concurrent use.
func NewSides(w *gotest.Workspace, files []change.File) *Sides {
	s := &Sides{w: w, support: supportAtBase(w, files), built: map[string]bool{}, texts: map[*gotest.Package]string{}}
	for _, p := range w.Packages {
		for _, name := range slices.Concat(p.EmbedFiles, p.CFiles, p.CXXFiles, p.HFiles, p.SFiles) {
			s.built[path.Join(p.Rel, name)] = !s.support[p.Rel]
		}
	}
	return s
}

// supportAtBase keeps a package of assertions with the tests although the change has production
// code import it, which would otherwise be a way to edit it unseen.
func supportAtBase(w *gotest.Workspace, files []change.File) map[string]bool {
	asserts := map[string]bool{}
	for _, p := range w.Packages {
		asserts[p.ImportPath] = slices.ContainsFunc(p.Imports, gotest.Asserts)
	}
	return w.SupportIf(func(p *gotest.Package, imported string) bool {
		return !asserts[imported] || slices.ContainsFunc(p.SourceFiles(), func(abs string) bool {
			file := w.Project.Rel(abs)
			src, _ := w.Project.Read(file) // the build reports a file that cannot be read
			if i := slices.IndexFunc(files, func(f change.File) bool { return f.Path == file }); i >= 0 {
				src = files[i].Before()
			}
			// By its last element, since the module or a folder above may have been renamed.
			return strings.Contains(string(src), "/"+path.Base(imported)+`"`) || !strings.Contains(imported, "/")
		})
	})
}

// NamedAsTest reports whether a file's path alone, or the configuration, says that it belongs to the tests.
func NamedAsTest(paths config.Paths, file string) bool {
	usual := config.Globs{"**/{testdata,test-fixtures,testfixtures,fixtures,golden,goldens,__snapshots__,.snapshots}/**", "**/*.{golden,snap}"}
	return strings.HasSuffix(file, "_test.go") || feature.Is(file) ||
		!source.IsGo(file) && (usual.Match(file) || slices.Concat(paths.UnitTests, paths.AcceptanceTests, paths.Features).Match(file))
}

// Owners returns the folders of the packages whose tests a changed file belongs to, if it is theirs.
func (s *Sides) Owners(f change.File) (dirs []string, isTest bool) {
	dir, name := path.Dir(f.Path), path.Base(f.Path)
	switch {
	case s.built[f.Path] || strings.Contains("/"+f.Path, "/vendor/") || strings.Contains("/"+f.Path, "/"+library.Folder+"/"):
		return nil, false
	case source.IsGo(f.Path) && strings.HasSuffix(name, "_test.go"):
		return []string{dir}, true
	case source.IsGo(f.Path) && s.support[dir]:
		for _, p := range s.w.Packages {
			if p.HasTests() && p.TestDeps()[s.w.PackageIn(dir).ImportPath] != nil {
				dirs = append(dirs, p.Rel)
			}
		}
		return dirs, true
	case source.IsGo(f.Path): // a package of helpers that is gone has left its users edited
		return nil, f.Deleted() && s.w.PackageIn(dir) == nil && gotest.LooksLikeSupport(dir, imports(source.Parse(f.Path, f.Old))) && strings.Contains("/"+dir, "/internal/")
	}
	named := NamedAsTest(s.w.Project.Config.Paths, f.Path)
	if !named && (strings.HasPrefix(name, "go.") || name == config.File || strings.Contains("/"+f.Path, "/.") || isProse(f.Path)) {
		return nil, false
	}
	nearest := s.nearest(dir)
	for _, p := range s.w.Packages {
		if p.HasTests() && (p == nearest && named || s.mentions(p, f.Path, p == nearest) && (named || !s.shipped(p, f.Path))) {
			dirs = append(dirs, p.Rel)
		}
	}
	return dirs, named || dirs != nil
}

// isProse reports whether a file is documentation, which may change with the code although a test reads it.
func isProse(file string) bool {
	stem, ext, _ := strings.Cut(path.Base(file), ".")
	return strings.HasSuffix("."+strings.ToLower(ext), ".md") && (stem == strings.ToUpper(stem) || strings.EqualFold(stem, "readme") ||
		config.Globs{"**/{doc,docs,documentation,openspec,specs,designs}/**"}.Match(file))
}

// globs reports whether a package's tests, and not its code, make up names with an extension.
func (s *Sides) globs(p *gotest.Package, ext string) bool {
	builds := func(text string) bool { return spells(text, ext) || spells(text, "%s"+ext) }
	return spells(s.texts[p], "*"+ext) || builds(s.texts[p]) && !builds(readAll(p.SourceFiles()))
}

func (s *Sides) nearest(dir string) *gotest.Package {
	for ; ; dir = path.Dir(dir) {
		if p := s.w.PackageIn(dir); p != nil && p.HasTests() || dir == "." {
			return p
		}
	}
}

// mentions reports whether a package's tests spell out the way to a file.
func (s *Sides) mentions(p *gotest.Package, file string, nearest bool) bool {
	if _, read := s.texts[p]; !read {
		s.texts[p] = readAll(p.TestFiles())
	}
	way := s.way(p, file)
	if way[0] != ".." {
		return nearest && (spells(s.texts[p], way[0]) || len(way) == 1 && path.Ext(file) != "" && s.globs(p, path.Ext(file))) ||
			len(way) > 1 && spells(s.texts[p], way[0]+"/"+way[1]) || slices.Contains(slices.Concat(p.TestEmbedFiles, p.XTestEmbedFiles), path.Join(way...))
	}
	up := way[:1+slices.IndexFunc(way, func(step string) bool { return step != ".." })]
	return spells(s.texts[p], strings.Join(up, "/")) || spells(s.texts[p], strings.Join(up, `", "`))
}

// shipped reports whether a package's own code names the file too, as it would a template.
func (s *Sides) shipped(p *gotest.Package, file string) bool {
	way := slices.DeleteFunc(s.way(p, file), func(step string) bool { return step == ".." })
	return spells(readAll(p.SourceFiles()), way[0])
}

func (s *Sides) way(p *gotest.Package, file string) []string {
	rel, _ := filepath.Rel(p.Dir, s.w.Project.Abs(file))
	return strings.Split(filepath.ToSlash(rel), "/")
}

func spells(text, way string) bool {
	return slices.ContainsFunc([]string{`"` + way + `"`, `"` + way + `/`, `"./` + way}, func(form string) bool { return strings.Contains(text, form) })
}

func readAll(files []string) string {
	var b strings.Builder
	for _, file := range files {
		data, _ := os.ReadFile(file) // the build reports a file that cannot be read
		b.Write(data)
	}
	return b.String()
}

func imports(f *source.File) []string {
	var paths []string
	for _, spec := range f.Syntax.Imports {
		paths = append(paths, strings.Trim(spec.Path.Value, "\"`"))
	}
	return paths
}
