package host

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const bom = "\ufeff"

// plain blanks a byte order mark, which keeps every offset.
func plain(data []byte) []byte {
	if rest, ok := bytes.CutPrefix(data, []byte(bom)); ok {
		return append([]byte("   "), rest...)
	}
	return data
}

// uncommented is plain for JSON that may have comments, as Gemini CLI allows.
func uncommented(data []byte) []byte {
	data = bytes.Clone(plain(data))
	for i, quoted := 0, false; i < len(data); i++ {
		rest, end := data[i:], 0
		switch {
		case quoted && rest[0] == '\\':
			i++
		case rest[0] == '"':
			quoted = !quoted
		case quoted:
		case bytes.HasPrefix(rest, []byte("//")):
			if end = bytes.IndexAny(rest, "\r\n"); end < 0 {
				end = len(rest)
			}
		case bytes.HasPrefix(rest, []byte("/*")) && bytes.Contains(rest[2:], []byte("*/")):
			end = bytes.Index(rest[2:], []byte("*/")) + 4
		}
		for j := range end {
			if rest[j] != '\n' {
				rest[j] = ' '
			}
		}
	}
	return data
}

// A document is a JSON file that is edited in place, so that all else in it stays byte for byte.
type document struct{ text string }

// A node is a value in a document. from is where its key starts, or start if it has none.
type node struct {
	key              string
	from, start, end int
	raw              []byte // without comments
}

func (d document) root() (node, error) {
	data := uncommented([]byte(d.text))
	if !utf8.Valid(data) {
		return node{}, errors.New("it is not UTF-8")
	}
	var raw json.RawMessage
	if err := json.Unmarshal(data, &raw); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			err = fmt.Errorf("line %d: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
		}
		return node{}, err
	}
	if raw[0] != '{' {
		return node{}, errors.New("it is not a JSON object")
	}
	start := bytes.IndexByte(data, '{')
	return node{from: start, start: start, end: start + len(raw), raw: raw}, nil
}

// children lists the members of an object or the elements of an array.
func (n node) children() []node {
	if len(n.raw) == 0 || n.raw[0] != '{' && n.raw[0] != '[' {
		return nil
	}
	var children []node
	decoder := json.NewDecoder(bytes.NewReader(n.raw))
	for _, _ = decoder.Token(); decoder.More(); { // root has checked the syntax
		rest := bytes.TrimLeft(n.raw[decoder.InputOffset():], ", \t\r\n")
		child := node{from: n.end - len(rest)}
		if n.raw[0] == '{' {
			key, _ := decoder.Token()
			child.key, _ = key.(string)
		}
		_ = decoder.Decode((*json.RawMessage)(&child.raw))
		child.end = n.start + int(decoder.InputOffset())
		child.start = child.end - len(child.raw)
		children = append(children, child)
	}
	return children
}

// member returns the last member with a key, which is the one that counts.
func (n node) member(key string) (node, bool) {
	for _, child := range slices.Backward(n.children()) {
		if child.key == key {
			return child, true
		}
	}
	return node{}, false
}

// at follows keys from the root.
func (d document) at(keys ...string) (node, bool) {
	n, err := d.root()
	ok := err == nil
	for i := 0; ok && i < len(keys); i++ {
		n, ok = n.member(keys[i])
	}
	return n, ok
}

func lineEnd(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// indentAt is the white space that starts the line of an offset.
func (d document) indentAt(offset int) string {
	line := d.text[strings.LastIndexByte(d.text[:offset], '\n')+1:]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// add puts a value last in a container, indented as the file is. remove undoes it exactly.
func (d *document) add(in node, key string, value json.RawMessage) {
	unit, eol, outer := "  ", lineEnd(d.text), d.indentAt(in.start)
	if root, _ := d.root(); len(root.children()) > 0 && d.indentAt(root.children()[0].from) != "" {
		unit = d.indentAt(root.children()[0].from)
	}
	var text bytes.Buffer
	if text.WriteString("\n" + outer + unit); key != "" {
		fmt.Fprintf(&text, "%s: ", marshal(key))
	}
	_ = json.Indent(&text, value, outer+unit, unit) // marshal made it
	item := strings.ReplaceAll(text.String(), "\n", eol)
	if children := in.children(); len(children) > 0 {
		d.splice(children[len(children)-1].end, 0, ","+item)
	} else {
		d.splice(in.start+1, 0, item+eol+outer)
	}
}

// remove takes a child out of its container, with its comma, and leaves any comment near it.
func (d *document) remove(in, child node) {
	children := in.children()
	from, end := len(strings.TrimRight(d.text[:child.from], " \t")), child.end
	if head, ok := strings.CutSuffix(d.text[:from], "\n"); ok {
		// The line end stays if it may close a comment.
		if head = strings.TrimSuffix(head, "\r"); in.raw[len(head)-1-in.start] == head[len(head)-1] && head[len(head)-1] != ' ' {
			from = len(head)
		}
	}
	switch {
	case len(children) == 1:
		if closing := lineEnd(d.text) + d.indentAt(in.start); strings.HasPrefix(d.text[end:], closing) {
			end += len(closing)
		}
		d.splice(from, end-from, "")
	case children[0].from == child.from:
		d.splice(end+bytes.IndexByte(in.raw[end-in.start:], ','), 1, "")
		d.splice(from, end-from, "")
	default:
		d.splice(from, end-from, "")
		d.splice(in.start+bytes.LastIndexByte(in.raw[:child.from-in.start], ','), 1, "")
	}
}

func (d *document) splice(at, length int, with string) {
	d.text = d.text[:at] + with + d.text[at+length:]
}
