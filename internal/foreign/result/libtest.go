package result

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
)

// A libtest reads what `cargo test` prints, since stable Rust writes no report.
type libtest struct {
	each        func(Case)
	class, file string
	// due is the number of tests that the present binary announced, or -1 between binaries.
	due      int
	cases    []Case
	printing *strings.Builder
	printed  map[string]*strings.Builder
	known    bool
}

func readLibtest(in *bufio.Reader, each func(Case)) error {
	l := libtest{each: each, due: -1}
	for {
		line, more, err := in.ReadLine()
		text := string(line)
		for more && err == nil { // the start of a long line is enough
			_, more, err = in.ReadLine()
		}
		switch {
		case errors.Is(err, io.EOF) && !l.known:
			return ErrUnknown
		case errors.Is(err, io.EOF) && l.due < 0:
			return nil
		case err == nil:
			err = l.line(text)
		}
		if err != nil {
			return err
		}
	}
}

func (l *libtest) line(text string) error {
	name, isHeading := strings.CutPrefix(text, "---- ")
	name, ends := strings.CutSuffix(name, " stdout ----")
	switch {
	case l.due < 0:
		l.between(text)
	case strings.HasPrefix(text, "test result: "):
		return l.finish()
	case isHeading && ends:
		l.printing = &strings.Builder{}
		l.printed[name] = l.printing
	case text == "failures:":
		l.printing = nil
	case l.printing != nil:
		if l.printing.Len() < MaxText {
			l.printing.WriteString(text + "\n")
		}
	case strings.HasPrefix(text, "test ") && strings.Contains(text, " ... "):
		name, verdict, _ := strings.Cut(text[len("test "):], " ... ")
		c := Case{Class: l.class, File: l.file, Name: strings.TrimSuffix(name, " - should panic")}
		if strings.HasPrefix(verdict, "ignored") {
			c.Status = Skipped
		} else if !strings.HasSuffix(verdict, "ok") {
			c.Status = Failed
		}
		l.cases = append(l.cases, c)
	case strings.HasPrefix(text, "     Running "), strings.HasPrefix(text, "   Doc-tests "):
		return ErrCut // the binary before it died
	}
	return nil
}

func (l *libtest) between(text string) {
	text = strings.TrimSpace(text)
	if target, ok := strings.CutPrefix(text, "Running "); ok {
		file, binary, _ := strings.Cut(strings.ReplaceAll(target, `\`, "/"), " (")
		binary = path.Base(binary)
		l.file, l.class = strings.TrimPrefix(file, "unittests "), binary[:max(0, strings.LastIndexByte(binary, '-'))]
	} else if crate, ok := strings.CutPrefix(text, "Doc-tests "); ok {
		l.file, l.class = "", crate
	} else if n := 0; strings.HasPrefix(text, "running ") {
		if _, err := fmt.Sscanf(text, "running %d test", &n); err == nil && n >= 0 {
			l.due, l.known, l.printed = n, true, map[string]*strings.Builder{}
		}
	}
}

func (l *libtest) finish() error {
	if len(l.cases) != l.due {
		return fmt.Errorf("%s announces %d tests and gives %d results", l.class, l.due, len(l.cases))
	}
	for _, c := range l.cases {
		if printed := l.printed[c.Name]; printed != nil {
			c.Text = printed.String()
		}
		l.each(c)
	}
	l.due, l.cases, l.printing = -1, nil, nil
	return nil
}
