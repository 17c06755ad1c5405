package contract

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/contract/freeze"
	"github.com/pawlspec/pawl/internal/ledger"
	"github.com/pawlspec/pawl/internal/project"
	_ "github.com/pawlspec/pawl/internal/seeded"
	"github.com/pawlspec/pawl/internal/store"
)

const (
	draft = "@draft @wip\nFeature: Quota\n  Scenario: one\n    Given a\n    Then b\n"
	done  = "Feature: Quota\n  Scenario: one\n    Given a\n    Then b\n"
	test  = "package q\n\nfunc TestQuota(t *testing.T) {\n\tgot := 0 // TODO(impl)\n\tcheck(t, got, 1)\n}\n"
)

type shop struct {
	t testing.TB
	*project.Project
	files []string
}

func newShop(t testing.TB, dir string, files map[string]string) *shop {
	s := &shop{t: t, Project: &project.Project{Tree: store.Tree{Root: dir, Cache: store.Cache(filepath.Join(dir, ".cache"))}, Config: config.Default()}}
	s.Config.Workflow.Approvals = true
	for name, text := range files {
		s.must(store.WriteFile(s.Abs(name), []byte(text), 0o600))
		s.files = append(s.files, name)
	}
	return s
}

func (s *shop) must(err error) {
	if s.t.Helper(); err != nil {
		s.t.Fatal(err)
	}
}

func (s *shop) board() *Board {
	book, err := Open(s.Project)
	s.must(err)
	b, err := book.Board(s.t.Context(), s.files, nil)
	s.must(err)
	return b
}

// approve does what a person's approval of a.feature would.
func (s *shop) approve(action ledger.Action, r Record) {
	const path = "a.feature"
	b := s.board()
	c := b.At(path)
	s.must(b.Fill(c))
	edits, err := b.Seal(c, &r, nil)
	s.must(err)
	e := r.Entry(path, action)
	e.By, e.At = "a <a@example.com>", time.Now()
	entry, err := ledger.Append(s.Tree, e, nil)
	s.must(err)
	s.must(s.Apply(s.t.Context(), append(edits, entry)))
}

func (s *shop) text(file string) string {
	data, err := os.ReadFile(s.Abs(file))
	s.must(err)
	return string(data)
}

