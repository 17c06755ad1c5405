package gotest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pawlspec/pawl/internal/store"
)

// An Overlay gives files, by absolute path, other content than they have on disk.
// Nil content hides a file.
type Overlay map[string][]byte

// BuildOptions say how to build test binaries.
type BuildOptions struct {
	Race bool
	// Vet runs the checks that `go test` runs before it tests.
	Vet bool
	// Cover lists the packages whose statements are counted, by import path.
	// Go ignores the overlay for their files.
	Cover   []string
	Overlay Overlay
}

// A Binary is a package's tests, ready to run.
type Binary struct {
	Package *Package
	Path    string
	// Key is a digest of all that the binary was built from.
	Key string
	// Kept is set when the binary is from an earlier command.
	Kept bool

	workspace *Workspace
	covered   bool
}

// A BuildFailure is one package that does not compile, or that vet objects to.
type BuildFailure struct {
	ImportPath string
	// Output is the go command's, with paths from the project's root.
	Output string
	// Vet is set when only vet objects. The tests are then built all the same.
	Vet bool
	// Packages are those whose tests the failure stops.
	Packages []*Package
}

// Build builds the packages' tests, and calls ready with each binary as soon as it is
// there. A package with no tests is only compiled. Binaries stay in the cache, so
// the go command is asked only for those whose sources changed.
func (w *Workspace) Build(ctx context.Context, packages []*Package, o BuildOptions, ready func(*Binary)) ([]BuildFailure, error) {
	var failures []BuildFailure
	for _, m := range w.Modules {
		own := slices.DeleteFunc(slices.Clone(packages), func(p *Package) bool { return p.Module != m })
		overlay, err := frameworkOverlay(own, o.Overlay)
		if err != nil {
			return nil, err
		}
		b := builder{Workspace: w, module: m, overlay: overlay, keyer: newKeyer(w.Project.Root, m, overlay), ready: ready}
		// Counting statements changes a binary, so only those that hold any are built that way.
		var plain, covered []*Package
		for _, p := range own {
			if len(o.Cover) > 0 && p.HasTests() && len(among(o.Cover, p.TestDeps())) > 0 {
				covered = append(covered, p)
			} else {
				plain = append(plain, p)
			}
		}
		usual := way{flags: slices.Clone(m.Flags.Build), vet: o.Vet && !m.Flags.NoVet}
		if o.Race {
			usual.flags = append(usual.flags, "-race")
		}
		counting := usual
		counting.cover = among(o.Cover, m.listed)
		// Every kept binary is under way before the compiler starts.
		staleCovered, stalePlain := b.reuse(covered, counting), b.reuse(plain, usual)
		if err := errors.Join(b.build(ctx, staleCovered, counting), b.build(ctx, stalePlain, usual)); err != nil {
			return nil, err
		}
		failures = append(failures, b.failures...)
	}
	return failures, nil
}

// among returns those of the import paths that name one of the packages.
func among(paths []string, packages map[string]*Package) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return packages[path] == nil })
}

// A way is how a set of binaries is built.
type way struct {
	flags []string
	cover []string
	vet   bool
}

func (w way) args() []string {
	args := slices.Clip(w.flags)
	if len(w.cover) > 0 {
		args = append(args, "-covermode=atomic", "-coverpkg="+strings.Join(w.cover, ","))
	}
	if !w.vet {
		args = append(args, "-vet=off")
	}
	return args
}

type builder struct {
	*Workspace
	module   *Module
	overlay  Overlay
	keyer    *keyer
	ready    func(*Binary)
	failures []BuildFailure
	unfit    []string // frameworks that do not compile with their adapters
}

