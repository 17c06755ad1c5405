package gotest

import (
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
)

// Flags are flags of `go test`, sorted by who reads them.
type Flags struct {
	Build []string // for the go command
	Test  []string // for the test binary
	NoVet bool
}

// SplitFlags sorts flags as `go test` does. One that it does not know is the test binary's own.
func SplitFlags(args []string) (Flags, error) {
	const (
		buildSwitches = " a asan buildvcs cover linkshared modcacherw msan race trimpath "
		buildValues   = " asmflags buildmode compiler covermode coverpkg gccgoflags gcflags installsuffix ldflags mod modfile p pgo pkgdir tags toolexec "
		testSwitches  = " artifacts benchmem failfast fullpath short v "
		testValues    = " bench benchtime blockprofile blockprofilerate count cpu cpuprofile memprofile memprofilerate mutexprofile" +
			" mutexprofilefraction outputdir parallel run shuffle skip timeout trace "
	)
	var f Flags
	for i := 0; i < len(args); i++ {
		name, value, hasValue := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		name = strings.TrimPrefix(name, "test.")
		in := func(names string) bool {
			return args[i] != "" && args[i][0] == '-' && strings.Contains(names, " "+name+" ")
		}
		list, prefix := &f.Build, "-"
		switch {
		case in(" args "):
			f.Test = append(f.Test, args[i+1:]...)
			return f, nil
		case in(" json "):
			continue
		case in(" coverprofile "):
			return f, event.Misusef("use `pawl check --coverprofile FILE`", "-coverprofile does not work through pawl")
		case in(" c o exec list fuzz overlay n x work "):
			return f, event.Misusef("run `go test` itself for that", "-%s does not work through pawl", name)
		case in(testSwitches), in(testValues):
			list, prefix = &f.Test, "-test."
		case !in(buildSwitches) && !in(buildValues) && !in(" vet "):
			f.Test = append(f.Test, args[i])
			continue
		}
		if !hasValue && (in(buildValues) || in(testValues) || in(" vet ")) {
			if i++; i == len(args) {
				return f, event.Misusef("write it as -"+name+"=VALUE", "the go test flag -%s needs a value", name)
			}
			value, hasValue = args[i], true
		}
		switch {
		case name == "vet":
			f.NoVet = value == "off"
		case hasValue:
			*list = append(*list, prefix+name+"="+value)
		default:
			*list = append(*list, prefix+name)
		}
	}
	return f, nil
}

// harmless reports whether a flag leaves alone what is built and what is run.
func harmless(flag string) bool {
	name, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "=")
	return slices.Contains([]string{"buildvcs", "mod", "modcacherw", "p", "trimpath"}, name)
}

// hasFlag reports whether args sets any of the named flags.
func hasFlag(args []string, names ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(names, name)
	})
}
