package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"
	"go.yaml.in/yaml/v4"
	"mvdan.cc/sh/v3/syntax"

	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/story/feature"
)

// TestDocs does what README.md and each page under docs/ say. A page's fixture is the script
// testdata/docs/PAGE.txtar; without one, the page is followed in the fixture shop.
//
// The commands of sh and console blocks run in order, and those that the fixture does not ask
// for run after its end. In a console block each must print the lines under it, where "…"
// stands for anything. Approvals get a terminal and a yes. Beside TestScript's, a fixture has:
//
//	follow CODE TEXT [TYPED]  run commands through the next that holds TEXT, which must exit with CODE.
//	                          With TYPED, that one gets a terminal
//	before TEXT               run the commands before that one
//	leave TEXT                the same, and pass over that one; a comment says why it cannot run here
//	means OLD NEW             replace OLD in the commands and output that follow, as for an id
//	capture NAME REGEXP       set a variable to the first match in stdout
//	shows TEXT                stdout has the lines of the block that holds TEXT
//	<<TEXT>>                  as a line of one of its files: the block that holds TEXT
//
// Blocks of pawl.toml, JSON, YAML and Gherkin are parsed, and text is taken to be output. Any other
// block, Go above all, fails the test unless the fixture puts it in a file. Every model is a loopback server.
func TestDocs(t *testing.T) {
	dir, readers := t.TempDir(), map[string]*reader{}
	for _, p := range readPages(t, "README.md", "docs/*.md") {
		if p.name == "tutorial" || p.name == "commands" { // one has its own test, and the other is generated
			continue
		}
		r := &reader{page: p}
		script, err := r.script()
		for _, b := range p.blocks {
			if problem := r.take(b); problem != nil {
				t.Errorf("%s: %v", b.at, problem)
			}
		}
		if err = errors.Join(err, os.WriteFile(filepath.Join(dir, p.name+".txtar"), script, 0o600)); err != nil {
			t.Error(err)
		}
		readers[p.name] = r
	}
	model := httptest.NewServer(http.HandlerFunc(sayHello))
	t.Cleanup(model.Close)
	runScripts(t, dir, func(params *testscript.Params) {
		setup := params.Setup
		params.Setup = func(env *testscript.Env) error {
			env.Setenv("PAWL_AI_BASE_URL", model.URL)
			return setup(env)
		}
		for name, f := range map[string]func(*reader, *testscript.TestScript, []string){
			"follow": (*reader).follow, "before": (*reader).before, "leave": (*reader).leave, "finish": (*reader).finish,
			"means": (*reader).means, "capture": (*reader).capture, "shows": (*reader).shows,
		} {
			params.Cmds[name] = func(ts *testscript.TestScript, _ bool, args []string) { f(readers[ts.Name()], ts, args) }
		}
	})
}

// sayHello answers any request as Anthropic's Messages API might.
func sayHello(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, e := range [][2]string{
		{"message_start", `,"message":{"id":"m","type":"message","role":"assistant","content":[],"model":"m","usage":{}}`},
		{"content_block_start", `,"index":0,"content_block":{"type":"text","text":""}`},
		{"content_block_delta", `,"index":0,"delta":{"type":"text_delta","text":"Hello from the loopback."}`},
		{"content_block_stop", `,"index":0`},
		{"message_delta", `,"delta":{"stop_reason":"end_turn"},"usage":{}`},
		{"message_stop", ""},
	} {
		fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q%s}\n\n", e[0], e[0], e[1])
	}
}

// A reader follows one page.
type reader struct {
	*page
	// left holds the commands that have not run.
	left []command
	// meanings holds pairs of old and new text.
	meanings []string
}

type command struct{ at, line, shown string }

// script returns the page's fixture, with the blocks that it names in its files.
func (r *reader) script() (script []byte, err error) {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "docs", r.name+".txtar"))
	if errors.Is(err, fs.ErrNotExist) {
		return []byte("fixture shop\nfinish\n"), nil
	} else if err != nil {
		return nil, err
	}
	archive.Comment = append(archive.Comment, "finish\n"...)
	marker := regexp.MustCompile(`(?m)^[ \t]*<<(.+)>>\n`)
	script = marker.ReplaceAllFunc(txtar.Format(archive), func(line []byte) []byte {
		b, missing := r.holding(string(marker.FindSubmatch(line)[1]))
		err, b.used = errors.Join(err, missing), true
		return []byte(b.text)
	})
	return script, err
}

// holding returns the first block that holds a text.
func (r *reader) holding(text string) (*block, error) {
	for _, b := range r.blocks {
		if strings.Contains(b.text, text) {
			return b, nil
		}
	}
	return &block{}, fmt.Errorf("no block of %s holds %q, which its fixture names", r.path, text)
}

