package event

// MutantState is the verdict on a mutant.
type MutantState string

// The states of a mutant.
const (
	Killed    MutantState = "killed"
	TimedOut  MutantState = "timeout"
	Survived  MutantState = "survived"
	Uncovered MutantState = "uncovered"
	Invalid   MutantState = "invalid" // does not compile; outside the score
	Ignored   MutantState = "ignored"
)

// A Mutant is one small change to the code, and whether an example noticed.
type Mutant struct {
	ID          string      `json:"id"`
	State       MutantState `json:"state,omitempty"` // empty when only listed
	Kind        string      `json:"kind"`
	At          string      `json:"at"` // file:line:column
	Original    string      `json:"original"`
	Replacement string      `json:"replacement"`
	// Function names the function or variable that holds it.
	Function string `json:"function,omitempty"`
	// Range encloses Original. The agent stream leaves it out unless it is verbose.
	Range *Range `json:"range,omitempty"`
	// KilledBy names the example that caught it.
	KilledBy string `json:"killed_by,omitempty"`
	// RanPast names the first few of the RanPastCount examples that ran a survivor's code and passed.
	RanPast      []string `json:"ran_past,omitempty"`
	RanPastCount int      `json:"ran_past_count,omitempty"`
	// Reason says which limit it ran into, why it does not compile, or why it is ignored.
	Reason    string   `json:"reason,omitempty"`
	Cached    bool     `json:"cached,omitempty"`
	RerunArgv []string `json:"rerun_argv,omitempty"`
}

// A Range is a stretch of a file. Lines and bytes count from 1, and the end is just past it.
type Range struct {
	Line      int `json:"line"`
	Column    int `json:"column"`
	EndLine   int `json:"end_line"`
	EndColumn int `json:"end_column"`
}

// Missed reports whether the mutant counts against the score.
func (s MutantState) Missed() bool { return s == Survived || s == Uncovered }

func (Mutant) Event() string { return "mutant" }

// MutantCounts sums up the mutants of a command.
type MutantCounts struct {
	Killed    int `json:"killed"`
	Timeout   int `json:"timeout"`
	Survived  int `json:"survived"`
	Uncovered int `json:"uncovered"`
	Invalid   int `json:"invalid"`
	Ignored   int `json:"ignored"`
	// Score is the percentage caught, of those that count.
	Score float64 `json:"score"`
}

// Add counts one verdict.
func (c *MutantCounts) Add(s MutantState) {
	switch s {
	case Killed:
		c.Killed++
	case TimedOut:
		c.Timeout++
	case Survived:
		c.Survived++
	case Uncovered:
		c.Uncovered++
	case Invalid:
		c.Invalid++
	case Ignored:
		c.Ignored++
	}
	if caught, all := c.Killed+c.Timeout, c.Killed+c.Timeout+c.Survived+c.Uncovered; all > 0 {
		c.Score = float64(caught*1000/all) / 10
	}
}
