package detail

import (
	"encoding/json"
	"fmt"
	"os"
)

// A Writer appends records to the file that Env names. It is safe for
// concurrent use. A nil Writer, which is what bare `go test` gets, drops them.
type Writer struct{ file *os.File }

// Open returns a Writer, or nil when Env is not set.
func Open() (*Writer, error) {
	path := os.Getenv(Env)
	if path == "" {
		return nil, nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("cannot report to pawl through $%s: %w", Env, err)
	}
	return &Writer{file}, nil
}

// Write appends r in one system call, so that records from several writers never mix.
func (w *Writer) Write(r *Record) error {
	if w == nil {
		return nil
	}
	return json.NewEncoder(w.file).Encode(r)
}

// Close releases the file.
func (w *Writer) Close() error {
	if w == nil {
		return nil
	}
	return w.file.Close()
}
