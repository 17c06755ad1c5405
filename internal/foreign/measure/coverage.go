// Package measure reads what other tools measured: line coverage, and mutants.
package measure

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/internal/foreign/result"
	"github.com/pawlspec/pawl/internal/store"
)

// ErrUnknown is the error of a report in some other format.
var ErrUnknown = errors.New("is not in a format that pawl reads for this")

// Coverage says, for each line of each file that can run, whether it did.
type Coverage map[string]map[int]bool

// A Place gives the project's file that a report names, or "" if it is of no interest.
// The path may be from any of the roots.
type Place func(file string, roots []string) string

// Read adds an LCOV, Cobertura or JaCoCo report. An error completes the sentence "the report …".
func (c Coverage) Read(r io.Reader, place Place) error {
	in := bufio.NewReader(store.TextReader(r))
	head, _ := in.Peek(in.Size()) // a short report is all there
	if head = bytes.TrimSpace(head); len(head) == 0 {
		return result.ErrEmpty
	}
	read := c.readLCOV
	if head[0] == '<' {
		read = c.readXML
	}
	return explain(read(in, place))
}

func explain(err error) error {
	if errors.Is(err, ErrUnknown) {
		return err
	}
	return result.Explain(err)
}

// open returns where a file's lines go, or nil.
func (c Coverage) open(file string) map[int]bool {
	if file != "" && c[file] == nil {
		c[file] = map[int]bool{}
	}
	return c[file]
}

func (c Coverage) readLCOV(in *bufio.Reader, place Place) error {
	var lines map[int]bool
	known, open := false, false
	scanner := bufio.NewScanner(in)
	scanner.Buffer(nil, result.MaxText)
	for scanner.Scan() {
		key, value, _ := strings.Cut(strings.TrimSpace(scanner.Text()), ":")
		switch key {
		case "SF":
			lines, known, open = c.open(place(value, nil)), true, true
		case "end_of_record":
			lines, open = nil, false
		case "DA":
			number, rest, _ := strings.Cut(value, ",")
			count, _, _ := strings.Cut(rest, ",")
			line, errLine := strconv.Atoi(number)
			hits, errHits := strconv.ParseFloat(count, 64)
			if errLine != nil || errHits != nil {
				return fmt.Errorf("%.40q gives no line and count", scanner.Text())
			}
			if lines != nil {
				lines[line] = lines[line] || hits > 0
			}
		}
	}
	switch {
	case !known:
		return ErrUnknown
	case open && scanner.Err() == nil:
		return result.ErrCut
	}
	return scanner.Err()
}

func (c Coverage) readXML(in *bufio.Reader, place Place) error {
	var lines map[int]bool
	var roots []string
	d, root, folder := result.NewXML(in), "", ""
	for {
		token, err := d.Token()
		if errors.Is(err, io.EOF) && root != "" {
			return nil
		} else if err != nil {
			return err
		}
		e, ok := token.(xml.StartElement)
		if !ok {
			continue
		}
		if root == "" {
			if root = e.Name.Local; root != "coverage" && root != "report" || result.Attr(e, "clover") != "" {
				return ErrUnknown
			}
		}
		switch root + " " + e.Name.Local {
		case "coverage source":
			var text string
			if err := d.DecodeElement(&text, &e); err != nil {
				return err
			}
			roots = append(roots, strings.TrimSpace(text))
		case "coverage class":
			lines = c.open(place(result.Attr(e, "filename"), roots))
		case "report package":
			folder = result.Attr(e, "name")
		case "report sourcefile":
			lines = c.open(place(path.Join(folder, result.Attr(e, "name")), nil))
		case "coverage line", "report line":
			if line := result.Number(e, "number") + result.Number(e, "nr"); lines != nil {
				lines[line] = lines[line] || result.Number(e, "hits")+result.Number(e, "ci") > 0
			}
		}
	}
}
