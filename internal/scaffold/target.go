// Package scaffold starts and grows the spec of a type.
package scaffold

import (
	"go/token"
	"path"
	"strings"
	"unicode"

	"golang.org/x/mod/module"

	"github.com/pawlspec/pawl/internal/event"
)

// Split reads "shop/basket.Basket" as a package and a name. The package of a bare name is ".".
func Split(target string) (pkg, name string, err error) {
	dot := strings.LastIndexByte(target, '.')
	pkg, name = target[:max(dot, 0)], target[dot+1:]
	if !IsName(name) {
		return "", "", event.Misusef("write it as FOLDER.Name, such as basket.Basket", "%q does not end in the name of a Go type", target)
	}
	if pkg == "" {
		pkg = "."
	}
	return pkg, name, nil
}

// IsName reports whether a type or a method can be called so.
func IsName(name string) bool { return token.IsIdentifier(name) && name != "_" }

// PackageName returns the name for a new package with the given import path.
func PackageName(importPath string) (string, error) {
	for element := range strings.SplitSeq(importPath, "/") {
		if element == "testdata" || element == "vendor" || strings.HasPrefix(element, "_") || strings.HasPrefix(element, ".") {
			return "", event.Misusef("choose another folder", "go test passes over folders named like %q", element)
		}
	}
	if err := module.CheckImportPath(importPath); err != nil {
		return "", event.Misusef("choose another folder", "%v", err)
	}
	if prefix, _, ok := module.SplitPathVersion(importPath); ok {
		importPath = prefix
	}
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, strings.TrimPrefix(path.Base(importPath), "go-"))
	if !token.IsIdentifier(name) {
		name = "pkg" + name
	}
	return name, nil
}
