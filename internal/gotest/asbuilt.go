package gotest

import "slices"

// FlagsAsBuilt returns flags under which the go command finds what a run has just compiled
// in its cache, patched testing package included. It writes the patch into dir.
func (m *Module) FlagsAsBuilt(dir string, race bool) ([]string, error) {
	patch, err := m.patchTesting()
	if err != nil {
		return nil, err
	}
	file, _, err := patch.Write(dir)
	flags := append(slices.Clip(m.Flags.Build), "-overlay="+file)
	if race {
		flags = append(flags, "-race")
	}
	return flags, err
}
