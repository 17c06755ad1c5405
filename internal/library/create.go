package library

import (
	"context"
	"fmt"
	"go/version"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/module"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/store"
)

// NewModule returns a go.mod for the folder root, which is to hold the folder dir.
// It refuses where there are modules further down, since the user most likely means one of them.
func NewModule(ctx context.Context, root, dir string) ([]byte, error) {
	below, _ := fs.Glob(os.DirFS(root), "*/go.mod")
	deeper, _ := fs.Glob(os.DirFS(root), "*/*/go.mod")
	if _, inside := store.Inside(root, dir); !inside || len(below)+len(deeper) > 0 {
		return nil, event.Misusef("name a folder in a module, point pawl at one with -C DIR, or run `go mod init NAME`", "%s is in no Go module", dir)
	}
	out, err := Go(ctx, root, nil, "env", "GOVERSION")
	if err != nil {
		return nil, err
	}
	lang := version.Lang(append(strings.Fields(string(out)), "")[0])
	if lang == "" { // a toolchain built from source
		lang = language
	}
	// A bare folder name could be a standard package's, such as "log".
	name := "example.com/" + filepath.Base(root)
	if module.CheckPath(name) != nil {
		name = "example.com/project"
	}
	return fmt.Appendf(nil, "module %s\n\ngo %s.0\n", name, strings.TrimPrefix(lang, "go")), nil
}
