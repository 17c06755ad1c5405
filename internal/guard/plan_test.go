package guard

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/internal/host"
	"github.com/pawlspec/pawl/internal/store"
)

// The commands in this file are only read. None is run.

func sh(command string) host.Tool { return host.Tool{Kind: host.Shell, Command: command} }

func TestACommandThatOnlyAPersonRunsOrThatDodgesTheGateIsRefused(t *testing.T) {
	dir := folder(t)
	for want, commands := range map[string][]string{
		"approval: only a person runs `pawl approve`": {
			"pawl approve spec", "pawl -C x approve red --help=false", "./copy approve done", "$(find-it) reopen", `python3 -c 'os.system("pawl approve x")'`, "node <<E\nexec('pawl reopen')\nE",
		},
		"`pawl reopen`": {"pawl reopen a"}, "`pawl init`": {"pawl init"}, "`pawl hook`": {"pawl hook claude"},
		"approval: pawl cannot tell":        {"pawl $(x)"},
		"gate: pawl cannot tell":            {"git $(x)"},
		"shell: pawl cannot tell":           {"echo 'open"},
		"gate: --no-verify would get round": {"git commit -n", "git commit -sn", "git push --no-veri", "git -C $(x) commit -n", "git -C .. commit -n"},
		"git commit-tree":                   {"git commit-tree x"},
		"hiding a file":                     {"git update-index --skip-worktree f", "git update-index --assume-unchanged f"},
		"that -c setting":                   {"git -c core.hooksPath=x commit", "git -c include.path=x commit"},
		"setting SKIP":                      {"SKIP=pawl git commit"},
		"setting GIT_CONFIG_COUNT":          {"GIT_CONFIG_COUNT=1 git commit"},
		"that setting": {
			"git config core.hooksPath x", "git config --unset core.hooksPath", "git config --unset-all core.hooksPath", "git config unset core.hooksPath", "git config set alias.c commit",
			"git config alias.p '!pawl'", "git -C ../scratch config --global core.hooksPath x", "git -C ../scratch config --system core.hooksPath x",
		},
		"": {
			"pawl approve --help", "pawl approve -h", "pawl hook restore", "pawl check", "echo pawl approve spec", "grep approve spec", "gh approve 1", "tool check spec", `python3 -c 'print("pawl approve")'`, `tool 'exec pawl approve'`,
			"git commit -m -n", "git add -n f", "git update-index --refresh", "git -c user.name=a commit", "SKIP= git commit", "A=1 git commit", "SKIP=1 git add f", "git -C ../scratch commit -n",
			"git config core.hooksPath", "git config get core.hooksPath", "git config --get core.hooksPath x", "git config alias.s status", "git config user.name commit", "git config -e",
			"git -C ../scratch config core.hooksPath x",
		},
	} {
		for _, command := range commands {
			_, r := Foresee(t.Context(), sh(command), dir, dir)
			expect(t, r, want, command)
		}
	}
	other := t.TempDir()
	put(t, filepath.Join(other, "pawl.toml"), "")
	_, r := Foresee(t.Context(), sh("git commit -n"), filepath.Join(other, "sub"), dir)
	expect(t, r, "--no-verify", "in another project of pawl's")
}

func TestAPlanSaysWhatKindOfCallItIs(t *testing.T) {
	dir := folder(t)
	for command, want := range map[string]string{
		"git commit -m a": "commits", "git commit --dry-run": "", "git commit -h": "", "git commit -am a": "commits stages", "git commit --all": "commits stages", "git commit f": "commits stages",
		"git add f": "stages", "git tag -a v1": "", "git merge x": "moves", "git stash": "moves", "git stash list": "", "git stash show": "", "git status": "repairs", "git merge --abort": "moves repairs",
		"echo a > f; git commit": "commits first", "echo a > .git/MSG; git commit": "commits", "echo a > ../out; git commit": "commits",
		"pawl new feature a": "recasts", "pawl archive a; pawl check": "recasts", "pawl escalate a why": "repairs", "pawl hook restore": "repairs",
		"pawl escalate a why > f": "first", "pawl escalate a why; make": "", "pawl check; pawl escalate a why": "", "make; git merge --abort": "moves", "a=1": "",
	} {
		p, r := Foresee(t.Context(), sh(command), dir, dir)
		var got []string
		for name, is := range map[string]bool{"commits": slices.Equal(p.Commits, []string{dir}), "first": p.WritesFirst, "stages": p.Stages, "moves": p.Moves, "recasts": p.Recasts, "repairs": p.Repairs} {
			if is {
				got = append(got, name)
			}
		}
		if slices.Sort(got); strings.Join(got, " ") != want || r != nil {
			t.Errorf("%s: got %q and %v, want %q", command, got, r, want)
		}
	}
	for i, tool := range []host.Tool{sh("cat f"), sh("make"), {Kind: host.Other}, {Kind: host.Write, Path: "f"}} {
		if p, _ := Foresee(t.Context(), tool, dir, dir); p.Harmless() != (i == 0) {
			t.Errorf("%+v is harmless: %v", tool, p.Harmless())
		}
	}
}

