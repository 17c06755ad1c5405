package contract

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/store"
)

// General stands for the contract of an escalation about work that has none.
const General = "general"

// An Escalation is a question that an agent has put to a person.
type Escalation struct {
	ID       string
	Contract string
	At       string
	Why      string
}

func (b *Book) logDir() string { return path.Clean(b.Config.Paths.Agentlog) }

func (b *Book) isLog(file string) bool {
	return path.Dir(file) == b.logDir() && hasSuffixFold(file, ".md")
}

// LogPath returns the file of a contract's escalations.
func (b *Book) LogPath(slug string) string { return b.logDir() + "/" + slug + ".md" }

const (
	escalationHead = "## Escalation: "
	answerHead     = "## Answer: "
)

// WithEscalation returns a log with one more escalation.
func WithEscalation(log []byte, contract, why string, now time.Time) []byte {
	return withEntry(log, escalationHead, contract, why, now)
}

// WithAnswer returns a log with a person's answer, for the agent to read. The ledger is what resolves.
func WithAnswer(log []byte, contract, answer string, now time.Time) []byte {
	return withEntry(log, answerHead, contract, answer, now)
}

// withEntry quotes the text, so that none of it can pass for a heading.
func withEntry(log []byte, head, contract, text string, now time.Time) []byte {
	log = slices.Clone(log)
	if len(log) > 0 {
		log = append(log, '\n')
	}
	log = fmt.Appendf(log, "%s%s, %s\n\n", head, contract, now.UTC().Format(time.RFC3339))
	for line := range strings.SplitSeq(strings.TrimSpace(store.Lines([]byte(text))), "\n") {
		log = append(log, strings.TrimSpace("> "+line)+"\n"...)
	}
	return log
}

func parseLog(file string, data []byte) []Escalation {
	var all []Escalation
	var heads []string
	inside := false
	for i, line := range strings.Split(store.Lines(data), "\n") {
		line = strings.TrimSpace(line)
		if head, ok := strings.CutPrefix(line, escalationHead); ok {
			contract := head[:max(strings.LastIndex(head, ", "), 0)]
			all, heads, inside = append(all, Escalation{Contract: contract, At: event.At(file, i+1)}), append(heads, head), true
		} else if quoted, ok := strings.CutPrefix(line, ">"); ok && inside {
			all[len(all)-1].Why = strings.TrimSpace(all[len(all)-1].Why + "\n" + strings.TrimSpace(quoted))
		} else if strings.HasPrefix(line, "#") {
			inside = false
		}
	}
	seen := map[string]int{}
	for i := range all {
		said := heads[i] + "\n" + all[i].Why
		seen[said]++
		all[i].ID = store.Digest(said, fmt.Sprint(seen[said]))[:12]
	}
	return all
}

// lostEscalations returns those of one version of a log that another lacks.
func lostEscalations(file string, old, now []byte) []Escalation {
	kept := parseLog(file, now)
	return slices.DeleteFunc(parseLog(file, old), func(e Escalation) bool {
		return slices.ContainsFunc(kept, func(k Escalation) bool { return k.ID == e.ID })
	})
}

func keepsEscalations(old, now []byte) bool { return len(lostEscalations("", old, now)) == 0 }

func (b *Book) resolved(e Escalation) bool {
	if b.Standing(e.Contract).Path == "" {
		return false
	}
	r, err := b.Record(e.Contract)
	return err == nil && slices.Contains(r.Resolved, e.ID)
}

// Escalations returns those that no person has resolved.
func (b *Book) Escalations() ([]Escalation, error) {
	entries, _ := os.ReadDir(b.Tree.Abs(b.logDir())) // most projects have none
	var open []Escalation
	for _, entry := range entries {
		if file := b.logDir() + "/" + entry.Name(); b.isLog(file) && !entry.IsDir() {
			data, err := b.Tree.Read(file)
			if err != nil {
				return nil, err
			}
			open = append(open, slices.DeleteFunc(parseLog(file, data), b.resolved)...)
		}
	}
	return open, nil
}
