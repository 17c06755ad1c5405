package gotest

import (
	"bytes"
	"compress/lzw"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/project"
	"github.com/pawlspec/pawl/internal/store"
)

// An input is something that a test binary read, or a program that it started.
type input struct{ Op, Name string }

const passVersion = "2"

// A pass says what a passing run of a binary rested on. Its examples are stored after it.
type pass struct {
	Key    string
	Inputs []input
	Digest string
}

// execOrRecall is Exec, but repeats an earlier pass if all that it read is as it was.
func (b *Binary) execOrRecall(ctx context.Context, o ExecOptions, emit func(event.Example)) error {
	flags := b.Package.Module.Flags.Test
	repeatable := !slices.ContainsFunc(flags, func(flag string) bool {
		return !hasFlag([]string{flag}, "-test.short", "-test.v", "-test.parallel", "-test.timeout", "-test.cpu")
	})
	if !repeatable || !o.Select.All() || o.Seed != 0 {
		return b.Exec(ctx, o, emit)
	}
	cache, name := b.workspace.Project.Cache, passEntry(b.Package)
	key := store.Digest(passVersion, b.Key, fmt.Sprint(flags, o.Args, o.Env, o.Timeout, b.workspace.Project.Config.Go.Timeout))
	if data, ok := cache.Get(name); ok && b.recall(data, key, emit) {
		return nil
	}
	var examples bytes.Buffer
	packer := lzw.NewWriter(&examples, lzw.LSB, 8) // the names repeat a great deal, and flate is slow to set up
	encoder, passed, began := gob.NewEncoder(packer), true, time.Now()
	o.logInputs = true
	inputs, err := b.exec(ctx, o, func(e event.Example) {
		emit(e)
		e.Rerun, e.RerunArgv = "", nil
		passed = passed && !e.State.Actionable() && encoder.Encode(e) == nil
	})
	if err != nil || !passed || inputs == nil || packer.Close() != nil {
		return err
	}
	if digest, err := b.digestInputs(inputs, began); err == nil {
		var data bytes.Buffer
		if gob.NewEncoder(&data).Encode(pass{key, inputs, digest}) == nil {
			_ = cache.Put(name, append(data.Bytes(), examples.Bytes()...)) // without it, the tests run again
		}
	}
	return nil
}

func (b *Binary) recall(data []byte, key string, emit func(event.Example)) bool {
	var p pass
	reader := bytes.NewReader(data)
	if gob.NewDecoder(reader).Decode(&p) != nil || p.Key != key {
		return false
	}
	if digest, err := b.digestInputs(p.Inputs, time.Now().Add(time.Hour)); err != nil || digest != p.Digest {
		return false
	}
	for decoder := gob.NewDecoder(lzw.NewReader(reader, lzw.LSB, 8)); ; {
		var e event.Example
		if decoder.Decode(&e) != nil {
			return true
		}
		rerun := b.Package.example(e.Test, nil)
		e.Rerun, e.RerunArgv, e.Cached = rerun.Rerun, rerun.RerunArgv, true
		emit(e)
	}
}

var errUnsettled = errors.New("an input cannot be pinned down")

// digestInputs digests the present state of the inputs. It fails if a file has changed
// since the given time, as the tests may have read either version.
func (b *Binary) digestInputs(inputs []input, since time.Time) (string, error) {
	h, dir, m := sha256.New(), b.Package.Dir, b.Package.Module
	for _, in := range inputs {
		path := in.Name
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		_, own := store.Inside(b.workspace.Project.Root, path)
		fleeting := !own && slices.ContainsFunc([]string{os.TempDir(), string(b.workspace.Project.Shared), m.GOROOT, m.GOMODCACHE, "/proc", "/sys", "/dev"}, func(dir string) bool {
			_, inside := store.Inside(dir, path)
			return inside
		})
		fmt.Fprintf(h, "\n%s %q ", in.Op, in.Name)
		switch {
		case in.Op == "overflow":
			return "", errUnsettled
		case in.Op == "getenv":
			value, set := os.LookupEnv(in.Name)
			if in.Name != "PWD" { // pawl sets it for the binary
				fmt.Fprintf(h, "%v %q", set, value)
			}
		case in.Op == "chdir":
			dir = path
		case in.Op == "exec": // what the program read is not known, so it may be any file of the project
			tree, err := b.workspace.tree()
			if err != nil {
				return "", err
			}
			if fmt.Fprint(h, tree); !fleeting {
				fmt.Fprint(h, stamp(path))
			}
		case !fleeting:
			if err := digestFile(h, path, in.Op == "open", since); err != nil {
				return "", err
			}
		}
	}
	return fmt.Sprintf("%x", h.Sum(nil)), nil
}

func digestFile(h io.Writer, path string, opened bool, since time.Time) error {
	info, err := os.Stat(path)
	if err != nil {
		fmt.Fprint(h, err)
		return nil // that it is missing is its state
	}
	if info.ModTime().After(since.Add(-10*time.Millisecond)) && (opened || !info.IsDir()) {
		return errUnsettled
	}
	fmt.Fprint(h, info.Mode())
	switch {
	case info.IsDir() && opened:
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			fmt.Fprintf(h, "%q %v ", entry.Name(), entry.Type())
		}
	case !info.Mode().IsRegular():
	case opened && info.Size() < 1<<20:
		data, err := os.ReadFile(path)
		fmt.Fprint(h, store.Digest(data), err)
	default:
		fmt.Fprint(h, stamp(path))
	}
	return nil
}

// treeDigest digests the size and time of every file in the project. It fails if one
// has changed since the given time.
func treeDigest(p *project.Project, since time.Time) (string, error) {
	h := sha256.New()
	err := filepath.WalkDir(p.Root, func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && (d.Name() == ".git" || d.Name() == "node_modules" || strings.HasPrefix(path, string(p.Shared))):
			return fs.SkipDir
		case d.IsDir():
			return nil
		}
		info, err := d.Info()
		if err != nil || info.ModTime().After(since) {
			return errUnsettled
		}
		fmt.Fprintf(h, "%q %d %d\n", path, info.Size(), info.ModTime().UnixNano())
		return nil
	})
	return fmt.Sprintf("%x", h.Sum(nil)), err
}
