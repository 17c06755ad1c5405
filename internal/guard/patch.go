package guard

import (
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/store"
)

// patch follows a patch in Codex's format, which OpenCode also takes.
func (p *Plan) patch(dir, text string) {
	lines := strings.Split(strings.TrimRight(store.Lines([]byte(text)), "\n"), "\n")
	header := func(line string) (verb, file string, ok bool) {
		verb, file, _ = strings.Cut(strings.TrimSpace(line), " File:")
		return verb, file, slices.Contains([]string{"*** Add", "*** Delete", "*** Update"}, verb) || verb == "*** End Patch"
	}
	for i := 0; i < len(lines); i++ {
		verb, file, ok := header(lines[i])
		if !ok || file == "" {
			continue
		}
		start := i + 1
		for ; i+1 < len(lines); i++ {
			if _, _, next := header(lines[i+1]); next {
				break
			}
		}
		w, body := Write{Path: typed(dir, strings.TrimSpace(file))}, lines[start:i+1]
		switch verb {
		case "*** Add":
			w.New = []byte{}
			for _, line := range body {
				w.New = append(w.New, strings.TrimPrefix(line, "+")+"\n"...)
			}
		case "*** Update":
			old, known := p.content(w.Path)
			if len(body) > 0 && strings.HasPrefix(body[0], "*** Move to:") {
				p.add(w)
				w.Path, body = typed(dir, strings.TrimSpace(strings.TrimPrefix(body[0], "*** Move to:"))), body[1:]
			}
			now, applied := applyHunks(store.Lines(old), body)
			w.New, w.Unknown, w.Script = []byte(now), !known || !applied, strings.Join(body, "\n")
		}
		p.add(w)
	}
	// The host may make more of a patch than this does.
	p.Opaque = p.Opaque || len(p.Writes) == 0
}

// applyHunks finds each hunk after the last, as Codex does: by its lines, and then ignoring the space around them.
func applyHunks(text string, body []string) (string, bool) {
	rest := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	var done, old, now, last []string
	// apply puts the hunk in, and reports whether it found its place.
	apply := func(atEnd bool) bool {
		at := seek(rest, old, atEnd)
		if at < 0 && len(now) > 0 && old[len(old)-1] == "" && now[len(now)-1] == "" {
			old, now = old[:len(old)-1], now[:len(now)-1]
			at = seek(rest, old, atEnd)
		}
		switch {
		case at < 0:
			return false
		case len(old) == 0: // with no context, lines go at the end
			last = append(last, now...)
		default:
			done, rest = append(append(done, rest[:at]...), now...), rest[at+len(old):]
		}
		old, now = nil, nil
		return true
	}
	for _, line := range body {
		switch {
		case strings.HasPrefix(line, "@@"):
			if !apply(false) {
				return "", false
			}
			if anchor := strings.TrimPrefix(line[2:], " "); anchor != "" {
				at := seek(rest, []string{anchor}, false)
				if at < 0 {
					return "", false
				}
				done, rest = append(done, rest[:at+1]...), rest[at+1:]
			}
		case line == "*** End of File":
			if !apply(true) {
				return "", false
			}
		case strings.HasPrefix(line, "+"):
			now = append(now, line[1:])
		case strings.HasPrefix(line, "-"):
			old = append(old, line[1:])
		default:
			line = strings.TrimPrefix(line, " ")
			old, now = append(old, line), append(now, line)
		}
	}
	ok := apply(false)
	return strings.Join(slices.Concat(done, rest, last), "\n") + "\n", ok
}

func seek(lines, want []string, atEnd bool) int {
	for _, trim := range []func(string) string{
		func(s string) string { return s },
		func(s string) string { return strings.TrimRight(s, " \t") },
		strings.TrimSpace,
	} {
		for at := 0; at+len(want) <= len(lines); at++ {
			if (!atEnd || at+len(want) == len(lines)) && slices.EqualFunc(lines[at:at+len(want)], want, func(a, b string) bool { return trim(a) == trim(b) }) {
				return at
			}
		}
	}
	return -1
}
