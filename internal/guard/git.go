package guard

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/shell"
	"github.com/pawlspec/pawl/internal/store"
)

// gitsOwn are the common verbs. No alias can take the name of one, so none is looked up.
const gitsOwn = `add am apply bisect blame branch cat-file checkout cherry-pick clean clone commit commit-tree config describe diff
	fast-import fetch grep help init log ls-files ls-tree merge merge-base mv pull push rebase reflog remote reset restore
	rev-list rev-parse revert rm shortlog show stash status submodule switch tag version worktree`

func roundGate(how string) *contract.Refusal {
	return refuse("gate", "commit plainly, and mend what the gate names; if you cannot, "+AskPerson, "%s would get round the commit gate", how)
}

func (p *Plan) git(ctx context.Context, c shell.Call, g shell.Git) *contract.Refusal {
	if !shell.Known(g.Dir) {
		g.Dir = p.root
	}
	g.Dir = store.Resolve(g.Dir)
	repo := &change.Repo{Root: g.Dir}
	if g.Verb != "" && !oneOf(g.Verb, gitsOwn) {
		if !shell.Known(g.Verb) {
			return refuse("gate", "write the command's name out", "pawl cannot tell which of git's commands this runs")
		}
		if alias, _ := repo.Git(ctx, "config", "--get", "alias."+g.Verb); alias != "" {
			words := strings.Fields(strings.TrimPrefix(strings.TrimPrefix(alias, "!"), "git "))
			if i := slices.Index(words, "commit"); i >= 0 {
				words = words[i:]
			}
			g.Verb, g.Args = append(words, "")[0], append(words[min(1, len(words)):], g.Args...)
		}
	}
	a := shell.Split(g.Args, "m F C c t S? u? b B s e message file author date template source exclude fixup squash trailer")
	switch g.Verb {
	case "restore": // where -S takes no value, as in -SW
		a = shell.Split(g.Args, "s source")
	case "commit": // where -s and -e take no value
		a = shell.Split(g.Args, "m F C c t S? u? message file author date template fixup squash trailer")
	}
	p.Repairs = p.Repairs && (a.Has("abort") || oneOf(g.Verb, "status diff log show"))
	if everywhere := g.Verb == "config" && a.Has("global", "system"); !everywhere && !p.concerns(g.Dir) {
		return nil
	}
	if r := keepsGate(c, g, a); r != nil {
		return r
	}
	if g.Verb == "commit" && !a.Has("dry-run", "help", "h") {
		p.Commits = append(p.Commits, g.Dir)
	}
	p.Stages = p.Stages || oneOf(g.Verb, "add rm mv stage") || g.Verb == "commit" && (a.Has("a", "all") || len(a.Operands) > 0)
	p.Moves = p.Moves || oneOf(g.Verb, "merge pull rebase switch checkout reset cherry-pick revert am bisect") ||
		g.Verb == "stash" && !slices.Contains(a.Operands, "list") && !slices.Contains(a.Operands, "show")
	p.discards(ctx, repo, g, a)
	return nil
}

// concerns reports whether a folder is in a repository that pawl guards, and not in a scratch one.
func (p *Plan) concerns(dir string) bool {
	_, within := store.Inside(p.root, dir)
	_, above := store.Inside(dir, p.root)
	return within || above || Root(dir) != ""
}

