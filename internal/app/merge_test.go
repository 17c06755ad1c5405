package app

import (
	"strings"
	"testing"
)

const shardFile = `{"v":1,"event":"run_started","command":"mutate"}
{"v":1,"event":"shard","index":1,"of":1,"plan":"p","min":80}
{"v":1,"event":"mutant","id":"m_1","state":"survived","kind":"sign","at":"a.go:1:1","original":"-a","replacement":"a"}
{"v":1,"event":"summary","mutants":{"survived":1}}
`

func TestAShardsFileIsReadHoweverItWasSaved(t *testing.T) {
	p, err := parsePart([]byte("\ufeff" + strings.ReplaceAll(shardFile, "\n", "\r\n\r\n")))
	if err != nil || len(p.events) != 1 || p.Min != 80 {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestAShardsFileThatLacksALineIsRefused(t *testing.T) {
	for line := range strings.Lines(shardFile) {
		if _, err := parsePart([]byte(strings.Replace(shardFile, line, "", 1))); err == nil {
			t.Errorf("accepted without %s", line)
		}
	}
}

func FuzzOneShardIsCompleteOnlyIfItIsTheOnlyOne(f *testing.F) {
	f.Add(shardFile)
	f.Add(strings.Replace(shardFile, `"of":1`, `"of":3`, 1))
	f.Fuzz(func(t *testing.T, text string) {
		if p, err := parsePart([]byte(text)); err == nil && (complete([]part{p}) == nil) != (p.Of == 1) {
			t.Errorf("shard %d of %d", p.Index, p.Of)
		}
	})
}
