package result

import (
	"bufio"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
)

// readJUnit takes any nesting of suites, and several documents one after another.
func readJUnit(in *bufio.Reader, each func(Case)) (red bool, err error) {
	d := NewXML(in)
	var suites, files []string
	for depth, begun := 0, false; ; {
		token, err := d.Token()
		if errors.Is(err, io.EOF) && begun {
			return red, nil
		} else if err != nil {
			return red, err
		}
		switch t := token.(type) {
		case xml.StartElement:
			name := t.Name.Local
			if !begun && name != "testsuites" && name != "testsuite" {
				return false, ErrUnknown
			}
			begun = true
			switch name {
			case "testcase":
				c := Case{Suites: slices.Clip(suites)}
				if len(files) > 0 {
					c.File = files[len(files)-1]
				}
				if err := readCase(d, t, &c); err != nil {
					return red, err
				}
				each(c)
				continue
			case "testsuite":
				suites, files = append(slices.Clip(suites), Attr(t, "name")), append(files, Attr(t, "file"))
				fallthrough
			case "testsuites":
				red = red || Number(t, "failures")+Number(t, "errors") > 0
			case "failure", "error": // of a suite as a whole
				red = true
			}
			if depth++; depth > maxDepth {
				return red, errDeep
			}
		case xml.EndElement:
			if depth--; t.Name.Local == "testsuite" {
				suites, files = suites[:len(suites)-1], files[:len(files)-1]
			}
		}
	}
}

// Attr returns an attribute's value, or "".
func Attr(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return restore(a.Value)
		}
	}
	return ""
}

// Number returns an attribute's value as a whole number, or 0.
func Number(e xml.StartElement, name string) int {
	text := Attr(e, name)
	if text == "" {
		return 0
	}
	n, _ := strconv.Atoi(text) // what is no number counts nothing
	return n
}

func restore(text string) string { return strings.ReplaceAll(text, string(rune(escape)), "\x1b") }

func readCase(d *xml.Decoder, start xml.StartElement, c *Case) error {
	c.Class, c.Name, c.Line = Attr(start, "classname"), Attr(start, "name"), Number(start, "line")
	if file := Attr(start, "file"); file != "" {
		c.File = file
	}
	c.Seconds, _ = strconv.ParseFloat(strings.ReplaceAll(Attr(start, "time"), ",", ""), 64) // a time is optional
	switch strings.ToLower(Attr(start, "status")) {
	case "skipped", "disabled", "notrun", "untested":
		c.Status = Skipped
	case "failed", "fail", "failure":
		c.Status = Failed
	}
	for {
		token, err := d.Token()
		if _, ends := token.(xml.EndElement); ends || err != nil {
			return err
		}
		child, ok := token.(xml.StartElement)
		if !ok {
			continue
		}
		text, err := readText(d)
		if err != nil {
			return err
		}
		o := Outcome{Type: Attr(child, "type"), Message: Attr(child, "message"), Text: text}
		switch child.Name.Local {
		case "failure":
			o.Status = Failed
		case "error":
			o.Status = Errored
		case "skipped":
			if o.Status = Skipped; o.Type == "todo" {
				o.Status = Pending
			}
		case "system-out", "system-err":
			if len(c.Output) < MaxText {
				c.Output += text
			}
		}
		if o.Status > c.Status || o.Status == c.Status && c.Message+c.Text == "" && o.Status != Passed {
			c.Outcome = o
		}
	}
}

// readText reads to the end of the element that has begun.
func readText(d *xml.Decoder) (string, error) {
	var text strings.Builder
	for depth := 1; depth > 0; {
		token, err := d.Token()
		if err != nil {
			return "", err
		}
		switch t := token.(type) {
		case xml.StartElement:
			if depth++; depth > maxDepth {
				return "", errDeep
			}
		case xml.EndElement:
			depth--
		case xml.CharData:
			if text.Len() < MaxText {
				text.Write(t)
			}
		}
	}
	return restore(text.String()), nil
}
