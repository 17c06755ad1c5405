// Package openspec compares pawl with the openspec command: their speed, and their answers.
//
//	go test ./openspec -run '^$' -bench . -benchtime 1x -peer openspec
//	go test ./openspec -v -peer openspec -folders DIR,DIR
package openspec

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/bench/internal/rig"
)

var (
	peerFlag    = flag.String("peer", "openspec", "the openspec command")
	foldersFlag = flag.String("folders", "", "projects that hold an openspec folder, separated by commas (default $PAWL_CONFORMANCE/openspec)")
)

func folders(tb testing.TB) []string {
	if *foldersFlag != "" {
		return strings.Split(*foldersFlag, ",")
	}
	if os.Getenv("PAWL_CONFORMANCE") == "" {
		tb.Skip("give -folders, or set PAWL_CONFORMANCE")
	}
	return []string{filepath.Join(os.Getenv("PAWL_CONFORMANCE"), "openspec")}
}

// A tool is pawl or its peer.
type tool struct {
	program string
	env     []string
}

func pawl(tb testing.TB) tool { return tool{rig.Pawl(tb), []string{"PAWL_CACHE=" + tb.TempDir()}} }

func peer(tb testing.TB) tool {
	path, err := exec.LookPath(*peerFlag)
	if err != nil {
		tb.Skip("install @fission-ai/openspec with npm, and name its command with -peer")
	}
	home := tb.TempDir()
	return tool{path, []string{"OPENSPEC_TELEMETRY=0", "DO_NOT_TRACK=1", "CI=1", "XDG_CONFIG_HOME=" + home, "XDG_DATA_HOME=" + home}}
}

func (t tool) run(tb testing.TB, dir string, args ...string) rig.Result {
	return rig.Command{Dir: dir, Args: append([]string{t.program}, args...), Env: t.env, Exit: rig.AnyExit}.Run(tb)
}

// copyOf returns a new project with the openspec folder of another.
func copyOf(tb testing.TB, project string) string {
	dir := tb.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "openspec"), os.DirFS(filepath.Join(project, "openspec"))); err != nil {
		tb.Fatal(err)
	}
	return dir
}

// multiplied returns a project with n copies of each spec and open change of another.
func multiplied(tb testing.TB, project string, n int) string {
	files := map[string]string{}
	for path, content := range markdown(tb, filepath.Join(project, "openspec")) {
		parts := strings.Split(path, "/")
		if len(parts) < 3 || parts[1] == "archive" {
			continue
		}
		for i := range n {
			renamed := strings.Split(path, "/")
			if renamed[1] += fmt.Sprint("-", i); len(parts) > 4 && parts[0] == "changes" && parts[2] == "specs" {
				renamed[3] += fmt.Sprint("-", i)
			}
			files["openspec/"+strings.Join(renamed, "/")] = content
		}
	}
	dir := tb.TempDir()
	rig.Write(tb, dir, files)
	return dir
}

func markdown(tb testing.TB, dir string) map[string]string {
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, _ os.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".md" {
			return err
		}
		rel, _ := filepath.Rel(dir, path)
		data, err := os.ReadFile(path)
		files[filepath.ToSlash(rel)] = string(data)
		return err
	})
	if err != nil && !os.IsNotExist(err) {
		tb.Fatal(err)
	}
	return files
}

func validate(b *testing.B, t tool, dir string) func() rig.Result {
	return func() rig.Result {
		r := t.run(b, dir, "validate", "--all", "--strict")
		if r.Exit > 1 || r.Stdout == "" {
			b.Fatalf("%s did not validate: %s%s", t.program, r.Stdout, r.Stderr)
		}
		return r
	}
}

func BenchmarkValidate(b *testing.B) {
	for _, project := range folders(b) {
		for _, n := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/x%d", filepath.Base(project), n), func(b *testing.B) {
				dir := copyOf(b, project)
				if n > 1 {
					dir = multiplied(b, project, n)
				}
				ours, theirs := rig.Compare(5, validate(b, pawl(b), dir), validate(b, peer(b), dir))
				rig.Report(b, ours, theirs)
			})
		}
	}
}

// BenchmarkGrowth gives the cost at 100 times the size as a multiple of that at 10 times,
// where start-up no longer hides it.
func BenchmarkGrowth(b *testing.B) {
	project, t := folders(b)[0], pawl(b)
	large, small := rig.Compare(5, validate(b, t, multiplied(b, project, 100)), validate(b, t, multiplied(b, project, 10)))
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(large.CPU.Seconds()/small.CPU.Seconds(), "cpu/tenth")
	b.ReportMetric(float64(large.OwnPeak)/float64(max(small.OwnPeak, 1)), "memory/tenth")
}