// reuse hands over the binaries that are kept, and returns those that must be built.
func (b *builder) reuse(packages []*Package, w way) map[string]*Binary {
	stale := map[string]*Binary{}
	for _, p := range packages {
		// A binary does not depend on which other packages are counted, so it lasts while a change grows.
		own := w
		if len(w.cover) > 0 {
			own.cover = among(w.cover, p.TestDeps())
		}
		flags := own.args()
		binary := &Binary{Package: p, Key: b.keyer.binary(p, flags), workspace: b.Workspace, covered: hasFlag(flags, "-coverpkg")}
		binary.Path = b.Project.Shared.Path("bin", store.Digest(p.Dir)[:16], binary.Key, filepath.Base(p.Dir)+".test"+exeSuffix(b.module.GOOS))
		if info, err := os.Stat(binary.Path); err != nil || !info.ModTime().Equal(seal(info)) {
			stale[p.ImportPath] = binary
			continue
		}
		binary.Kept = true
		touch(filepath.Dir(binary.Path), filepath.Dir(filepath.Dir(binary.Path)))
		if p.HasTests() {
			b.ready(binary)
		}
	}
	return stale
}

func (b *builder) build(ctx context.Context, stale map[string]*Binary, w way) error {
	if len(stale) == 0 {
		return nil
	}
	args, alone := w.args(), true
	for path, binary := range stale {
		alone = alone && len(w.cover) > 0 && slices.Equal(among(w.cover, binary.Package.TestDeps()), []string{path})
	}
	if alone { // each counts only its own package, which -coverpkg would compile twice
		args = slices.DeleteFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-coverpkg=") })
	}
	failures, err := b.goTest(ctx, stale, args)
	var unvetted, unadapted []*Package
	for _, f := range failures {
		if !slices.Contains(b.unfit, f.ImportPath) && slices.ContainsFunc(adapters(), func(a adapter) bool { return a.importPath == f.ImportPath }) {
			b.unfit, unadapted = append(b.unfit, f.ImportPath), append(unadapted, f.Packages...)
			continue
		}
		if f.Vet {
			unvetted = append(unvetted, f.Packages...)
		}
		if i := slices.IndexFunc(b.failures, func(g BuildFailure) bool { return g.Output == f.Output }); i >= 0 {
			b.failures[i].Packages = append(b.failures[i].Packages, f.Packages...)
		} else {
			b.failures = append(b.failures, f)
		}
	}
	if err == nil && len(unadapted) > 0 {
		err = b.build(ctx, b.reuse(unadapted, w), w)
	}
	if err != nil || len(unvetted) == 0 {
		return err
	}
	w.vet = false
	return b.build(ctx, b.reuse(unvetted, w), w)
}

// goTest has `go test` build the binaries, and hand each to Keep instead of running it.
func (b *builder) goTest(ctx context.Context, stale map[string]*Binary, flags []string) ([]BuildFailure, error) {
	scratch, err := b.Project.Shared.Scratch()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // swept later if this fails
	b.Project.Shared.Sweep("bin", 7*24*time.Hour)
	patch, err := b.module.patchTesting()
	if err != nil {
		return nil, err
	}
	adapted, err := b.module.patchFrameworks(b.Project.Shared, b.unfit)
	if err != nil {
		return nil, err
	}
	maps.Copy(patch, adapted)
	maps.Copy(patch, b.overlay)
	overlayFile, names, err := patch.Write(scratch)
	if err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	quote := `"`
	if strings.Contains(self, quote) {
		quote = "'"
	}
	args := []string{"test", "-json", "-overlay=" + overlayFile, "-exec=" + quote + self + quote + " " + keepArg}
	cmd := b.module.Command(ctx, b.module.Dir, slices.Concat(args, flags, slices.Sorted(maps.Keys(stale)))...)
	cmd.Env = append(cmd.Env, "GOTMPDIR="+scratch, "GODEBUG="+os.Getenv("GODEBUG")+",gotestjsonbuildtext=0")
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	outputs, stopped := map[string]string{}, map[string][]*Package{}
	for decoder := json.NewDecoder(stdout); ; {
		var e struct{ Action, Package, ImportPath, Output, FailedBuild string }
		if decoder.Decode(&e) != nil {
			break
		}
		switch binary := stale[e.Package]; {
		case e.Action == "build-output":
			outputs[e.ImportPath] += e.Output
		case binary == nil:
		case e.Action == "output":
			outputs[e.Package+" run"] += e.Output
		case e.FailedBuild != "":
			stopped[e.FailedBuild] = append(stopped[e.FailedBuild], binary.Package)
			delete(stale, e.Package)
		case e.Action == "pass" || e.Action == "skip":
			err = errors.Join(err, b.keep(binary, scratch))
			delete(stale, e.Package)
		}
	}
	waitErr := cmd.Wait()
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	var failures []BuildFailure
	for _, name := range slices.Sorted(maps.Keys(stopped)) {
		if err := starved(outputs[name]); err != nil {
			return nil, err
		}
		path, _, _ := strings.Cut(name, " ")
		if path == "testing" || path == "internal/pawlinputs" {
			return nil, b.module.unsupported("does not take pawl's patch:\n" + outputs[name])
		}
		vet := strings.Contains(outputs[name], "\n# [") // vet's output alone has a header in brackets
		failures = append(failures, BuildFailure{path, b.tidy(b.module, names.Replace(outputs[name])), vet, stopped[name]})
	}
	for path := range stale { // go gave up without a word on this package
		return nil, fmt.Errorf("go test did not build %s (%w):\n%s%s", path, waitErr, &stderr, outputs[path+" run"])
	}
	return failures, nil
}

