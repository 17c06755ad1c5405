// Package probe owns the link between pawl and instrumented code: the source
// of the run-time half, and the board through which the two talk.
package probe

import (
	"embed"
	"io/fs"
	"path/filepath"
)

//go:embed pawlprobe/*.go
var runtime embed.FS

const observer = `package testing

import "pawlprobe"

func init() { PawlObserver = pawlprobe.Observe }
`

// Runtime returns the files, by their place under goroot, that add the package
// "pawlprobe" to the standard library. There, any module can import it.
func Runtime(goroot string) map[string][]byte {
	files := map[string][]byte{
		filepath.Join(goroot, "src", "pawlprobe", "init.go"): []byte("package pawlprobe\n\nfunc init() { Attach() }\n"),
	}
	names, _ := fs.Glob(runtime, "pawlprobe/*.go")
	for _, name := range names {
		files[filepath.Join(goroot, "src", name)], _ = runtime.ReadFile(name)
	}
	return files
}

// Overlay is Runtime for a test binary, whose testing package then tells the
// probe where each test starts and stops.
func Overlay(goroot string) map[string][]byte {
	files := Runtime(goroot)
	files[filepath.Join(goroot, "src", "testing", "pawl_probe.go")] = []byte(observer)
	return files
}
