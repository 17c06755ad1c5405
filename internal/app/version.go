package app

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/pawlspec/pawl/internal/event"
)

// Version says which pawl this is.
func Version(s *Session) {
	version := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		version = info.Main.Version
	}
	s.Emit(event.Text{Text: fmt.Sprintf("pawl %s %s %s/%s", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)})
}
