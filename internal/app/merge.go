package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/check"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/store"
)

// maxShards is the most parts that a command can be cut into.
const maxShards = 10000

// parseShard reads the value of --shard. For none, Of is 0.
func parseShard(typed string) (shard event.Shard, err error) {
	if typed == "" {
		return shard, nil
	}
	if _, err := fmt.Sscanf(typed+"\n", "%d/%d\n", &shard.Index, &shard.Of); err != nil || shard.Index < 1 || shard.Index > shard.Of || shard.Of > maxShards {
		return shard, event.Misusef(fmt.Sprintf("write it as I/N, such as 2/4, counting from 1, with N at most %d", maxShards), "--shard %s is not a shard", typed)
	}
	return shard, nil
}

// announce emits the shard, with a digest that is equal on machines which have the same code and plan.
func (s *Session) announce(ctx context.Context, shard event.Shard, w *gotest.Workspace, plan []string) {
	if repo, err := change.Open(ctx, w.Project.Root); err == nil {
		tree, _ := repo.Git(ctx, "rev-parse", "HEAD^{tree}") // there may be no commit yet
		plan = append(plan, tree)
	}
	for _, path := range slices.Sorted(maps.Keys(w.BuildInputs())) {
		if rel, own := store.Inside(w.Project.Root, path); own {
			data, _ := os.ReadFile(path) // the build reports a file that cannot be read
			plan = append(plan, rel, store.Digest(store.Lines(data)))
		}
	}
	shard.Plan = store.Digest(plan...)[:16]
	s.Emit(shard)
}

// A part is the file that one shard wrote.
type part struct {
	event.Shard
	name, command string
	events        []event.Event
}

// Merge joins the files that the shards of one command wrote, and reports them as that command would have.
func Merge(ctx context.Context, s *Session, files []string) error {
	p, err := s.Project(ctx)
	if err != nil {
		return err
	}
	if len(files) == 0 {
		return event.Misusef("name the files that the shards wrote with --out shard=FILE", "there is nothing to merge")
	}
	var parts []part
	for _, name := range files {
		read, err := readPart(p.Typed(name))
		if err != nil {
			return event.Misusef("run that shard again, with --shard I/N --out shard=FILE", "%s: %v", name, err)
		}
		read.name = name
		parts = append(parts, read)
	}
	slices.SortStableFunc(parts, func(a, b part) int { return a.Index - b.Index })
	if err := complete(parts); err != nil {
		return err
	}
	var mutants []event.Mutant
	ran := false
	for _, read := range parts {
		for _, e := range read.events {
			switch e := e.(type) {
			case event.Mutant:
				mutants = append(mutants, e)
			case event.Example:
				ran = ran || e.State != event.Skipped
			}
			s.Emit(e)
		}
	}
	for _, f := range check.MutationScore(mutants, parts[0].Min).Findings {
		s.Emit(f)
	}
	if parts[0].command == "run" && !ran && s.Actionable() == 0 {
		s.Emit(event.Finding{Check: "tests", Rule: "nothing-ran", Message: "no shard ran an example, so nothing was checked", Remedy: "give the tests what they need, or select others"})
	}
	return nil
}

// complete refuses parts, sorted by index, unless they are exactly those of one command.
func complete(parts []part) error {
	first, present := parts[0], map[int]*part{}
	for _, p := range parts {
		switch {
		case p.command != first.command || p.Of != first.Of:
			return event.Misusef("merge the shards of one command", "%s is shard %d/%d of pawl %s, but %s is shard %d/%d of pawl %s",
				first.name, first.Index, first.Of, first.command, p.name, p.Index, p.Of, p.command)
		case p.Plan != first.Plan:
			return event.Misusef("run every shard on the same commit, with the same arguments", "%s and %s come from different code or different arguments", first.name, p.name)
		case present[p.Index] != nil:
			return event.Misusef("name each shard once", "%s and %s are both shard %d/%d", present[p.Index].name, p.name, p.Index, p.Of)
		}
		present[p.Index] = &p
	}
	var missing change.Lines
	for i := 1; i <= first.Of; i++ {
		if present[i] == nil {
			missing = append(missing, i)
		}
	}
	if len(missing) > 0 {
		return event.Misusef("run what is missing, and name its file too", "missing: shard %s of %d", missing, first.Of)
	}
	return nil
}

func readPart(path string) (p part, err error) {
	data, err := store.ReadFile(path, maxPart)
	if err != nil {
		return p, errors.Unwrap(err)
	}
	return parsePart(data)
}

func parsePart(data []byte) (p part, err error) {
	var counted tally
	var summary *event.Summary
	n := 0
	for line := range strings.Lines(store.Text(data)) {
		if n++; strings.TrimSpace(line) == "" {
			continue
		}
		e, err := decodeEvent([]byte(line))
		if err != nil {
			return p, fmt.Errorf("line %d is not part of a shard's report: %w", n, err)
		} else if summary != nil {
			return p, fmt.Errorf("line %d follows the summary", n)
		}
		switch e := e.(type) {
		case nil:
		case event.RunStarted:
			p.command = e.Command
		case event.Shard:
			p.Shard = e
		case event.Summary:
			summary = &e
		case event.Fatal:
			return p, fmt.Errorf("the shard did not finish: %s", e.Message)
		default:
			p.events = append(p.events, e)
			counted.add(e)
		}
	}
	switch {
	case summary == nil:
		return p, errors.New("it has no summary, so it was cut short")
	case p.command == "" || p.Index < 1 || p.Index > p.Of || p.Of > maxShards:
		return p, errors.New("it was not written by a command with --shard")
	case !counted.agrees(*summary):
		return p, errors.New("it does not hold all that its summary counts")
	}
	return p, nil
}

// maxPart is the size in bytes of the largest file that is merged.
const maxPart = 512 << 20

// agrees reports whether the tally has seen all the events behind a summary.
func (t *tally) agrees(s event.Summary) bool {
	mine, theirs := t.summary.Mutants, s.Mutants
	return t.summary.Examples == s.Examples && t.actionable() == s.Actionable && (mine == theirs || mine != nil && theirs != nil && *mine == *theirs)
}

// decodeEvent reads a line of the agent stream. It returns nil for an event that merging has no use for.
func decodeEvent(line []byte) (event.Event, error) {
	var head struct {
		V     int
		Event string
	}
	if err := json.Unmarshal(line, &head); err != nil {
		return nil, err
	} else if head.V != event.Version {
		return nil, fmt.Errorf("its version is %d, and this pawl reads %d", head.V, event.Version)
	}
	decode := map[string]func([]byte) (event.Event, error){
		"run_started": decodeAs[event.RunStarted], "shard": decodeAs[event.Shard], "example": decodeAs[event.Example], "mutant": decodeAs[event.Mutant],
		"finding": decodeAs[event.Finding], "note": decodeAs[event.Note], "fatal": decodeAs[event.Fatal], "summary": decodeAs[event.Summary],
	}[head.Event]
	if decode == nil {
		return nil, nil //nolint:nilnil // as documented
	}
	return decode(line)
}

func decodeAs[E event.Event](line []byte) (event.Event, error) {
	var e E
	err := json.Unmarshal(line, &e)
	return e, err
}