// take checks a block, or puts its commands in line.
func (r *reader) take(b *block) (err error) {
	if b.used && b.language != "json" {
		return nil
	}
	switch b.language {
	case "sh":
		file, err := syntax.NewParser().Parse(strings.NewReader(b.text), "")
		if err != nil {
			return err
		}
		for _, s := range file.Stmts {
			r.left = append(r.left, command{at: b.at, line: b.text[s.Pos().Offset():s.End().Offset()]})
		}
	case "console":
		for _, exchange := range strings.Split("\n"+b.text, "\n$ ")[1:] {
			line, shown, _ := strings.Cut(strings.TrimSpace(exchange), "\n")
			r.left = append(r.left, command{b.at, line, shown})
		}
	case "text":
		if regexp.MustCompile(`(?m)^(\$ |pawl [a-z]|go (run|test|build|install) )`).MatchString(b.text) {
			err = errors.New("this block has a command: mark it sh or console")
		}
	case "toml":
		_, err = config.Parse(config.File, []byte(b.text))
	case "gherkin":
		_, err = feature.Parse("block.feature", []byte(b.text))
	case "yaml":
		err = yaml.Unmarshal([]byte(b.text), new(any))
	case "json":
		err = validJSON(b.text)
	default:
		err = fmt.Errorf("nothing runs this %q block: give it a language, or put it in a file of testdata/docs/%s.txtar", b.language, r.name)
	}
	return err
}

// validJSON also holds each event to the published schema of the agent stream.
func validJSON(text string) error {
	var schema jsonschema.Schema
	data, err := os.ReadFile(filepath.Join("..", "..", "docs", "agent-stream.schema.json"))
	if err = errors.Join(err, json.Unmarshal(data, &schema)); err != nil {
		return err
	}
	stream, err := schema.Resolve(nil)
	for decoder := json.NewDecoder(strings.NewReader(text)); err == nil; {
		var value map[string]any
		if err = decoder.Decode(&value); errors.Is(err, io.EOF) {
			return nil
		} else if value["event"] != nil {
			err = stream.Validate(value)
		}
	}
	return err
}

func (r *reader) before(ts *testscript.TestScript, args []string) {
	n := slices.IndexFunc(r.left, func(c command) bool { return strings.Contains(c.line, args[0]) })
	if n < 0 {
		ts.Fatalf("no command that is left holds %q", args[0])
	}
	for range n {
		r.next(ts, "0", "")
	}
}

func (r *reader) follow(ts *testscript.TestScript, args []string) {
	r.before(ts, args[1:])
	r.next(ts, args[0], strings.Join(args[2:], ""))
}

func (r *reader) leave(ts *testscript.TestScript, args []string) {
	r.before(ts, args)
	r.left = r.left[1:]
}

func (r *reader) finish(ts *testscript.TestScript, _ []string) {
	for len(r.left) > 0 {
		r.next(ts, "0", "")
	}
}

func (r *reader) next(ts *testscript.TestScript, code, typed string) {
	c := r.left[0]
	r.left, c.line = r.left[1:], strings.NewReplacer(r.meanings...).Replace(c.line)
	ts.Logf("%s: %s", c.at, c.line)
	if typed == "" && regexp.MustCompile(`^pawl (approve|reopen)\b`).MatchString(c.line) {
		typed = "y"
	}
	if setting, ok := strings.CutPrefix(c.line, "export "); ok {
		name, _, _ := strings.Cut(setting, "=")
		ts.Check(ts.Exec("sh", "-c", c.line+`; printf %s "$`+name+`"`))
		ts.Setenv(name, ts.ReadFile("stdout"))
	} else if dir, ok := strings.CutPrefix(c.line, "cd "); ok && !strings.Contains(dir, " ") {
		ts.Check(ts.Chdir(dir))
	} else if typed != "" {
		onTerminal(ts, code, typed, exec.Command("sh", "-c", c.line))
	} else {
		exits(ts, false, []string{code, "sh", "-c", c.line})
	}
	if c.shown != "" {
		r.require(ts, strings.ReplaceAll(c.shown, "[y/N] y", "[y/N]\n")) // the answer is typed ahead
	}
}

func (r *reader) means(_ *testscript.TestScript, args []string) {
	r.meanings = append([]string{args[0], args[1]}, r.meanings...)
}

func (r *reader) capture(ts *testscript.TestScript, args []string) {
	found := regexp.MustCompile(args[1]).FindString(ts.ReadFile("stdout"))
	if found == "" {
		ts.Fatalf("stdout has no %s", args[1])
	}
	ts.Setenv(args[0], found)
}

func (r *reader) shows(ts *testscript.TestScript, args []string) {
	b, err := r.holding(args[0])
	ts.Check(err)
	r.require(ts, b.text)
}

func (r *reader) require(ts *testscript.TestScript, shown string) {
	shown = strings.NewReplacer(r.meanings...).Replace(shown)
	if !regexp.MustCompile(shownPattern(shown)).MatchString(ts.ReadFile("stdout")) {
		ts.Fatalf("the page shows other output:\n%s", shown)
	}
}
