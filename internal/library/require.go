package library

import (
	"context"
	"errors"
	"fmt"
	"go/version"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/pawlspec/pawl"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/store"
)

// go-cmp 0.7 would raise a go line that is older than 1.21. The library works with 0.5 and later.
const (
	goCmp       = "github.com/google/go-cmp"
	goCmpOldest = "v0.5.0"
	goCmpForOld = "v0.6.0"
)

// requirements returns the modules that provide the given packages, at pawl's own versions.
func (m *Module) requirements(packages []string) (needed []module.Version) {
	data, _ := pawl.Source.ReadFile("go.mod")
	own, _ := modfile.ParseLax("go.mod", data, nil)
	for _, r := range own.Require {
		if !slices.ContainsFunc(packages, func(pkg string) bool { return strings.HasPrefix(pkg+"/", r.Mod.Path+"/") }) {
			continue
		}
		if r.Mod.Path == goCmp && version.Compare(m.Go, "go1.21") < 0 {
			r.Mod.Version = goCmpForOld
		}
		needed = append(needed, r.Mod)
	}
	return needed
}

// addRequirements makes each module a direct requirement. It reports whether that changed anything.
func addRequirements(file *modfile.File, needed []module.Version) (changed bool) {
	all := slices.Clone(file.Require)
	for _, need := range needed {
		least := need.Version
		if need.Path == goCmp {
			least = goCmpOldest
		}
		i := slices.IndexFunc(all, func(r *modfile.Require) bool { return r.Mod.Path == need.Path })
		switch {
		case i < 0:
			all = append(all, &modfile.Require{Mod: need})
		case semver.Compare(all[i].Mod.Version, least) < 0:
			all[i] = &modfile.Require{Mod: need}
		case all[i].Indirect:
			all[i] = &modfile.Require{Mod: all[i].Mod}
		default:
			continue
		}
		changed = true
	}
	if changed {
		file.SetRequireSeparateIndirect(all)
		file.Cleanup()
	}
	return changed
}

// require returns the edits to go.mod, go.sum and vendor that let the module import the packages.
// The go command works them out, on copies, since a requirement can move the user's others.
func (m *Module) require(ctx context.Context, files Files, cache store.Cache, packages []string, copied []store.Edit) ([]store.Edit, error) {
	mod, sum := store.Edit{Path: path.Join(m.Dir, "go.mod")}, store.Edit{Path: path.Join(m.Dir, "go.sum")}
	var modErr, sumErr error
	mod.Old, modErr = files.Read(mod.Path)
	sum.Old, sumErr = files.Read(sum.Path)
	if err := errors.Join(modErr, sumErr); err != nil {
		return nil, err
	}
	file, err := modfile.Parse(mod.Path, mod.Old, nil)
	if err != nil {
		return nil, event.Misusef("put that right, so that `go list` works", "%v", err)
	}
	needed := m.requirements(packages)
	changed := addRequirements(file, needed)
	if !changed && len(copied) == 0 && hasSums(sum.Old, file, needed) {
		return nil, nil
	}
	scratch, err := cache.Scratch()
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	r := resolver{Module: m, files: files, scratch: scratch}
	if mod.New, sum.New, err = r.resolve(ctx, file, string(sum.Old)+ownSums(file, needed), packages); err != nil {
		return nil, err
	}
	vendored, err := r.vendor(ctx, copied)
	return append(vendored, mod, sum), err
}

func hasSums(sums []byte, file *modfile.File, needed []module.Version) bool {
	for _, r := range file.Require {
		wanted := slices.ContainsFunc(needed, func(need module.Version) bool { return need.Path == r.Mod.Path })
		if wanted && !strings.Contains(string(sums), r.Mod.Path+" "+r.Mod.Version+" ") {
			return false
		}
	}
	return true
}

// ownSums returns pawl's own checksums for the needed modules, which pins them and spares a look-up.
func ownSums(file *modfile.File, needed []module.Version) string {
	data, _ := pawl.Source.ReadFile("go.sum")
	sums := "\n"
	for line := range strings.Lines(store.Lines(data)) {
		fields := strings.Fields(line)
		mod := module.Version{Path: fields[0], Version: strings.TrimSuffix(fields[1], "/go.mod")}
		if slices.Contains(needed, mod) && slices.ContainsFunc(file.Require, func(r *modfile.Require) bool { return r.Mod == mod }) {
			sums += line
		}
	}
	return sums
}

