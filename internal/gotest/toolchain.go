// Package gotest turns a Go project's tests into events. It lists packages,
// builds their test binaries and keeps them, runs them, and reads their results
// from a testing package that is patched, in an overlay, to report to pawl.
package gotest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/process"
	"github.com/pawlspec/pawl/internal/store"
	"github.com/pawlspec/pawl/story/control"
)

// A Toolchain is the go command, as it is set up for one module.
type Toolchain struct {
	GOROOT, GOMODCACHE, GOVERSION, GOOS, GOARCH, GOWORK string
	// Flags are those of GOFLAGS that apply, then the user's own.
	Flags Flags
	// Dropped are the flags of GOFLAGS that a sealed toolchain ignores.
	Dropped []string
	// NoRace says why there is no race detector, or is empty.
	NoRace string

	env      []string
	settings string // all that go env says about how it builds
}

// findToolchain asks the go command about itself. A sealed toolchain takes nothing
// from the environment that could narrow a run or swap what is built.
func findToolchain(ctx context.Context, dir string, o LoadOptions, cache store.Cache) (*Toolchain, error) {
	t := &Toolchain{env: change.WithoutRepoEnv(os.Environ())}
	if o.Sealed {
		t.env = append(t.env, "GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH, "GORACE=")
		if os.Getenv("GOWORK") != "off" {
			t.env = append(t.env, "GOWORK=auto")
		}
	}
	// Naming the variables saves go env the run of the C compiler that GOGCCFLAGS takes.
	names := strings.Fields(`GOROOT GOMODCACHE GOVERSION GOOS GOARCH GOWORK GOFLAGS GOEXPERIMENT GOFIPS140 GOAMD64 GOARM64
		GOARM GO386 CGO_ENABLED CC CXX`)
	out, err := t.output(ctx, dir, append([]string{"env", "-json"}, names...)...)
	if errors.Is(err, exec.ErrNotFound) {
		return nil, event.Misusef("install Go and put it on PATH", "the go command was not found")
	} else if err != nil {
		return nil, err
	}
	var env map[string]string
	if err := errors.Join(json.Unmarshal(out, &env), json.Unmarshal(out, t)); err != nil {
		return nil, fmt.Errorf("go env: %w", err)
	}
	if number := strings.Fields(t.GOVERSION + " .")[0]; version.IsValid(number) && version.Compare(number, "go1.24") < 0 {
		return nil, t.unsupported("is too old")
	}
	inherited := strings.Fields(env["GOFLAGS"])
	inherited = slices.DeleteFunc(inherited, func(flag string) bool {
		drop := strings.TrimLeft(flag, "-") == "mod=mod" || o.Sealed && !harmless(flag) // -mod=mod may write go.mod
		if drop {
			t.Dropped = append(t.Dropped, flag)
		}
		return drop
	})
	if t.Flags, err = SplitFlags(append(inherited, o.Flags...)); err != nil {
		return nil, err
	}
	// They go on the command line instead. An empty value would fall back to what `go env -w` stored.
	t.env = append(t.env, "GOFLAGS= ")
	t.findRace(env, o.Sealed)
	t.settings = fmt.Sprint(env, t.Flags.Build, slices.DeleteFunc(slices.Clone(t.env), func(entry string) bool {
		return !strings.HasPrefix(entry, "CGO_")
	}))
	return t, t.leaveModuleCache(cache)
}

func (t *Toolchain) findRace(env map[string]string, sealed bool) {
	supported := strings.Fields("linux/amd64 linux/arm64 linux/ppc64le linux/s390x linux/loong64 linux/riscv64 darwin/amd64 darwin/arm64 freebsd/amd64 netbsd/amd64 windows/amd64")
	_, err := exec.LookPath(strings.Fields(env["CC"] + " cc")[0])
	switch {
	case !slices.Contains(supported, t.GOOS+"/"+t.GOARCH):
		t.NoRace = "Go has none for " + t.GOOS + "/" + t.GOARCH
	case t.GOOS == "darwin":
	case err != nil:
		t.NoRace = "it needs a C compiler"
	case sealed:
		t.env = append(t.env, "CGO_ENABLED=1")
	}
}

// leaveModuleCache reaches a downloaded toolchain through a link, since go refuses
// an overlay for any path under the module cache.
func (t *Toolchain) leaveModuleCache(cache store.Cache) error {
	if _, inside := store.Inside(t.GOMODCACHE, t.GOROOT); !inside {
		return nil
	}
	link := cache.Path("goroot", store.Digest(t.GOROOT)[:12])
	if err := makeLink(t.GOROOT, link); err != nil {
		return event.Misusef("install that Go version and put it on PATH", "cannot link to the downloaded %s: %v", t.GOVERSION, err)
	}
	t.GOROOT = link
	t.env = append(t.env, "GOROOT="+link, "GOTOOLCHAIN=local")
	return nil
}

// Command returns the go command with the given arguments, to run in dir.
func (t *Toolchain) Command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	program := "go"
	if t.GOROOT != "" {
		program = filepath.Join(t.GOROOT, "bin", "go")
	}
	cmd := process.Command(ctx, program, args...)
	cmd.Dir, cmd.Env = dir, append(slices.Clone(t.env), "PWD="+dir)
	return cmd
}

func (t *Toolchain) output(ctx context.Context, dir string, args ...string) ([]byte, error) {
	cmd := t.Command(ctx, dir, args...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if _, failed := errors.AsType[*exec.ExitError](err); failed {
		return nil, event.Misusef("put that right, so that `go "+args[0]+"` works in "+dir, "%s", strings.TrimSpace(stderr.String()))
	}
	return out, err
}

// testEnv is the environment that go test would give to a binary run in dir.
func (t *Toolchain) testEnv(dir string, sealed bool) []string {
	env := change.WithoutRepoEnv(os.Environ())
	race := os.Getenv("GORACE")
	if sealed {
		// These select scenarios under bare go test. A sealed run takes only what pawl sets.
		env = slices.DeleteFunc(env, control.Sets)
		race = ""
	}
	return append(env, "PWD="+dir,
		"PATH="+filepath.Join(t.GOROOT, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"),
		"GORACE=atexit_sleep_ms=0 "+race) // by default it waits a second at exit
}
