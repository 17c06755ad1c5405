package host

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pawlspec/pawl/internal/store"
)

// Patience is how long a host waits for a hook. After that it lets the move through,
// so pawl must answer sooner.
const Patience = 15 * time.Minute

// A handler is one command in a host's settings.
type handler struct {
	Name      string `json:"name,omitempty"`
	Type      string `json:"type"`
	Command   string `json:"command"`
	Timeout   int64  `json:"timeout"`
	OnFailure string `json:"onFailure,omitempty"`
	Async     bool   `json:"async,omitempty"`
	If        string `json:"if,omitempty"`
}

// A group is the handlers for some tools. Without a matcher it is for all of them.
type group struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []handler `json:"hooks"`
}

// blocking is the handler of the hosts that can be told to block when a hook fails.
func blocking(m Moment, command string) handler {
	h := handler{Type: "command", Command: command, Timeout: int64(Patience.Seconds())}
	if m == Before {
		h.OnFailure = "block"
	}
	return h
}

// line is the shell command for a moment. A host lets a move through when its hook
// cannot run, so the shell refuses in pawl's place: but never a person's prompt, and a stop only once.
func (h Host) line(m Moment) string {
	const why = "pawl did not run. A person must put it on PATH (pawl doctor checks the rest), or take its hooks out of "
	refuse := fmt.Sprintf(`echo '%s%s' >&2; exit 2;`, why, h.settings)
	warn := fmt.Sprintf(`echo '{"systemMessage":"%s%s"}'`, why, h.settings)
	switch m {
	case Before, After, Reload:
		return fmt.Sprintf(`pawl hook %s || { [ $? = 2 ] || %s }`, h.Name, refuse)
	case Stop:
		again := `grep -q '"stop_hook_active": *true'`
		if mark := `"${TMPDIR:-/tmp}/pawl-held-$PPID" 2>/dev/null`; h.forgetsHolds {
			again = fmt.Sprintf(`{ rmdir %s || %s || ! mkdir %s; }`, mark, again, mark)
		}
		return fmt.Sprintf(`pawl hook %s || { [ $? = 2 ] && exit 2; %s && %s && exit 0; %s }`, h.Name, again, warn, refuse)
	}
	return fmt.Sprintf(`pawl hook %s || %s`, h.Name, warn)
}

// HeldBefore reports whether a stop that pawl cannot judge follows one that it refused. It needs no cache.
func (h Host) HeldBefore(e Event) bool {
	if !h.forgetsHolds || e.Moment != Stop {
		return e.Again
	}
	mark := filepath.Join(os.TempDir(), "pawl-held-"+store.Digest(e.Session)[:12])
	return os.Remove(mark) == nil || e.Again || os.Mkdir(mark, 0o700) != nil
}

func (h Host) isOurs(command string) bool {
	return strings.HasPrefix(command, "pawl hook "+h.Name+" || ")
}

// installed returns pawl's handler for an event, with the matcher of its group.
func (h Host) installed(d document, event string) (handler, string, bool) {
	list, _ := d.at("hooks", event)
	for _, n := range list.children() {
		var g group
		_ = json.Unmarshal(n.raw, &g) // the user's entries may have any shape
		if i := slices.IndexFunc(g.Hooks, func(k handler) bool { return h.isOurs(k.Command) }); i >= 0 {
			return g.Hooks[i], g.Matcher, true
		}
	}
	return handler{}, "", false
}

func (h Host) isCurrent(d document, k hook) bool {
	have, matcher, ok := h.installed(d, k.event)
	return ok && matcher == "" && have == h.handler(k.moment, h.line(k.moment))
}

// addHooks merges pawl's hooks into settings. It returns the containers that it had to make.
func (h Host) addHooks(d *document) (made []string, err error) {
	if _, err := d.root(); err != nil {
		return nil, err
	}
	container := func(empty string, keys ...string) (node, error) {
		if _, ok := d.at(keys...); !ok {
			parent, _ := d.at(keys[:len(keys)-1]...)
			d.add(parent, keys[len(keys)-1], json.RawMessage(empty))
			made = append(made, strings.Join(keys, "."))
		}
		n, _ := d.at(keys...)
		if n.raw[0] != empty[0] {
			return n, fmt.Errorf("%q should have the form %s", strings.Join(keys, "."), empty)
		}
		return n, nil
	}
	if _, err := container("{}", "hooks"); err != nil {
		return nil, err
	}
	for _, k := range h.hooks {
		if h.isCurrent(*d, k) {
			continue
		}
		h.dropHandlers(d, k.event)
		list, err := container("[]", "hooks", k.event)
		if err != nil {
			return nil, err
		}
		d.add(list, "", marshal(group{Hooks: []handler{h.handler(k.moment, h.line(k.moment))}}))
	}
	return made, nil
}

// dropHandlers takes pawl's handlers out of an event, and each group that held nothing else.
func (h Host) dropHandlers(d *document, event string) {
	list, _ := d.at("hooks", event)
	for _, g := range list.children() {
		handlers, _ := g.member("hooks")
		for _, n := range handlers.children() {
			var k handler
			if _ = json.Unmarshal(n.raw, &k); !h.isOurs(k.Command) {
				continue
			}
			if len(handlers.children()) == 1 {
				d.remove(list, g)
			} else {
				d.remove(handlers, n)
			}
			h.dropHandlers(d, event) // the offsets have moved
			return
		}
	}
}

// dropHooks undoes addHooks. A container that it made stays if the user has put something in it.
func (h Host) dropHooks(d *document, made []string) error {
	if _, err := d.root(); err != nil {
		return err
	}
	hooks, _ := d.at("hooks")
	for _, list := range hooks.children() {
		h.dropHandlers(d, list.key)
	}
	for _, name := range slices.Backward(made) {
		keys := strings.Split(name, ".")
		if n, ok := d.at(keys...); ok && strings.Trim(d.text[n.start:n.end], "{}[] \t\r\n") == "" {
			parent, _ := d.at(keys[:len(keys)-1]...)
			d.remove(parent, n)
		}
	}
	return nil
}

// Disarms says how a settings file with this content would stop pawl's hooks, or "" if it would not.
func (h Host) Disarms(path string, data []byte, isMain bool) string {
	if why := h.off(path, data); why != "" || !isMain {
		return why
	}
	for _, k := range h.hooks {
		if have, matcher, ok := h.installed(document{string(data)}, k.event); !ok || matcher != "" || have.Async || have.If != "" {
			return "it lacks pawl's " + k.event + " hook"
		}
	}
	return ""
}

// Settings is the file of a project that holds the host's hooks, or "" if a plugin does.
func (h Host) Settings() string { return h.settings }

// Essence returns the part of a settings file that bears on hooks. Hosts write to
// the rest themselves, as when a person allows a command for good.
func Essence(path string, data []byte) string {
	if !strings.HasSuffix(path, ".json") {
		return store.Lines(data)
	}
	root, err := document{string(data)}.root()
	if err != nil {
		return store.Lines(data)
	}
	var essence strings.Builder
	for _, key := range []string{"hooks", "hooksConfig", "disableAllHooks", "env"} {
		if n, ok := root.member(key); ok {
			fmt.Fprintf(&essence, "%s=%s\n", key, marshal(json.RawMessage(n.raw)))
		}
	}
	return essence.String()
}