// A resolver runs the go command on a go.mod and go.sum in a scratch folder.
type resolver struct {
	*Module
	files   Files
	scratch string
}

func (r resolver) path(name string) string { return filepath.Join(r.scratch, name) }

func (r resolver) run(ctx context.Context, dir string, args ...string) error {
	_, err := Go(ctx, dir, []string{"GOWORK=off", "GOFLAGS=-mod=mod"}, args...)
	return err
}

func (r resolver) resolve(ctx context.Context, file *modfile.File, sums string, packages []string) (mod, sum []byte, err error) {
	hadGo := file.Go != nil
	if !hadGo { // the go command would write its own version
		_ = file.AddGoStmt(strings.TrimPrefix(r.Go, "go"))
	}
	err = errors.Join(os.WriteFile(r.path("go.mod"), modfile.Format(file.Syntax), 0o600), os.WriteFile(r.path("go.sum"), []byte(tidySums(sums)), 0o600))
	if err != nil {
		return nil, nil, err
	}
	dir, args := r.scratch, []string{"list", "-deps"}
	if _, err := os.Stat(r.files.Abs(path.Join(r.Dir, "go.mod"))); err == nil { // replace lines are relative to its folder
		dir, args = r.files.Abs(r.Dir), append(args, "-modfile="+r.path("go.mod"))
	}
	// Only what a package of the module imports gets its indirect requirements written.
	probe := store.Edit{Path: filepath.Join(dir, Folder, "needs", "needs.go"), New: []byte("package needs\n")}
	for _, pkg := range packages {
		probe.New = fmt.Appendf(probe.New, "import _ %q\n", pkg)
	}
	if err := r.writeOverlay([]store.Edit{probe}); err != nil {
		return nil, nil, err
	}
	target := []string{"-overlay=" + r.path("overlay.json"), "./" + Folder + "/needs"}
	err = r.run(ctx, dir, append(args, target...)...)
	// In a workspace its verdict is the one that counts: a module there may require siblings that only go.work can find.
	if inWorkspace(ctx, dir) {
		sofar := store.Tree{Root: r.scratch}
		mod, _ = sofar.Read("go.mod")
		sum, _ = sofar.Read("go.sum")
		err = r.writeOverlay([]store.Edit{probe, {Path: filepath.Join(dir, "go.mod"), New: mod}, {Path: filepath.Join(dir, "go.sum"), New: sum}})
		if err == nil {
			_, err = Go(ctx, dir, nil, append([]string{"list", "-deps"}, target...)...)
		}
	}
	if err != nil {
		return nil, nil, fmt.Errorf("cannot add the modules that the library needs, so nothing was written: %w", err)
	}
	if mod, err = os.ReadFile(r.path("go.mod")); err == nil {
		file, err = modfile.Parse("go.mod", mod, nil)
	}
	if err != nil {
		return nil, nil, err
	}
	if "go"+file.Go.Version != r.Go {
		return nil, nil, event.Misusef("if that suits you, run `go get go@"+file.Go.Version+"` and try again",
			"the modules that the library needs would raise the go line of %s", path.Join(r.Dir, "go.mod"))
	}
	if !hadGo {
		file.DropGoStmt()
		file.Cleanup()
	}
	sum, err = os.ReadFile(r.path("go.sum"))
	return modfile.Format(file.Syntax), sum, err
}

func inWorkspace(ctx context.Context, dir string) bool {
	out, _ := Go(ctx, dir, nil, "env", "GOWORK")
	return strings.HasSuffix(strings.TrimSpace(string(out)), ".work")
}

// tidySums puts the lines of a go.sum in the go command's order, once each.
func tidySums(text string) string {
	lines := map[module.Version][]string{}
	var order []module.Version
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		if len(fields) == 0 {
			continue
		}
		mod := module.Version{Path: fields[0], Version: append(fields, "")[1]}
		if lines[mod] == nil {
			order = append(order, mod)
		}
		if line = strings.Join(fields, " ") + "\n"; !slices.Contains(lines[mod], line) {
			lines[mod] = append(lines[mod], line)
		}
	}
	module.Sort(order)
	var tidy strings.Builder
	for _, mod := range order {
		tidy.WriteString(strings.Join(lines[mod], ""))
	}
	return tidy.String()
}