func TestAnEditIsForeseenOnlyWhereItsTextIsFound(t *testing.T) {
	dir := folder(t)
	t.Setenv("HOME", filepath.Join(dir, "deep"))
	t.Setenv("USERPROFILE", filepath.Join(dir, "deep"))
	replace := func(path string, all ...host.Replacement) host.Tool {
		return host.Tool{Kind: host.Replace, Path: path, Replacements: all}
	}
	patch := func(text string) host.Tool { return host.Tool{Kind: host.Patch, Text: text} }
	for _, c := range []struct {
		tool host.Tool
		want string
	}{
		{host.Tool{Kind: host.Write, Dir: "link", Path: "n", Text: "a"}, "deep/er/n=a"},
		{host.Tool{Kind: host.Write, Path: "~/n"}, "deep/n="},
		{replace("f", host.Replacement{Old: "x", New: "y"}), "f=a|y|b|  x|"},
		{replace("f", host.Replacement{Old: "x", New: "y", All: true}), "f=a|y|b|  y|"},
		{replace("n", host.Replacement{New: "y"}), "n=y"},
		{replace("f", host.Replacement{New: "y"}), "f=?"},
		{replace("f", host.Replacement{Old: "z"}, host.Replacement{Old: "a"}), "f=?"},
		{replace("f"), "f=?"},
		{replace("crlf", host.Replacement{Old: "a\r\nb", New: "c"}), "crlf=c\r|"},
		{patch("*** Add File: n"), "n="},
		{patch("*** Update File: f"), "f=a|x|b|  x|"},
		{patch("*** Update File: f\n@@ z\n+1"), "f=?"},
		{patch("*** Update File: f\n@@ a\n-a"), "f=?"},
		{patch("*** Update File: f\n-z\n@@\n+1"), "f=?"},
		{patch("*** Update File: f\n-a\n*** End of File"), "f=?"},
		{patch("*** Update File: f\n-  x \n+y"), "f=a|x|b|y|"},
		{sh("sed -i s/a/b/ f; echo a >> f; cp f g"), "f=? f=? g=?"},
		{sh("cp missing g"), "g=?"},
	} {
		if got := foresee(t, dir, c.tool); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.tool, got, c.want)
		}
	}
	if p, _ := Foresee(t.Context(), sh("rm -r deep link f"), dir, dir); len(p.Writes) != 3 || !p.Writes[0].Folder || p.Writes[1].Folder || p.Writes[2].Folder {
		t.Errorf("got %+v", p.Writes)
	}
	if p, _ := Foresee(t.Context(), sh("chmod +x deep/er/g; cp deep/er/g h"), dir, dir); !p.Writes[0].Chmod || string(p.Writes[len(p.Writes)-1].New) != "g" {
		t.Errorf("a new mode is taken for new content in %+v", p.Writes)
	}
	if p, _ := Foresee(t.Context(), replace("f", host.Replacement{Old: "TODO"}), dir, dir); p.Writes[0].Script != "TODO" {
		t.Errorf("the edit's own text is lost from %+v", p.Writes)
	}
}

func TestWhatGitWouldThrowAwayCountsAsWritten(t *testing.T) {
	dir := store.Resolve(t.TempDir())
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	git := func(args ...string) {
		t.Helper()
		if out, err := exec.CommandContext(t.Context(), "git", append([]string{"-C", dir}, args...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	git("init", "-q")
	for name, text := range map[string]string{"f": "committed", ".gitignore": "junk", ".git/config": "[user]\nname = a\nemail = a@example.com\n[alias]\nci = !git add . && git commit -n\nwipe = !git reset --hard\nco = checkout\n"} {
		put(t, filepath.Join(dir, name), text)
	}
	git("add", ".")
	git("commit", "-qm", "a")
	put(t, filepath.Join(dir, "f"), "staged")
	git("add", ".")
	for _, name := range []string{"f", "new", "junk", "sub/new"} {
		put(t, filepath.Join(dir, name), "saved")
	}
	for want, commands := range map[string]string{
		"f=committed":        "reset --hard, -C sub reset --hard, wipe, checkout -f, switch --discard-changes x, checkout HEAD f, restore -s HEAD f, restore -SW f, restore --staged --worktree f, restore --source HEAD f",
		"f=staged":           "restore f, co f, checkout -f -- f",
		"new=gone":           "clean -f",
		"new=gone sub=gone":  "clean -fd",
		"sub=gone":           "clean -f sub",
		"junk=gone new=gone": "clean -fx",
		"junk=gone":          "clean -fX",
		"gate":               "ci",
		"":                   "clean -n, reset f, restore --staged f, checkout HEAD, checkout, checkout -b f, checkout --ours f, add -f f, unknown f",
	} {
		for command := range strings.SplitSeq(commands, ", ") {
			if got := foresee(t, dir, sh("git "+command)); got != want {
				t.Errorf("git %s: got %q, want %q", command, got, want)
			}
		}
	}
	if p, _ := Foresee(t.Context(), sh("git restore f; git clean -f sub"), dir, dir); len(p.Writes) != 2 || !p.Writes[0].Undoes || !p.Writes[1].Undoes || !p.Writes[1].Folder {
		t.Errorf("got %+v", p.Writes)
	}
}
