package setup

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/project"
	"github.com/pawlspec/pawl/internal/store"
)

var (
	//go:embed files/gate.sh
	gateScript string
	//go:embed files/pawl.yml
	workflow string
)

const (
	shebang = "#!/bin/sh\n"
	// aside ends the name of a hook that pawl cannot add to, and so calls.
	aside      = ".before-pawl"
	callsAside = "[ ! -x \"$0" + aside + "\" ] || exec \"$0" + aside + "\" \"$@\"\n"
)

// HookPath returns the place on disk of the repository's pre-commit hook, and whether
// it is the repository's own rather than one that core.hooksPath shares with others.
func HookPath(ctx context.Context, repo *change.Repo) (file string, own bool, err error) {
	out, err := repo.Git(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks", "--git-common-dir")
	if err != nil {
		return "", false, err
	}
	dir, common, _ := strings.Cut(out, "\n")
	if strings.HasSuffix(dir, "/.husky/_") { // husky writes that folder, and runs the hooks above it
		dir = filepath.Dir(dir)
	}
	_, inGit := store.Inside(common, dir)
	_, inTree := store.Inside(repo.Top, dir)
	return filepath.Join(dir, "pre-commit"), inGit || inTree, nil
}

// HasGate reports whether a hook's content runs the project's gate.
func HasGate(repo *change.Repo, hook []byte) bool { return gateBlock(repo).Match(hook) }

func projectDir(repo *change.Repo) string { return cmp.Or(strings.TrimSuffix(repo.Prefix, "/"), ".") }

func gateBlock(repo *change.Repo) *regexp.Regexp {
	return regexp.MustCompile(`(?ms)^# pawl begins: ` + regexp.QuoteMeta(projectDir(repo)) + `\r?\n.*?^# pawl ends\r?\n`)
}

// Gate returns the edits that make git's pre-commit hook run `pawl gate` first, or that undo them.
func Gate(ctx context.Context, p *project.Project, repo *change.Repo, remove bool) (edits []store.Edit, note string, err error) {
	file, own, err := HookPath(ctx, repo)
	if err != nil || !own {
		return nil, "core.hooksPath is shared with other repositories, so pawl leaves it alone; for a commit gate, run `pawl gate` from " + file, err
	}
	hook, err := p.Edit(p.Rel(file), nil)
	if err != nil {
		return nil, "", err
	}
	moved, err := p.Edit(hook.Path+aside, nil)
	if err != nil {
		return nil, "", err
	}
	if remove {
		return withoutGate(repo, hook, moved), "", nil
	}
	// A hook in the working tree is for every clone, where this program's path means nothing.
	self, _ := os.Executable()
	if !strings.Contains(filepath.ToSlash(file), "/.git/") || self == "" {
		self = "pawl"
	}
	block := strings.NewReplacer("PROJECT", projectDir(repo), "DIR", event.Quote("./"+repo.Prefix), "SELF", event.Quote(self)).Replace(gateScript)
	info, _ := os.Stat(file)
	husky := strings.HasSuffix(filepath.Dir(file), ".husky")
	runs := info != nil && (info.Mode()&0o100 != 0 || husky)
	first, rest, _ := strings.Cut(string(hook.Old), "\n")
	switch hook.Executable = true; {
	case hook.Old == nil:
		hook.New = []byte(shebang + block)
	case HasGate(repo, hook.Old):
		hook.New = hook.Old
	case runs && regexp.MustCompile(`^#!.*\b(ba|da|z|k)?sh\b[^\r]*$`).MatchString(first):
		hook.New = []byte(first + "\n" + block + rest)
	case runs && husky && !strings.HasPrefix(first, "#!"):
		hook.New = []byte(block + string(hook.Old))
	case !runs || moved.Old != nil || store.IsLink(file):
		return nil, hook.Path + " is not a hook that pawl can add to; for a commit gate, make it executable and have it run `pawl gate`", nil
	default:
		moved.New, moved.Executable, hook.New = hook.Old, true, []byte(shebang+block+callsAside)
		return []store.Edit{moved, hook}, "", nil
	}
	return []store.Edit{hook}, "", nil
}

func withoutGate(repo *change.Repo, hook, moved store.Edit) []store.Edit {
	if !HasGate(repo, hook.Old) {
		return nil
	}
	switch hook.New = gateBlock(repo).ReplaceAll(hook.Old, nil); string(hook.New) {
	case shebang:
		hook.New = nil
	case shebang + callsAside:
		hook.New = moved.Old
		return []store.Edit{hook, moved}
	}
	return []store.Edit{hook}
}

// CI returns the edit that adds a GitHub Actions workflow, or that removes one which is as pawl wrote it.
func CI(p *project.Project, repo *change.Repo, remove bool) (edits []store.Edit, note string, err error) {
	name := strings.Join(slices.Insert(strings.FieldsFunc(repo.Prefix, func(r rune) bool { return r == '/' }), 0, "pawl"), "-")
	text := strings.NewReplacer("NAME", strconv.Quote(name), "DIR", strconv.Quote(projectDir(repo)), "GOMOD", strconv.Quote(repo.Prefix+"go.mod")).Replace(workflow)
	if p.Config.Language != "go" {
		text = regexp.MustCompile(`(?s)      - uses: actions/setup-go.*?\n      -`).ReplaceAllLiteralString(text, "      # Add the steps that install the project's own tools here.\n      -")
	}
	edit, err := p.Edit(p.Rel(filepath.Join(repo.Top, ".github", "workflows", name+".yml")), []byte(text))
	switch {
	case err != nil || remove && !bytes.Equal(edit.Old, edit.New):
		return nil, "", err
	case remove:
		edit.New = nil
	case edit.Old != nil:
		edit.New = edit.Old
	default:
		note = "the workflow needs pawl: set the repository variable PAWL_INSTALL to a command that puts it on the PATH"
	}
	return []store.Edit{edit}, note, nil
}
