// Package store owns files on disk: atomic writes, changes to several files
// that happen together or not at all, locks, and the cache folder.
package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2/maybe"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// WriteFile replaces a file atomically, making its folder if need be. A file that
// exists keeps its permissions, and a link to it stays a link.
func WriteFile(path string, data []byte, perm fs.FileMode) error {
	if info, err := os.Stat(path); err == nil {
		if !info.Mode().IsRegular() { // a device or a pipe must not be replaced
			return os.WriteFile(path, data, perm)
		}
		perm = info.Mode().Perm()
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	err := maybe.WriteFile(path, data, perm)
	if draft, ok := errors.AsType[*fs.PathError](err); ok { // it names a file that the user never heard of
		return &fs.PathError{Op: "write", Path: path, Err: draft.Err}
	}
	return err
}

// MaxFile is the size in bytes of the largest file that Tree.Read takes.
const MaxFile = 128 << 20

// ReadFile is os.ReadFile for a file of at most limit bytes, a whole number of MiB.
// It refuses a larger one unread, and a device or a pipe once it has given that much.
func ReadFile(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // only read
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() <= limit {
		data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
		if n, err := data.ReadFrom(io.LimitReader(f, limit+1)); err != nil {
			return nil, err
		} else if n <= limit {
			return data.Bytes(), nil
		}
	}
	return nil, &fs.PathError{Op: "read", Path: path, Err: fmt.Errorf("it is over the limit of %d MiB", limit>>20)}
}

// Text decodes a file as an editor saved it, with or without a byte order mark.
func Text(data []byte) string {
	// The decoders replace what they cannot read, so there is no error.
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return string(text)
}

// TextReader is Text for what is too large to hold.
func TextReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

// Lines is Text with every line ended by "\n" alone.
func Lines(data []byte) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(Text(data))
}

// Digest returns a hexadecimal SHA-256 of the parts, which do not run together.
func Digest[T string | []byte](parts ...T) string {
	h := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(h, "%d:", len(part))
		h.Write([]byte(part))
	}
	return hex.EncodeToString(h.Sum(nil))
}

// Inside returns path relative to root with forward slashes, and whether it lies within root.
func Inside(root, path string) (string, bool) {
	rel, err := filepath.Rel(root, path)
	if err != nil || !filepath.IsLocal(rel) {
		return filepath.ToSlash(path), false
	}
	return filepath.ToSlash(rel), true
}

// IsLink reports whether a path names a symbolic link.
func IsLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}