// keep moves a binary from where Keep left it into the cache.
func (b *builder) keep(binary *Binary, scratch string) error {
	const most = 6 // for one package; it has one for each way of building
	keys := filepath.Dir(filepath.Dir(binary.Path))
	if entries, _ := os.ReadDir(keys); len(entries) >= most {
		store.Cache(keys).Sweep(".", 15*time.Minute)
	}
	if !b.keyer.current() {
		binary.Key = filepath.Base(scratch) + "-" + strconv.FormatInt(time.Now().UnixNano(), 10)
		binary.Path = filepath.Join(keys, binary.Key, filepath.Base(binary.Path))
	}
	built := filepath.Join(scratch, store.Digest(binary.Package.Dir))
	if !binary.Package.HasTests() { // an empty file says that it compiles
		if err := store.Cache(scratch).PutFile(filepath.Base(built), nil); err != nil {
			return err
		}
	}
	info, err := os.Stat(built)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the tests of %s went away while they were being built; run again", binary.Package.ImportPath)
	} else if err != nil {
		return err
	}
	_ = os.Chtimes(built, time.Time{}, seal(info)) // at worst it is built again next time
	if err := errors.Join(os.MkdirAll(filepath.Dir(binary.Path), 0o700), os.Rename(built, binary.Path)); err != nil {
		return err
	}
	if binary.Package.HasTests() {
		b.ready(binary)
	}
	return nil
}

// seal is the time that a kept binary of this size is given. Any write to it, or loss of
// its end, breaks the match, and the test costs no read.
func seal(info fs.FileInfo) time.Time { return time.Unix(1_500_000_000+2*(info.Size()%100_000_000), 0) }

const keepArg = "--keep-test-binary"

// Keep must be called first in main, and in the TestMain of a test that builds. When
// `go test -exec` has started this program, it saves the test binary and exits.
func Keep() {
	if len(os.Args) < 3 || os.Args[1] != keepArg {
		return
	}
	if err := os.Rename(os.Args[2], filepath.Join(os.Getenv("GOTMPDIR"), store.Digest(os.Getenv("PWD")))); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	os.Exit(0)
}

// Write saves the overlay in dir. It returns the file to give to -overlay, and a
// replacer that turns the saved files' names back into those that they stand for.
func (o Overlay) Write(dir string) (string, *strings.Replacer, error) {
	replace := map[string]string{}
	var names []string
	for path, data := range o {
		if replace[path] = ""; data == nil {
			continue
		}
		name := filepath.Join(store.Digest(path)[:16], filepath.Base(path))
		if err := store.Cache(dir).PutFile(name, data); err != nil {
			return "", nil, err
		}
		replace[path] = filepath.Join(dir, name)
		names = append(names, replace[path], path)
	}
	data, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err != nil {
		return "", nil, err
	}
	return filepath.Join(dir, "overlay.json"), strings.NewReplacer(names...), store.Cache(dir).PutFile("overlay.json", data)
}

func touch(paths ...string) {
	for _, path := range paths {
		_ = os.Chtimes(path, time.Time{}, time.Now()) // at worst it is swept early and built again
	}
}

func exeSuffix(goos string) string {
	if goos == "windows" {
		return ".exe"
	}
	return ""
}
