package config

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/pawlspec/pawl/internal/event"
	_ "github.com/pawlspec/pawl/internal/seeded"
)

const sample = "version = 1\n[coverage]\nmin = 90\nstrict = [\"auth/**\"]\n[layers.unit]\nfiles = [\"**/*_test.go\"]\n"

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	want, err := Parse(File, []byte(sample))
	if err != nil || want.Coverage.Min != 90 {
		t.Fatal(want, err)
	}
	for name, text := range map[string]string{
		"CRLF": strings.ReplaceAll(sample, "\n", "\r\n"), "BOM": "\ufeff" + sample, "blank lines": strings.ReplaceAll(sample, "\n", "\n\n"),
		"letter case": strings.Replace(sample, "[coverage]\nmin", "[Coverage]\nMin", 1),
	} {
		got, err := Parse(File, []byte(text))
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestAMistakeIsNamedWithItsFix(t *testing.T) {
	for text, want := range map[string]string{
		"[coverage]\nmin = \"80\"":    "a number without quotes",
		"[coverage]\nmin = 0.8":       "percentage from 0 to 100",
		"[mutations]\nmin = 80":       `did you mean "mutation"`,
		"[ai]\napi_key = \"k\"":       "never from a project",
		"version = 2":                 "upgrade pawl",
		"[layers.a]\nmay_import = []": "which files are in the layer",
		"[paths]\nsrc = [\"[\"]":      "closed brackets",
	} {
		_, err := Parse(File, []byte(text))
		if misuse, ok := errors.AsType[*event.Misuse](err); !ok || !strings.Contains(misuse.Remedy, want) {
			t.Errorf("%q: got %#v, want a remedy with %q", text, err, want)
		}
	}
}

func configs() *rapid.Generator[Config] {
	words := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b", "c"}), 0, 3, rapid.ID)
	return rapid.Custom(func(t *rapid.T) Config {
		c := Default()
		c.Coverage = Threshold{float64(rapid.IntRange(1, 100).Draw(t, "min")), words.Draw(t, "strict")}
		c.Workflow.Approvals, c.Lanes.Impl = rapid.Bool().Draw(t, "approvals"), words.Draw(t, "lane")
		c.Commands.Lint = rapid.SampledFrom([]string{"", "a", "b"}).Draw(t, "lint")
		if rapid.Bool().Draw(t, "layer") {
			c.Layers = map[string]Layer{"x": {words.Draw(t, "files"), words.Draw(t, "may"), words.Draw(t, "may not")}}
		}
		return c
	})
}

func TestTheRulesThatApplyAreNeverLooserThanTheBases(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		base, now := configs().Draw(t, "base"), configs().Draw(t, "now")
		applied, _ := Stricter(base, now)
		if _, loose := Stricter(base, applied); len(loose) > 0 {
			t.Fatalf("still looser: %v", loose)
		}
		if _, loose := Stricter(now, now); len(loose) > 0 {
			t.Fatalf("looser than itself: %v", loose)
		}
	})
}

func FuzzParseNamesTheFileOrSucceeds(f *testing.F) {
	f.Add(sample)
	f.Add("[layers.a.b]\nc = 1")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Parse(File, []byte(text)); err != nil && !strings.HasPrefix(err.Error(), File) {
			t.Error(err)
		}
	})
}
