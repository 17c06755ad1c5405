package app

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/pawlspec/pawl/internal/event"
)

// release is set by the linker in a release's archives.
var release string

// Version says which pawl this is.
func Version(s *Session) {
	s.Emit(event.Text{Text: fmt.Sprintf("pawl %s %s %s/%s", VersionName(), runtime.Version(), runtime.GOOS, runtime.GOARCH)})
}

// VersionName is the version alone.
func VersionName() string {
	version := release
	if info, ok := debug.ReadBuildInfo(); ok {
		version = cmp.Or(version, info.Main.Version)
	}
	return cmp.Or(version, "(devel)")
}
