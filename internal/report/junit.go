package report

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
)

// junit writes the XML that CI systems read. A suite's totals come before its
// cases, so the cases wait as text, which is far smaller than their events.
type junit struct {
	w       io.Writer
	source  source
	cases   cases
	started event.RunStarted
	suites  map[string]*junitSuite
}

type junitSuite struct {
	junitTotals
	cases   bytes.Buffer
	remarks []string
}

type junitTotals struct {
	tests, failures, errors, skipped int
	ms                               float64
}

func (t junitTotals) String() string {
	return fmt.Sprintf(`tests="%d" failures="%d" errors="%d" skipped="%d" time="%.3f"`, t.tests, t.failures, t.errors, t.skipped, t.ms/1000)
}

func newJUnit(w io.Writer, _ Options) Reporter { return &junit{w: w, suites: map[string]*junitSuite{}} }

func (j *junit) Close() error { return nil }

func (j *junit) suite(name string) *junitSuite {
	if j.suites[name] == nil {
		j.suites[name] = &junitSuite{}
	}
	return j.suites[name]
}

func (j *junit) Report(e event.Event) {
	switch e := e.(type) {
	case event.RunStarted:
		j.started, j.source.root = e, e.Root
	case event.Summary:
		j.write(e)
	}
	if x, ok := j.cases.from(e); ok {
		j.add(x)
	} else if text := remark(e); text != "" {
		s := j.suite(suite)
		s.remarks = append(s.remarks, text)
	}
}

func (j *junit) add(e event.Example) {
	first, name, _ := strings.Cut(e.Name, event.Separator)
	class := cmp.Or(e.Package, first)
	s := j.suite(class)
	s.tests++
	s.ms += e.DurationMS
	fmt.Fprintf(&s.cases, `    <testcase classname="%s" name="%s" time="%.3f"`, escapeXML(class), escapeXML(cmp.Or(name, first)), e.DurationMS/1000)
	if file, line, _ := event.SplitAt(cmp.Or(e.Spec, e.Declared)); line > 0 {
		fmt.Fprintf(&s.cases, ` file="%s" line="%d"`, escapeXML(file), line)
	}
	message := escapeXML(clip(cmp.Or(event.FirstLine(e.Message), string(e.State)), 500))
	element := "failure"
	switch e.State {
	case event.Passing:
		s.cases.WriteString("/>\n")
		return
	case event.Skipped:
		s.skipped++
		fmt.Fprintf(&s.cases, ">\n      <skipped message=\"%s\"/>\n    </testcase>\n", message)
		return
	case event.Error, event.NotRun:
		s.errors++
		element = "error"
	default:
		s.failures++
	}
	p := &page{source: &j.source}
	p.briefing(e)
	body := strings.ReplaceAll(escapeXML(strings.TrimSpace(p.String())), "&#xA;", "\n")
	fmt.Fprintf(&s.cases, ">\n      <%s type=\"%s\" message=\"%s\">%s</%[1]s>\n    </testcase>\n",
		element, escapeXML(cmp.Or(string(e.Cause), string(e.State))), message, body)
}

func (j *junit) write(summary event.Summary) {
	all := junitTotals{ms: float64(summary.DurationMS)}
	for _, s := range j.suites {
		all.tests, all.failures, all.errors, all.skipped = all.tests+s.tests, all.failures+s.failures, all.errors+s.errors, all.skipped+s.skipped
	}
	w := bufio.NewWriter(j.w)
	defer w.Flush() //nolint:errcheck // the writer under it keeps the error for Close
	fmt.Fprintf(w, "%s<testsuites name=\"pawl %s\" %s>\n", xml.Header, escapeXML(j.started.Command), all)
	for _, name := range slices.Sorted(maps.Keys(j.suites)) {
		s := j.suites[name]
		fmt.Fprintf(w, "  <testsuite name=\"%s\" %s>\n", escapeXML(name), s.junitTotals)
		if properties := j.properties(); properties != "" {
			fmt.Fprintf(w, "    <properties>%s</properties>\n", properties)
		}
		_, _ = s.cases.WriteTo(w)
		if len(s.remarks) > 0 {
			fmt.Fprintf(w, "    <system-out>%s</system-out>\n", escapeXML(strings.Join(s.remarks, "\n")))
		}
		fmt.Fprintln(w, "  </testsuite>")
	}
	fmt.Fprintln(w, "</testsuites>")
}

func (j *junit) properties() (s string) {
	if j.started.Base != "" {
		s += fmt.Sprintf(`<property name="base" value="%s"/>`, escapeXML(j.started.Base))
	}
	if j.started.Seed != 0 {
		s += fmt.Sprintf(`<property name="seed" value="%d"/>`, j.started.Seed)
	}
	return s
}

func escapeXML(s string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(safe(s))) // a Builder does not fail
	return b.String()
}
