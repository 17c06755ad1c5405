package foreign_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/foreign"
	"github.com/pawlspec/pawl/internal/project"
)

var update = flag.Bool("update", false, "rewrite the want files of testdata")

// Each archive holds a small project, what a runner wrote for it in the folder /project, and
// the examples that this comes to. Its comment says which runner.
func TestEachRunnersReportGivesItsExamples(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the commands are for sh")
	}
	t.Setenv("PAWL_CACHE", t.TempDir())
	files, _ := filepath.Glob("testdata/*.txtar")
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(file)
			if err != nil {
				t.Fatal(err)
			}
			want := &archive.Files[len(archive.Files)-1]
			got := replay(t, archive, func(data []byte) []byte { return data })
			if *update {
				want.Data = []byte(got)
				if err := os.WriteFile(file, txtar.Format(archive), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(string(want.Data), got); diff != "" {
				t.Error(diff)
			}
			saved := replay(t, archive, func(data []byte) []byte {
				return append([]byte("\ufeff"), bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))...)
			})
			if diff := cmp.Diff(got, saved); diff != "" {
				t.Errorf("with a byte order mark and CRLF: %s", diff)
			}
		})
	}
}

func replay(t *testing.T, archive *txtar.Archive, save func([]byte) []byte) string {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	moved := &txtar.Archive{}
	for _, f := range archive.Files {
		moved.Files = append(moved.Files, txtar.File{Name: f.Name, Data: save(bytes.ReplaceAll(f.Data, []byte("/project"), []byte(root)))})
	}
	if err := txtar.Write(moved, root); err != nil {
		t.Fatal(err)
	}
	p, err := project.Open(t.Context(), root, "")
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	err = foreign.New(p).Run(t.Context(), foreign.Options{}, func(e event.Event) {
		if e, ok := e.(event.Example); ok {
			message, _, _ := strings.Cut(strings.ReplaceAll(e.Message, root, ""), "\n")
			line := fmt.Sprintf("%s | %s %s | %s %s | %.70s", e.Name, e.State, e.Cause, e.Spec, e.At, message)
			if x := e.Expectation; x != nil {
				line += fmt.Sprintf(" | expected %s, actual %s", x.Expected, x.Actual)
			}
			fmt.Fprintln(&got, strings.Join(strings.Fields(line), " "))
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return got.String()
}
