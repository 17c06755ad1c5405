// Package pawl holds the library's source, which `pawl lib` copies into projects.
package pawl

import "embed"

// Source has the folders spec, double, story and stub, and the go.mod and go.sum
// that say which versions of other modules they are built with.
//
//go:embed go.mod go.sum spec double story stub
var Source embed.FS