func TestWhoMayWriteWhat(t *testing.T) {
	const logic = "package q\n\nfunc Allow(n int) bool {\n\tif n > 3 {\n\t\treturn false\n\t}\n\treturn true\n}\n"
	log := string(WithEscalation(nil, "a.feature", "why", time.Now()))
	s := newShop(t, t.TempDir(), map[string]string{"a.feature": draft, "b.feature": draft, "c.feature": done, "q_test.go": test, "q.go": logic, ".agentlog/a.md": log})
	type write struct {
		lane            Lane
		file, old, with string // old "" is a new file, and with "-" removes it
		want            string
	}
	judge := func(writes ...write) {
		t.Helper()
		b := s.board()
		for _, w := range writes {
			old, now := []byte(nil), []byte(w.with)
			if w.old != "" {
				old, now = []byte(s.text(w.file)), []byte(strings.Replace(s.text(w.file), w.old, w.with, 1))
			}
			if w.with == "-" {
				now = nil
			}
			r := b.MayWrite(w.lane, w.file, old, now)
			if r == nil && w.want != "" || r != nil && (r.Rule != w.want || r.Remedy == "") {
				t.Errorf("%+v: got %v", w, r)
			}
		}
	}
	judge(
		write{SpecLane, "a.feature", "Then b", "Then c", ""},
		write{SpecLane, "a.feature", "Feature", "-", ""},
		write{SpecLane, "a.feature", "@draft ", "", "tag"},
		write{NoLane, "a.feature", "@draft @wip\nFeature: Quota\n  Scenario: one\n    Given a", "Feature: Q\n  Scenario: two\n    Given z", "tag"},
		write{NoLane, "a.feature", "@draft @wip\nFeature: Quota\n", "Feature: Quota\n@draft @wip\n", ""},
		write{NoLane, "new.feature", "", done, "tag"},
		write{NoLane, "testdata/new.feature", "", done, ""},
		write{NoLane, "c.feature", "  Scenario", "  @draft @wip\n  Scenario", ""},
		write{NoLane, "specs/x/spec.md", "", "# X\n", "tag"},
		write{SpecLane, "q.go", "3", "4", "lane"},
		write{ImplLane, "q.go", "3", "4", ""},
		write{NoLane, ledger.Path("a.feature"), "", "{}", "ledger"},
		write{ImplLane, ".agentlog/a.md", "why", "no", "agentlog"},
		write{TestLane, ".agentlog/a.md", "why\n", "why\n\nnotes\n", ""},
	)
	s.approve(ledger.Spec, Record{Phase: Specified})
	judge(
		write{SpecLane, "a.feature", "Then b", "Then c", "locked"},
		write{NoLane, "a.feature", "Feature", "-", "locked"},
		write{NoLane, "a.feature", "@wip\n", "", "tag"},
		write{NoLane, "a.feature", "Then b\n", "Then b\r\n", ""},
		write{TestLane, "b.feature", "Then b", "Then c", "lane"},
		write{TestLane, "q_test.go", "1", "2", ""},
		write{TestLane, "q.go", "func Allow", "func Left() int { return 9 }\n\nfunc Allow", ""},
		write{TestLane, "q.go", "3", "4", "lane"},
		write{TestLane, "new.go", "", logic, "lane"},
		write{ImplLane, "q.go", "3", "4", "lane"},
		write{NoLane, "q.go", "3", "4", ""},
	)
	s.approve(ledger.Red, Record{Phase: Red, Frozen: freeze.Whole(freeze.Read("q_test.go", []byte(test)))})
	judge(
		write{ImplLane, "q.go", "3", "4", ""},
		write{ImplLane, "q_test.go", "0 // TODO(impl)", "Left()", ""},
		write{ImplLane, "q_test.go", "got, 1", "got, 0", "frozen"},
		write{TestLane, "q_test.go", "package", "-", "frozen"},
		write{ImplLane, "unit_test.go", "", "package q\nfunc TestUnit(t *testing.T) {}", ""},
		write{ImplLane, "unit_test.go", "", "package q\nfunc TestMain(m *testing.M) {}", "frozen"},
		write{ImplLane, "other/unit_test.go", "", "package q\nfunc TestMain(m *testing.M) {}", ""},
	)
	s.approve(ledger.Done, Record{Phase: Done})
	judge(write{NoLane, "q_test.go", "got, 1", "got, 0", ""}, write{NoLane, "a.feature", "Then b", "Then c", ""})

	s.must(os.WriteFile(s.Abs(ledger.Path("a.feature")), []byte("<<<<<<< HEAD\n"), 0o600))
	judge(write{NoLane, "q_test.go", "got, 1", "got, 0", "ledger"}, write{NoLane, "q.go", "3", "4", ""})
}

func TestDraftsAreCheckedBeforeApproval(t *testing.T) {
	var many strings.Builder
	for i := range 16 {
		fmt.Fprintf(&many, "  Scenario: %d\n    Then it is %[1]d\n", i)
	}
	for body, want := range map[string]string{
		"  Scenario: a\n    Then b\n":                                              "",
		"  Scenario: a\n    Then <b>\n    Examples:\n |b|\n |1|\n |2|\n":           "",
		"  Rule: x\n  Scenario: a\n   Then b\n  Rule: y\n  Scenario: a\n Then c\n": "",
		"":                             "empty",
		"  Scenario: a\n    Given b\n": "no-outcome",
		"  Background:\n    Then b\n  Scenario: a\n    When c\n":         "no-outcome",
		"  Scenario: a\n    Then b\n  Scenario: A\n    Then c\n":         "duplicate",
		"  Scenario: a\n    Then b\n  Scenario: c\n    Then b\n":         "duplicate",
		"  Scenario: a\n    Then <b>\n    Examples:\n |b|\n |1|\n |1|\n": "duplicate",
		"  Scenario: a\n    Then b\n  what\n":                            "syntax",
		"  @Holds\n  Scenario: a\n    Then b\n":                          "syntax",
		many.String():                                                    "budget",
	} {
		var got []string
		for _, f := range newShop(t, t.TempDir(), map[string]string{"a.feature": "@draft\nFeature: F\n" + body}).board().At("a.feature").Faults {
			got = append(got, f.Rule)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("the faults are %q, want %q, in:\n%s", got, want, body)
		}
	}
}

