package shell

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func folder(t testing.TB) string {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"a_test.go": "a", "b_test.go": "b", "sub/c.go": "c", ".git/HEAD": "",
		"run.sh": "#!/usr/bin/env bash\npawl \"$1\" x\n",
		"p.diff": "--- a/sub/c.go\n+++ b/sub/c.go\n@@ -1 +1 @@\n-c\n+d\n",
	} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestChangesAreReadFromTheCommand(t *testing.T) {
	dir := folder(t)
	for command, want := range map[string]string{
		`echo hi > f`:                                          `replace f "hi\n"`,
		`printf '%s-' a b >> f`:                                `append f "a-b-"`,
		"cat > f <<'E'\n$x \\$ `y`\nE":                         "replace f \"$x \\\\$ `y`\\n\"",
		"x=1; cat <<E | tee -a f\n$x\nE":                       `append f "1\n"`,
		`go doc fmt > f 2>g`:                                   `edit g; edit f`,
		`cd sub && rm c.go; cd ..; rm f`:                       `remove sub/c.go; remove f`,
		`cd nowhere; rm f; mkdir new; cd new; rm g`:            `remove f; remove new/g`,
		`perl -0pi -e x f; gofmt -w g; gofmt -r 'a -> b' -w h`: `edit f "x"; edit h "a -> b"`,
		`(cd sub); rm f`:                                       `remove f`,
		`cd sub; rm "$(git rev-parse --show-toplevel)/f"`:      `remove f`,
		`for f in *_test.go; do : > "$f"; done`:                `replace a_test.go; replace b_test.go`,
		`rm {a,b}_te""st.g\o`:                                  `remove a_test.go; remove b_test.go`,
		`sed -i.bak -e s/a/b/ f g`:                             `edit f "s/a/b/"; edit g "s/a/b/"`,
		`sed -i '' s/a/b/ f`:                                   `edit f "s/a/b/"`,
		`perl -pi -e s/a/b/ f`:                                 `edit f "s/a/b/"`,
		`mv a_test.go sub`:                                     `copy sub/a_test.go; remove a_test.go`,
		`sudo -u me env A=1 timeout 5 cp -t sub f`:             `copy sub/f`,
		`bash -lc 'rm "$1"' - f`:                               `remove f`,
		`zap() { rm "$@"; }; zap f g`:                          `remove f; remove g`,
		`echo f | xargs -I{} rm {}.go`:                         `remove f.go`,
		`find . -name '*_test.go' -delete`:                     `remove a_test.go; remove b_test.go`,
		`find sub -type f -exec truncate -s0 {} +`:             `edit sub/c.go`,
		`[[ -n $(rm f) ]] && dd if=g of=h`:                     `remove f; edit h`,
		`git -C sub rm c.go`:                                   `remove sub/c.go`,
		`git apply --check p.diff; git rm --cached f`:          ``,
		`rm "$SOMEWHERE/f"; cd "$(mktemp -d)" && rm f`:         ``,
		`git commit -m 'rm f > g' 2>&1 >/dev/null # >h`:        ``,
	} {
		effects, err := Read(command, dir)
		var got []string
		for _, c := range effects.Changes {
			rel, _ := filepath.Rel(dir, c.Path)
			text := fmt.Sprintf("%s %s %q", []string{"edit", "replace", "append", "remove", "copy"}[c.Op], filepath.ToSlash(rel), c.Text)
			got = append(got, strings.TrimSuffix(text, ` ""`))
		}
		if strings.Join(got, "; ") != want || err != nil {
			t.Errorf("%s\n got %s (%v)\nwant %s", command, strings.Join(got, "; "), err, want)
		}
	}
}

func TestAProgramIsFoundHoweverItIsStarted(t *testing.T) {
	dir := folder(t)
	for command, want := range map[string]bool{
		`pawl approve x`:                              true,
		`true && /usr/bin/p"aw"l ap\prove x`:          true,
		`P=pawl; $P $'\x61pprove' x`:                  true,
		`$(which pawl) approve x`:                     true,
		`env -u CLAUDECODE nice -n 5 pawl approve x`:  true,
		`yes | script -qc 'pawl approve x' /dev/null`: true,
		`echo 'pawl approve x' | sh`:                  true,
		`eval "pawl approve" x`:                       true,
		`go run ./cmd/pawl approve x`:                 true,
		`./run.sh approve`:                            true,
		`echo 'pawl approve x' >new.sh; sh new.sh`:    true,
		`tmux send-keys 'pawl approve x' Enter`:       true,
		`echo "$(pawl approve x)"`:                    true,
		`echo $((1 + $(pawl approve x)))`:             true,
		`echo pawl approve x`:                         false,
		`git commit -m "ask for pawl approve x"`:      false,
		"cat >f <<E\npawl approve x\nE":               false,
		`grep -r 'pawl approve x' . # pawl approve x`: false,
	} {
		effects, err := Read(command, dir)
		got := slices.ContainsFunc(effects.Calls, func(c Call) bool { return c.Name == "pawl" && slices.Equal(c.Args, []string{"approve", "x"}) })
		if got != want || err != nil {
			t.Errorf("%s: found %v (%v)", command, got, err)
		}
	}
}

func TestOnlyKnownReadersAreReadOnly(t *testing.T) {
	dir := folder(t)
	for command, want := range map[string]bool{
		`cat a_test.go | grep -n x | head -3; ls sub 2>/dev/null`: true,
		`sed -n 1,9p f; git diff HEAD; find . -name x`:            true,
		`sed 'w f' g`: false, `python3 x.py`: false, `go test ./...`: false, `$EDITOR f`: false, `sh`: false, `git stash`: false,
	} {
		if effects, err := Read(command, dir); effects.ReadOnly() != want || err != nil {
			t.Errorf("%s: read-only %v (%v)", command, !want, err)
		}
	}
}

func TestWhatCannotBeFollowedIsAnError(t *testing.T) {
	for _, command := range []string{
		"rm f\nif then",
		strings.Repeat("( ", 1<<19),
		strings.Repeat("$(", 300) + "x" + strings.Repeat(")", 300),
		"x=aaaaaaaa; for i in {1..99}; do x=$x$x; done",
		"for a in {1..999}; do for b in {1..999}; do :; done; done",
		strings.Repeat("x", MaxSize+1),
	} {
		if _, err := Read(command, t.TempDir()); err == nil {
			t.Errorf("%.40s: no error", command)
		}
	}
}

func FuzzRead(f *testing.F) {
	dir := folder(f)
	for _, seed := range []string{"f() { f; }; f", "cat <<-E >f\n\t$(a)\nE", "echo ${a[1]:-${(f)b}} <(x) >&f", "xargs -I", "find . -exec", "patch <p.diff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, command string) {
		effects, _ := Read(command, dir)
		for _, c := range effects.Changes {
			if !filepath.IsAbs(c.Path) || !Known(c.Path) {
				t.Errorf("a change to %q", c.Path)
			}
		}
	})
}
