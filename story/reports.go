package story

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/pawlspec/pawl/story/control"
	"github.com/pawlspec/pawl/story/cucumber"
	"github.com/pawlspec/pawl/story/cukexpr"
	"github.com/pawlspec/pawl/story/feature"
)

// reports writes the formats that PAWL_FORMAT asks for.
type reports struct {
	run   *run
	fatal string // what stopped the run, if anything did

	mu      sync.Mutex
	stream  *stream // nil unless a format needs Cucumber Messages
	pretty  io.Writer
	feature *feature.File // whose title pretty wrote last
	last    []func() error
}

func openReports(r *run) (*reports, error) {
	p := &reports{run: r}
	var streams []io.Writer
	for _, format := range r.env.Formats {
		name, path, _ := strings.Cut(format, ":")
		use, ok := map[string]func(io.Writer){
			"pretty":   func(w io.Writer) { p.pretty = w },
			"messages": func(w io.Writer) { streams = append(streams, w) },
			"cucumber": func(w io.Writer) {
				var messages bytes.Buffer
				streams = append(streams, &messages)
				p.last = append(p.last, func() error { return cucumber.WriteJSON(w, &messages) })
			},
			"unused": func(w io.Writer) { p.last = append(p.last, func() error { return r.writeUnused(w) }) },
		}[name]
		if !ok {
			return nil, fmt.Errorf("%s: unknown format %q; use pretty, messages, cucumber or unused, each with an optional :FILE", control.EnvFormat, name)
		}
		if path == "" {
			use(os.Stdout)
			continue
		}
		file, err := create(path, name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", control.EnvFormat, err)
		}
		r.t.Cleanup(func() { _ = file.Close() })
		use(file)
	}
	if len(streams) > 0 {
		p.stream = newStream(r, io.MultiWriter(streams...))
	}
	return p, nil
}

func create(path, name string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	if os.IsPathSeparator(path[len(path)-1]) {
		return os.CreateTemp(path, fmt.Sprintf("%d-*.%s", time.Now().UnixNano(), name))
	}
	return os.Create(path)
}

// detailed reports whether times, logs and attachments are wanted for every stage.
func (p *reports) detailed() bool { return p.stream != nil }

func (p *reports) now() (t time.Time) {
	if p.detailed() {
		t = time.Now()
	}
	return t
}

// tell has the stream, if there is one, write its next messages in one piece.
func (p *reports) tell(write func(*stream)) {
	if p.detailed() {
		p.mu.Lock()
		defer p.mu.Unlock()
		write(p.stream)
		p.stream.flush()
	}
}

func (p *reports) malformed(path string, fault *feature.Error, err error) {
	p.tell(func(s *stream) { s.parseError(path, fault, err) })
}
func (p *reports) begin()              { p.tell((*stream).begin) }
func (p *reports) announce()           { p.tell((*stream).testCases) }
func (p *reports) suiteHook(st *stage) { p.tell(func(s *stream) { s.suiteHook(st) }) }
func (p *reports) started(a *attempt)  { p.tell(func(s *stream) { s.started(a) }) }

// finished is told whether the subtest passed, which a data race can deny though every step did.
func (p *reports) finished(a *attempt, ok bool) {
	p.tell(func(s *stream) { s.finished(a, ok) })
	if p.pretty != nil && !a.retried {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.writePretty(a)
	}
}

func (p *reports) close() {
	var errs []error
	p.tell(func(s *stream) { s.end(p.fatal) })
	if p.detailed() {
		errs = append(errs, p.stream.err)
	}
	for _, write := range p.last {
		errs = append(errs, write())
	}
	if err := errors.Join(errs...); err != nil {
		p.run.fail(control.EnvFormat + ": " + err.Error())
	}
}

func (p *reports) writePretty(a *attempt) {
	var b strings.Builder
	if p.feature != a.scenario.file {
		p.feature = a.scenario.file
		fmt.Fprintf(&b, "%s\n\n", p.feature.Title)
	}
	indented := func(text string) {
		if text != "" {
			fmt.Fprintf(&b, "        %s\n", strings.ReplaceAll(text, "\n", "\n        "))
		}
	}
	fmt.Fprintf(&b, "  %s  # %s\n", a.scenario.Title, a.where(a.scenario.Line))
	marks := []rune("-✓-???✗")
	for i := range a.stages {
		switch s := &a.stages[i]; {
		case s.step != nil:
			fmt.Fprintf(&b, "    %c %s %s\n", marks[s.status], s.step.Keyword, s.step.Text)
			indented(s.step.Argument())
			indented(a.explain(s))
		case s.status > passed:
			fmt.Fprintf(&b, "    %c %s\n", marks[s.status], s.hook.title())
			indented(a.explain(s))
		}
	}
	indented(a.outside.Message())
	_, _ = fmt.Fprintln(p.pretty, b.String())
}

// writeUnused lists the definitions that no step matches, whether or not its scenario is selected.
func (r *run) writeUnused(w io.Writer) error {
	if r.index == nil {
		return nil
	}
	used := make([]bool, len(r.glue.definitions))
	r.eachStep(func(_ *Step, hits []cukexpr.Hit) {
		for _, hit := range hits {
			used[hit.Index] = true
		}
	})
	var b bytes.Buffer
	for i, d := range r.glue.definitions {
		if !used[i] {
			fmt.Fprintf(&b, "%s: unused step %q\n", d.at, d.source)
		}
	}
	_, err := b.WriteTo(w)
	return err
}
