package ledger

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/internal/store"
)

// digestLength is 128 bits, in hexadecimal.
const digestLength = 32

// Absent is the digest of a file that does not exist.
const Absent = "absent"

// Digest identifies what a file says. It ignores line ends, phase tags and, in Go
// files, format and comments other than directives. Nil data is a missing file.
func Digest(path string, data []byte) string {
	if data == nil {
		return Absent
	}
	text, _ := meaning(path, data)
	return store.Digest(text)[:digestLength]
}

// meaning returns the text that a digest covers, and the phase tags that it left out.
func meaning(path string, data []byte) (string, []string) {
	switch lower := strings.ToLower(path); {
	case source.IsGo(path):
		return source.Canonical(data), nil
	case strings.HasSuffix(lower, ".feature"), strings.HasSuffix(lower, ".md"):
		return withoutPhaseTags(path, store.Lines(data))
	case !utf8.Valid(data): // it has no lines
		return string(data), nil
	}
	return string(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))), nil
}

// withoutPhaseTags drops @draft and @wip from lines of tags, and spaces from the ends of lines, outside doc strings.
func withoutPhaseTags(path, text string) (string, []string) {
	var kept, dropped []string
	fence := ""
	for line := range strings.SplitSeq(strings.TrimRight(text, "\n"), "\n") {
		bare := strings.TrimSpace(line)
		if fence == "" || strings.HasPrefix(bare, fence) { // editors trim these as they save
			line = strings.TrimRight(line, " \t")
		}
		switch {
		case fence != "":
			if strings.HasPrefix(bare, fence) {
				fence = ""
			}
		case strings.HasPrefix(bare, `"""`), strings.HasPrefix(bare, "```"):
			fence = bare[:3]
		case strings.HasPrefix(bare, "@"), strings.HasPrefix(bare, "`@"):
			line = strings.Join(slices.DeleteFunc(strings.Fields(bare), func(word string) bool {
				tag := strings.ToLower(strings.Trim(word, "`"))
				if tag != "@draft" && tag != "@wip" {
					return false
				}
				dropped = append(dropped, fmt.Sprintf("%s:%d:%s", path, len(kept), tag))
				return true
			}), " ")
			if line == "" {
				continue
			}
		}
		kept = append(kept, line)
	}
	return strings.TrimRight(strings.Join(kept, "\n"), "\n"), dropped
}

// editsFolder has a file for each approved edit, so that no two branches write the same one.
const editsFolder = "_edits/"

// phaseTags is the list in which an approved edit notes the tags that its digests ignore.
const phaseTags = "phase_tags"

// IsEdit reports whether a name that Contracts returned is that of an approved edit.
func IsEdit(contract string) bool { return strings.HasPrefix(contract, editsFolder) }

// NewEdit returns the entry for consent to the given content of files. Nil is a deleted file.
func NewEdit(files map[string][]byte, now time.Time) Entry {
	e := Entry{Action: Edit, Files: map[string]string{}, Lists: map[string][]string{}}
	parts := []string{now.String()}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		e.Files[path] = Digest(path, files[path])
		parts = append(parts, path, e.Files[path])
		if _, tags := meaning(path, files[path]); tags != nil {
			e.Lists[phaseTags] = append(e.Lists[phaseTags], tags...)
		}
	}
	e.Contract = editsFolder + now.UTC().Format(time.DateOnly) + "-" + store.Digest(parts...)[:10]
	return e
}

// Consents reports whether the entry approves an edit that left a file with this content.
// A phase tag may have gone since, but a new one would hide a scenario.
func (e Entry) Consents(path string, data []byte) bool {
	if e.Action != Edit || e.Files[path] == "" || e.Files[path] != Digest(path, data) {
		return false
	}
	_, tags := meaning(path, data)
	return !slices.ContainsFunc(tags, func(tag string) bool { return !slices.Contains(e.Lists[phaseTags], tag) })
}
