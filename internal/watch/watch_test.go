package watch

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// watching starts Run, and returns a way to write files and one to await the next round.
func watching(t *testing.T, work func(ctx context.Context, write func(name, text string))) (write func(name, text string), expect func(...string)) {
	root, rounds, ended := t.TempDir(), make(chan []string, 100), make(chan error)
	write = func(name, text string) {
		path := filepath.Join(root, name)
		if os.MkdirAll(filepath.Dir(path), 0o777) != nil || os.WriteFile(path, []byte(text), 0o666) != nil {
			t.Error("cannot write", name)
		}
	}
	write("a.go", "first")
	go func() {
		ended <- Run(t.Context(), root, "", func(ctx context.Context, saved []string) {
			names := []string{}
			for _, path := range saved {
				names = append(names, filepath.ToSlash(path[len(root)+1:]))
			}
			rounds <- names
			work(ctx, write)
		})
	}()
	t.Cleanup(func() {
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	return write, func(want ...string) {
		t.Helper()
		if got := <-rounds; !slices.Equal(got, want) {
			t.Fatalf("a round for %q, want %q", got, want)
		}
	}
}

func TestOnlyRealSavesStartARound(t *testing.T) {
	write, expect := watching(t, func(_ context.Context, write func(name, text string)) { write("test.log", "noise") })
	expect()
	write(".a.go.swp", "x")
	write("a.go~", "x")
	write("new/deep/b.go", "b")
	expect("new/deep/b.go")
}

func TestASaveEndsAHungRoundAndItsWorkIsDoneAgain(t *testing.T) {
	write, expect := watching(t, func(ctx context.Context, _ func(name, text string)) { <-ctx.Done() })
	expect()
	write("a.go", "second")
	expect()
}
