package event

import (
	"strings"
	"time"
)

// An Approval is one entry of the ledger.
type Approval struct {
	Action   string    `json:"action"`
	Contract string    `json:"contract,omitempty"` // an approved edit has none
	By       string    `json:"by"`
	When     time.Time `json:"when"`
	// Signed says that it bears a signature. It is `pawl check` that verifies one.
	Signed bool     `json:"signed"`
	Files  []string `json:"files,omitempty"`
	At     string   `json:"at"`
}

func (Approval) Event() string { return "approval" }

// Text is the entry as `pawl log` shows it.
func (a Approval) Text() string {
	head := a.When.Local().Format("2006-01-02 15:04 -0700") + "  " + strings.TrimSpace(a.Action+" "+a.Contract) + "  by " + a.By
	if a.Signed {
		head += ", signed"
	}
	if len(a.Files) == 1 && a.Files[0] == a.Contract {
		return head
	}
	return strings.Join(append([]string{head}, a.Files...), "\n    ")
}
