package gotest

import (
	"bytes"
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/pawlspec/pawl/internal/store"
)

//go:embed shim/journal.go.txt
var journalShim string

// A Journal is a folder in which test binaries save each file of a project before they write to it.
type Journal struct{ Dir, Root string }

// Env is the setting that makes a binary keep the journal.
func (j Journal) Env() string { return "PAWL_JOURNAL=" + j.Dir + "\n" + j.Root }

// Undo puts back the files that the binaries wrote, and removes those that they made.
func (j Journal) Undo() error {
	entries, err := os.ReadDir(j.Dir)
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".saved") {
			continue
		}
		data, errRead := os.ReadFile(filepath.Join(j.Dir, entry.Name()))
		fields := bytes.SplitN(data, []byte{0}, 3)
		if err = errors.Join(err, errRead); len(fields) < 3 {
			continue
		}
		path, saved := string(fields[1]), fields[2]
		now, errNow := os.ReadFile(path)
		switch _, inside := store.Inside(j.Root, path); {
		case !inside:
		case string(fields[0]) == "present" && (errNow != nil || !bytes.Equal(now, saved)):
			err = errors.Join(err, store.WriteFile(path, saved, 0o666))
		case string(fields[0]) != "present":
			made := []string{path}
			// A file that was the first in its folder may have been renamed there, as a safe write is.
			if beside, _ := os.ReadDir(filepath.Dir(path)); string(fields[0]) == "first" && errNow != nil {
				for _, entry := range beside {
					made = append(made, filepath.Join(filepath.Dir(path), entry.Name()))
				}
			}
			err = errors.Join(err, j.remove(made))
		}
	}
	return err
}

// remove takes away files, and the folders that this leaves empty.
func (j Journal) remove(files []string) (err error) {
	for _, path := range files {
		if info, _ := os.Lstat(path); info == nil || !info.Mode().IsRegular() {
			continue
		}
		err = errors.Join(err, os.Remove(path))
		for dir := filepath.Dir(path); dir != j.Root && os.Remove(dir) == nil; {
			dir = filepath.Dir(dir)
		}
	}
	return err
}
