package store

import (
	"os"
	"path/filepath"
	"strings"
)

// maxLinks is how many links a path may pass through, as in Linux.
const maxLinks = 40

// Resolve returns the file that a write to an absolute path would reach. Unlike
// filepath.EvalSymlinks it takes paths, and links to paths, that do not exist yet.
func Resolve(path string) string {
	at, rest := splitRoot(path)
	for links := 0; len(rest) > 0; {
		next := filepath.Join(at, rest[0])
		target, err := os.Readlink(next)
		switch rest = rest[1:]; {
		case err != nil || links == maxLinks:
			at = next
		case filepath.IsAbs(target):
			root, parts := splitRoot(target)
			at, rest, links = root, append(parts, rest...), links+1
		default:
			rest, links = append(strings.Split(filepath.ToSlash(target), "/"), rest...), links+1
		}
	}
	return at
}

func splitRoot(path string) (root string, parts []string) {
	volume := filepath.VolumeName(path)
	return volume + string(filepath.Separator), strings.FieldsFunc(filepath.ToSlash(path[len(volume):]), func(r rune) bool { return r == '/' })
}
