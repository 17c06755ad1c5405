package missing

import (
	"go/token"
	"path"
	"strings"

	"github.com/pawlspec/pawl/internal/library"
	"github.com/pawlspec/pawl/internal/offer"
	"github.com/pawlspec/pawl/internal/store"
)

// Package offers to start a package of the module that is imported and has no Go file.
func Package(tree store.Tree, m *library.Module, importPath string) (o offer.Offer, ok bool) {
	below, inModule := strings.CutPrefix(importPath+"/", m.Path+"/")
	name := path.Base(importPath)
	if !inModule || !token.IsIdentifier(name) || strings.Contains("/"+below, "/"+library.Folder+"/") { // `pawl lib` writes that
		return o, false
	}
	file := path.Join(m.Dir, below, name+".go")
	if old, err := tree.Read(file); err != nil || old != nil {
		return o, false
	}
	return offer.New("create_package", importPath, store.Edit{Path: file, New: []byte("package " + name + "\n")}), true
}
