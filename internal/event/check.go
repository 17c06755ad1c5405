package event

// CheckState is how a check ended.
type CheckState string

// The states of a check.
const (
	CheckPassed  CheckState = "passed"
	CheckFailed  CheckState = "failed"
	CheckSkipped CheckState = "skipped"
)

// A Check is the verdict of one named test of the change. It follows its findings.
type Check struct {
	Name  string     `json:"check"`
	State CheckState `json:"state"`
	// Reason says why a skipped check does not apply.
	Reason string `json:"reason,omitempty"`
	// Detail is what was measured, such as "41 of 44 changed statements ran".
	Detail     string `json:"detail,omitempty"`
	DurationMS int64  `json:"duration_ms,omitempty"`
}

// A Finding is one failure of a check.
type Finding struct {
	Check   string `json:"check"`
	Rule    string `json:"rule"`
	At      string `json:"at,omitempty"`
	Message string `json:"message"`
	// Detail is evidence of several lines: a diff, or a failure's output.
	Detail string `json:"detail,omitempty"`
	// Remedy names a legal next move.
	Remedy string `json:"remedy,omitempty"`
	// Files are those whose approval by a person settles the finding.
	Files []string `json:"-"`
}

func (Check) Event() string   { return "check" }
func (Finding) Event() string { return "finding" }
