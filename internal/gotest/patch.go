package gotest

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
)

//go:embed shim/testing.go.txt
var testingShim string

//go:embed shim/inputs.go.txt
var inputsShim string

//go:embed shim/offer.go.txt
var offerShim string

// A hook is code put at the start of one of the testing package's declarations.
// It goes on the line that opens the declaration, so no line moves.
type hook struct{ file, declaration, code string }

func hooks() []hook {
	return []hook{
		{"testing.go", "type common struct", "pawl pawlState"},
		{"testing.go", "func MainStart(", "pawlPlan(tests, fuzzTargets, examples)"},
		{"testing.go", "func (m *M) Run(", "defer pawlDone(m)"},
		{"testing.go", "func tRunner(", "pawlStart(&t.common, fn)"},
		{"testing.go", "func (t *T) Parallel(", `pawlMark(&t.common, "pause"); defer pawlMark(&t.common, "cont")`},
		{"testing.go", "func (t *T) report(", "if pawlEnd(&t.common) { return }"},
		{"testing.go", "func (c *common) log(", "pawlLog(c, s)"},
		{"testing.go", "func (c *common) Fail(", "pawlFail(c)"},
		{"testing.go", "func runningList(", `PawlSend("timeout", "")`},
		{"match.go", "func (m *matcher) fullName(", "defer func() { ok = pawlMatch(c, subname, name, ok) }()"},
		{"fuzz.go", "func fRunner(", "pawlStart(&f.common, fn)"},
		{"fuzz.go", "func (f *F) report(", "if pawlEnd(&f.common) { return }"},
		{"run_example.go", "func runExample(", `PawlSend("start", eg.Name, "", eg.Name, pawlDeclared(eg.F))`},
		{"example.go", "func (eg *InternalExample) processRunResult(", "defer func() { pawlEndExample(eg, stdout, timeSpent, passed, finished) }()"},
	}
}

// shimText is everything that the patch depends on besides the toolchain.
func shimText() string {
	return fmt.Sprint(testingShim, inputsShim, offerShim, journalShim, hooks(), adapters())
}

// patchTesting returns the overlay that makes the testing package report to pawl.
func (t *Toolchain) patchTesting() (Overlay, error) {
	descriptor := "int"
	if t.GOOS == "windows" {
		descriptor = "syscall.Handle"
	}
	dir := filepath.Join(t.GOROOT, "src", "testing")
	overlay := Overlay{
		filepath.Join(dir, "pawl.go"):                                         []byte(strings.Replace(testingShim, "PAWL_DESCRIPTOR", descriptor, 1)),
		filepath.Join(t.GOROOT, "src", "internal", "pawlinputs", "inputs.go"): []byte(inputsShim),
	}
	overlay[filepath.Join(dir, "pawl_offer.go")] = []byte(strings.Replace(offerShim, "PAWL_DESCRIPTOR", descriptor, 1))
	overlay[filepath.Join(dir, "pawl_journal.go")] = []byte(journalShim)
	if err := overlay.insert(dir, hooks()...); err != nil {
		return nil, t.unsupported(err.Error())
	}
	return overlay, nil
}

// insert puts hooks into the files of a folder.
func (o Overlay) insert(dir string, hooks ...hook) error {
	for _, h := range hooks {
		path := filepath.Join(dir, h.file)
		data := o[path]
		if data == nil {
			data, _ = os.ReadFile(path) // a missing file has no such declaration
		}
		before, rest, found := strings.Cut(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n"+h.declaration)
		signature, body, opened := strings.Cut(rest, "{\n")
		if !found || !opened {
			return fmt.Errorf("has no `%s`", h.declaration)
		}
		o[path] = []byte(before + "\n" + h.declaration + signature + "{ " + h.code + "\n" + body)
	}
	return nil
}

func (t *Toolchain) unsupported(why string) error {
	return event.Misusef("use Go 1.26, or a newer pawl", "pawl cannot follow tests built by %s: its testing package %s", t.GOVERSION, why)
}
