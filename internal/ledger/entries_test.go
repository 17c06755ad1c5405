package ledger

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pawlspec/pawl/internal/store"
)

const author = "A <a@example.com>"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func record(t *testing.T, tree store.Tree, e Entry, sign func(string) (string, error)) {
	t.Helper()
	e.Action, e.By, e.At = Spec, author, time.Unix(1, 0)
	edit := must(Append(tree, e, sign))
	if err := store.WriteFile(tree.Abs(edit.Path), edit.New, 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestDamageIsNamedWithItsLine(t *testing.T) {
	const good = `{"v":1,"contract":"c","action":"spec","by":"A","at":"2027-01-04T10:00:00Z"}`
	for _, c := range []struct{ old, with, want string }{
		{"{", "<<<<<<< HEAD\n{", ":2: the ledger is damaged: it holds a merge conflict"},
		{`"v":1`, `"v":2`, "format 2, which needs a newer pawl"},
		{"}", "", "is not an entry: unexpected end"},
		{`"v":1,`, "", "lacks"},
		{`"spec"`, `""`, "lacks"},
		{`"A"`, `""`, "lacks"},
		{`"at"`, `"on"`, "lacks"},
		{`"c"`, `"d"`, "belongs in .pawl/approvals/d.jsonl"},
		{"}", "}\n" + good, ":3: the ledger is damaged: the entry does not follow"},
		{good, "", "it is empty"},
	} {
		_, err := Parse(Path("c"), []byte("\n"+strings.Replace(good, c.old, c.with, 1)))
		if _, ok := errors.AsType[*Damage](err); !ok || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q for %q: got %v, want %q", c.with, c.old, err, c.want)
		}
	}
	if _, err := Added(Path("c"), []byte(good), []byte(strings.Replace(good, `"A"`, `"B"`, 1))); err == nil || !strings.Contains(err.Error(), "gone or changed") {
		t.Errorf("a rewritten entry: %v", err)
	}
	if _, err := Added(Path("c"), nil, []byte("{")); err == nil {
		t.Error("a new file may be damaged too")
	}
}

func TestWhatIsRecordedIsReadBack(t *testing.T) {
	tree := store.Tree{Root: t.TempDir()}
	if names := must(Contracts(tree)); names != nil {
		t.Errorf("no ledger has %v", names)
	}
	record(t, tree, Entry{Contract: "f/a.feature", Previous: "stale", Signature: "stale"}, nil)
	record(t, tree, Entry{Contract: "f/a.feature"}, nil)
	record(t, tree, Entry{Contract: "x.jsonl/b"}, nil)
	if err := os.WriteFile(tree.Abs(Dir+"/README"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	if names := must(Contracts(tree)); !slices.Equal(names, []string{"f/a.feature", "x.jsonl/b"}) {
		t.Errorf("the contracts are %v", names)
	}
	if got := must(Read(tree, "f/a.feature")); len(got) != 2 || got[0].Signature != "" || got[1].Place() != ".pawl/approvals/f/a.feature.jsonl:2" {
		t.Errorf("got %+v", got)
	}
	if text := string(must(tree.Read(Path("f/a.feature")))); !strings.Contains(text, author) || !strings.HasSuffix(text, "}\n") {
		t.Errorf("a person cannot read %q", text)
	}
	for path, want := range map[string]bool{Path("c"): true, Dir + "/README": false, Dir + "2/c.jsonl": false} {
		if Holds(path) != want {
			t.Errorf("%s is a ledger file: %v", path, !want)
		}
	}
}

func TestNothingIsAddedToADamagedFileOrWithoutItsSignature(t *testing.T) {
	tree, refused := store.Tree{Root: t.TempDir()}, errors.New("no key")
	if _, err := Append(tree, Entry{Contract: "c"}, func(string) (string, error) { return "", refused }); !errors.Is(err, refused) {
		t.Errorf("got %v", err)
	}
	if err := errors.Join(store.WriteFile(tree.Abs(Path("c")), []byte("{"), 0o666), os.Mkdir(tree.Abs(Path("folder")), 0o777)); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"c", "folder"} {
		_, errRead := Read(tree, name)
		if _, err := Append(tree, Entry{Contract: name}, nil); err == nil || errRead == nil {
			t.Errorf("%s: appending gives %v, and reading %v", name, err, errRead)
		}
	}
}

func TestAnApprovedEditCoversOnlyTheContentThatWasShown(t *testing.T) {
	now := time.Date(2027, 1, 4, 10, 0, 0, 0, time.UTC)
	e := NewEdit(map[string][]byte{"a.txt": []byte("a"), "gone": nil, "a.md": []byte("`@wip`\n# A\n")}, now)
	for _, c := range []struct {
		path string
		data []byte
		want bool
	}{
		{"a.txt", []byte("a"), true}, {"a.txt", []byte("b"), false}, {"a.txt", nil, false}, {"b.txt", []byte("a"), false},
		{"gone", nil, true}, {"gone", []byte{}, false},
		{"a.md", []byte("`@wip`\n# A\n"), true}, {"a.md", []byte("# A\n"), true}, {"a.md", []byte("# A\n`@wip`\n"), false},
	} {
		if e.Consents(c.path, c.data) != c.want {
			t.Errorf("%s holding %q: want %v", c.path, c.data, c.want)
		}
	}
	if e.Action = Spec; e.Consents("a.txt", []byte("a")) {
		t.Error("another action is no consent to an edit")
	}
	if !IsEdit(e.Contract) || IsEdit("a.feature") || !strings.Contains(e.Contract, "2027-01-04-") || e.Contract == NewEdit(nil, now).Contract {
		t.Errorf("the edit is named %s", e.Contract)
	}
}

func TestTagsCountInsideADocStringAndNotAfterIt(t *testing.T) {
	for _, fence := range []string{`"""`, "```"} {
		digest := func(inside, after string) string {
			return Digest("a.feature", fmt.Appendf(nil, "%sjson\na\n%s%s%s\nScenario: S\n", fence, inside, fence, after))
		}
		if plain := digest("", ""); digest("@wip\n", "") == plain || digest("", " \n@wip") != plain || digest("", "\n@a @b") == digest("", "\n@a@b") {
			t.Errorf("a doc string in %s is misread", fence)
		}
	}
}

func TestOnlyAListedKeySignsForItsOwner(t *testing.T) {
	if _, err := exec.LookPath("ssh-keygen"); err != nil {
		t.Skip(err)
	}
	t.Setenv("SSH_AUTH_SOCK", "")
	tree := store.Tree{Root: t.TempDir()}
	key := tree.Abs("key")
	must(exec.CommandContext(t.Context(), "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key).Output())
	public := string(must(os.ReadFile(key + ".pub")))
	s := Signers{File: "people", List: []byte("a@example.com " + public), Cache: store.Cache(t.TempDir())}
	record(t, tree, Entry{Contract: "c"}, func(payload string) (string, error) { return s.Sign(t.Context(), key, author, payload) })
	record(t, tree, Entry{Contract: "c"}, nil)
	entries := must(Read(tree, "c"))
	if err := s.Verify(t.Context(), entries[0]); err != nil || strings.ContainsAny(entries[0].Signature, "- \n") {
		t.Errorf("%q: %v", entries[0].Signature, err)
	}
	refused := func(err error, want string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	sign := func(key, by string) error { _, err := s.Sign(t.Context(), key, by, "{}"); return err }
	edited := entries[0]
	edited.text = strings.Replace(edited.text, `"spec"`, `"done"`, 1)
	refused(s.Verify(t.Context(), edited), "not one that people allows for a@example.com (")
	refused(s.Verify(t.Context(), entries[1]), "is not signed")
	refused(sign(key, "B <b@example.com>"), "people does not list the key "+key+" for b@example.com")
	refused(sign(key+"2", author), "cannot sign with "+key+"2: ")
	refused(sign("key::"+public, author), "key.pub: ") // it goes to the agent, and there is none
	refused(sign(public, author), "key.pub: ")
	t.Setenv("PATH", "")
	refused(s.Verify(t.Context(), entries[0]), "ssh-keygen is not installed")
	refused(sign(key, author), "ssh-keygen is not installed")
	s.Cache = store.Cache(key) // a file, so nothing can be written below it
	refused(s.Verify(t.Context(), entries[0]), key)
	refused(sign(key, author), key)
}
