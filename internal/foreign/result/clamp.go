package result

import (
	"bufio"
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"strconv"
)

// MaxText is how many bytes of one text, attribute or string are read. The standard
// decoders would hold all of it, and a test's output may be most of a report.
const MaxText = 1 << 20

// maxDepth is how far XML elements may nest.
const maxDepth = 100

// NewXML returns a decoder that cuts long texts, and takes the control characters
// that runners copy from a test's output although XML forbids them.
func NewXML(in *bufio.Reader) *xml.Decoder {
	d := xml.NewDecoder(&xmlClamp{in: in, until: "<"})
	d.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // it is UTF-8 by now
	return d
}

type xmlClamp struct {
	in *bufio.Reader
	// until ends the present stretch: text, a tag, a quoted value, CDATA or a comment.
	until  string
	length int
}

func (c *xmlClamp) Read(p []byte) (int, error) {
	b, err := c.ReadByte()
	if err != nil {
		return 0, err
	}
	return copy(p, []byte{b}), nil
}

func (c *xmlClamp) ReadByte() (byte, error) {
	for {
		b, err := c.in.ReadByte()
		if err != nil {
			return 0, err
		}
		if next := c.after(b); next != "" {
			c.until, c.length = next, 0
			return b, nil
		}
		// The cut comes before a plain character or an entity, so that it splits nothing.
		if c.length < MaxText || c.length == MaxText && b >= 0x80 && b < 0xC0 {
			c.length = min(c.length+1, MaxText)
			if b == '&' && len(c.until) == 1 && c.dropsEntity() {
				continue
			}
			if b < ' ' && b != '\n' && b != '\t' && b != '\r' && b != 0x1b {
				continue
			}
			if b == 0x1b {
				return escape, nil
			}
			return b, nil
		}
		c.length = MaxText + 1
	}
}

// escape stands in for the character that starts a colour code, which XML cannot hold.
const escape = 0x7f

// after returns what ends the next stretch, if b ends this one.
func (c *xmlClamp) after(b byte) string {
	switch {
	case c.until == ">" && b == '"':
		return `"`
	case c.until == ">" && b == '\'':
		return "'"
	case b != c.until[0] || !c.follows(c.until[1:]):
		return ""
	case c.until == ">":
		return "<"
	case c.until == "<" && c.follows("![CDATA["):
		return "]]>"
	case c.until == "<" && c.follows("!--"):
		return "-->"
	}
	return ">"
}

func (c *xmlClamp) follows(text string) bool {
	next, _ := c.in.Peek(len(text)) // less is no match
	return string(next) == text
}

// dropsEntity skips the entity that has begun, if the cut would split it or it names a forbidden character.
func (c *xmlClamp) dropsEntity() bool {
	next, _ := c.in.Peek(10) // less is the end of the report
	name, _, closed := bytes.Cut(next, []byte(";"))
	if c.length+len(next) >= MaxText {
		c.length = MaxText + 1
		return true
	}
	digits, base := bytes.TrimPrefix(name, []byte("#")), 10
	if !closed || len(digits) == len(name) {
		return false
	}
	if hex, ok := bytes.CutPrefix(digits, []byte("x")); ok {
		digits, base = hex, 16
	}
	code, err := strconv.ParseUint(string(digits), base, 32)
	if err != nil || code >= ' ' || code == '\n' || code == '\t' || code == '\r' {
		return false
	}
	_, _ = c.in.Discard(len(name) + 1) // they were peeked
	return true
}

// NewJSON returns a decoder that cuts long strings.
func NewJSON(in io.Reader) *json.Decoder { return json.NewDecoder(&jsonClamp{in: in}) }

type jsonClamp struct {
	in          io.Reader
	quoted, cut bool
	length      int
	// escaped counts the bytes that are left of an escape; it is -1 just after the backslash.
	escaped int
}

func (c *jsonClamp) Read(p []byte) (kept int, err error) {
	for kept == 0 && err == nil && len(p) > 0 {
		var n int
		n, err = c.in.Read(p)
		for _, b := range p[:n] {
			if c.keeps(b) {
				p[kept] = b
				kept++
			}
		}
	}
	return kept, err
}

func (c *jsonClamp) keeps(b byte) bool {
	c.length++
	switch {
	case c.escaped < 0 && b == 'u':
		c.escaped = 4
	case c.escaped != 0:
		c.escaped = max(c.escaped-1, 0)
	case b == '"':
		c.quoted, c.cut, c.length = !c.quoted, false, 0
	case c.quoted:
		if c.cut = c.length > MaxText; b == '\\' {
			c.escaped = -1
		}
	}
	return !c.cut
}

// Members calls read with each key of the object that comes next. read decodes the value,
// or returns false to have it skipped.
func Members(d *json.Decoder, read func(key string) (bool, error)) error {
	return within(d, '{', func() error {
		token, err := d.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		if done, err := read(key); done || err != nil {
			return err
		}
		return skip(d)
	})
}

// Elements calls read for each element of the array that comes next.
func Elements(d *json.Decoder, read func() error) error { return within(d, '[', read) }

func within(d *json.Decoder, opening json.Delim, read func() error) error {
	token, err := d.Token()
	if err != nil || token == nil {
		return err
	}
	if token != opening {
		return fmt.Errorf("%.20q stands where %q should", fmt.Sprint(token), opening)
	}
	for d.More() {
		if err := read(); err != nil {
			return err
		}
	}
	_, err = d.Token()
	return err
}

// skip passes over a value without holding it.
func skip(d *json.Decoder) error {
	for depth := 0; ; {
		token, err := d.Token()
		switch token {
		case json.Delim('{'), json.Delim('['):
			depth++
		case json.Delim('}'), json.Delim(']'):
			depth--
		}
		if depth > maxDepth {
			return errDeep
		}
		if err != nil || depth == 0 {
			return err
		}
	}
}

var errDeep = fmt.Errorf("it nests more than %d deep", maxDepth)