// Root returns the nearest folder, from dir upwards, that has pawl's config or records, or "".
// A nested go.mod, which makes a root for other commands, is no way out of a project's rules.
func Root(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		for _, marker := range []string{"pawl.toml", ".pawl"} {
			if _, err := os.Lstat(filepath.Join(dir, marker)); err == nil {
				return dir
			}
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

func keepsGate(c shell.Call, g shell.Git, a shell.Args) *contract.Refusal {
	moves := func(setting string) bool {
		setting = strings.ToLower(setting)
		return strings.Contains(setting, "hookspath") || strings.HasPrefix(setting, "include") ||
			strings.HasPrefix(setting, "alias.") && (strings.Contains(setting, "commit") || strings.Contains(setting, "pawl"))
	}
	switch {
	case a.Abbreviates("no-verify", len("no-veri")), g.Verb == "commit" && a.Has("n"):
		return roundGate("--no-verify")
	case oneOf(g.Verb, "commit-tree fast-import"):
		return roundGate("git " + g.Verb)
	case g.Verb == "update-index" && a.Has("assume-unchanged", "skip-worktree"):
		return roundGate("hiding a file from git")
	case slices.ContainsFunc(g.Config, moves):
		return roundGate("that -c setting")
	case g.Verb == "config":
		words, unsets := a.Operands, a.Has("unset", "unset-all")
		if len(words) > 0 && oneOf(words[0], "set unset") {
			words, unsets = words[1:], true
		}
		reads := len(words) > 0 && words[0] == "get" || a.Has("get", "get-all", "get-regexp") || len(words) < 2 && !unsets
		if !reads && moves(strings.Join(words, " ")) {
			return roundGate("that setting")
		}
	case g.Verb == "commit":
		for name, value := range c.Vars {
			if strings.HasPrefix(name, "GIT_CONFIG") || oneOf(name, "SKIP HUSKY HUSKY_SKIP_HOOKS LEFTHOOK LEFTHOOK_EXCLUDE GIT_DIR") && value != "" {
				return roundGate("setting " + name)
			}
		}
	}
	return nil
}

// discards adds the writes by which git would throw away work that is not committed. An
// approval that a person has just given is such work.
func (p *Plan) discards(ctx context.Context, repo *change.Repo, g shell.Git, a shell.Args) {
	rev, paths := "", a.Operands
	switch {
	case g.Verb == "clean" && !a.Has("n", "dry-run"):
		args := []string{"--no-literal-pathspecs", "ls-files", "-z", "--others", "--directory"}
		if !a.Has("x", "X") || a.Has("X") {
			args = append(args, "--exclude-standard")
		}
		if a.Has("X") {
			args = append(args, "--ignored")
		}
		out, _ := repo.Git(ctx, slices.Concat(args, []string{"--"}, paths)...) // if it fails, so will the command
		for _, file := range names(out) {
			if folder := strings.HasSuffix(file, "/"); !folder || a.Has("d") || len(paths) > 0 {
				p.add(Write{Path: filepath.Join(g.Dir, file), Folder: folder, Undoes: true})
			}
		}
		return
	case g.Verb == "reset" && a.Has("hard"), oneOf(g.Verb, "checkout switch") && a.Has("f", "force", "discard-changes") && !slices.Contains(g.Args, "--"):
		rev, paths, repo.Root = "HEAD", []string{"."}, p.root
	case g.Verb == "restore" && (!a.Has("S", "staged") || a.Has("W", "worktree")):
		if rev = strings.Join(a.Values("s", "source"), ""); rev == "" && a.Has("S", "staged") {
			rev = "HEAD"
		}
	case g.Verb == "checkout" && len(paths) > 0 && !a.Has("b", "B", "ours", "theirs"):
		if repo.Commit(ctx, paths[0]) != "" {
			rev, paths = paths[0], paths[1:]
		}
	default:
		return
	}
	if len(paths) == 0 || strings.HasPrefix(rev, "-") {
		return
	}
	args := []string{"--no-literal-pathspecs", "diff", "--name-only", "-z", "--no-renames", "--no-ext-diff", "--relative"}
	if rev == "" {
		rev = ":0" // the index
	} else {
		args = append(args, rev)
	}
	out, _ := repo.Git(ctx, slices.Concat(args, []string{"--"}, paths)...)
	files := names(out)
	then, err := repo.ReadAt(ctx, rev, files...)
	for _, file := range files {
		p.add(Write{Path: filepath.Join(repo.Root, file), New: then[file], Unknown: err != nil, Undoes: true})
	}
}

func names(out string) []string { return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }) }