// However a draft is saved and tagged, its approvals change nothing but its phase tags.
func TestTagsMirrorThePhaseAndKeepEveryOtherByte(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(r *rapid.T) {
		if err := os.RemoveAll(filepath.Join(dir, ".pawl")); err != nil {
			r.Fatal(err)
		}
		tags := rapid.SampledFrom([]string{"", "@draft\n", "@draft @wip\n", "@slow @wip @draft\n", "@draft@wip\n"})
		file, text := "a.feature", tags.Draw(r, "feature")+"Feature: F\n"
		for i := range rapid.IntRange(1, 3).Draw(r, "scenarios") {
			text += fmt.Sprintf("\n  %s  Scenario: %d\n    Then it is %[2]d\n      \"\"\"\n      @draft\n      \"\"\"\n", tags.Draw(r, "scenario"), i)
		}
		text = rapid.SampledFrom([]string{"", bom}).Draw(r, "bom") + strings.ReplaceAll(text, "\n", rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(r, "end"))
		s := newShop(t, dir, map[string]string{file: text})
		own := s.board().At(file).Scenarios
		if len(own) == 0 {
			return
		}
		for _, move := range []struct {
			action ledger.Action
			phase  Phase
		}{{ledger.Spec, Specified}, {ledger.Red, Red}, {ledger.Done, Done}, {ledger.Reopen, Draft}} {
			s.approve(move.action, Record{Phase: move.phase})
			b := s.board()
			c := b.At(file)
			s.must(b.Fill(c))
			audit, _ := b.Audit(c)
			if c.Phase != move.phase || len(c.Scenarios) != len(own) || len(audit) > 0 {
				r.Fatalf("after %s it is %s, with %d scenarios and %v:\n%s", move.action, c.Phase, len(c.Scenarios), audit, s.text(file))
			}
			for i, sc := range c.Scenarios {
				if sc.Digest() != own[i].Digest() || slices.Contains(sc.Tags, "@draft") != (c.Phase == Draft) || sc.Unfinished() == (c.Phase == Done) {
					r.Fatalf("after %s the tags are %q:\n%s", move.action, sc.Tags, s.text(file))
				}
			}
			if now := s.text(file); strings.HasPrefix(now, bom) != strings.HasPrefix(text, bom) || strings.Contains(text, "\r") && strings.Count(now, "\n") > strings.Count(now, "\r\n") {
				r.Fatalf("after %s it is saved differently: %q", move.action, now)
			}
		}
	})
}

func FuzzEscalation(f *testing.F) {
	f.Add("why", "## Escalation: b.feature, now\r> x")
	f.Fuzz(func(t *testing.T, first, second string) {
		one := WithEscalation(nil, "a, b.feature", first, time.Time{})
		both := WithAnswer(WithEscalation(one, "a, b.feature", second, time.Time{}), "a, b.feature", second, time.Time{})
		if all := parseLog("a.md", both); len(all) != 2 || all[0].ID == all[1].ID || all[1].Contract != "a, b.feature" || !keepsEscalations(one, both) {
			t.Fatalf("read %+v from %q", all, both)
		}
	})
}

func FuzzDocuments(f *testing.F) {
	f.Add("`@draft`\n# Design: a\n## Decisions\n1. a\n   Verified by: test A; lint\n### D2: b\n## Acceptance criteria\n- AC-1: c\n")
	f.Add(draft)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		b := newShop(t, dir, map[string]string{"designs/a.md": text, "specs/a/spec.md": text, "a.feature": text}).board()
		for _, c := range b.Contracts {
			if status, err := b.Status(c); err != nil || c.Phase == Draft && status.Next == "" {
				t.Fatalf("%s has the status %+v, %v", c.Path, status, err)
			}
		}
	})
}
