package event

// ProofState says whether examples prove a scenario.
type ProofState string

// The states of a scenario.
const (
	Proven    ProofState = "proven"    // an example passed, and none failed
	Disproven ProofState = "disproven" // an example failed or erred
	Unproven  ProofState = "unproven"
)

// A Scenario is one row of a trace: a scenario of a spec, and the examples that claim it.
type Scenario struct {
	Capability  string     `json:"capability"`
	Requirement string     `json:"requirement"`
	Name        string     `json:"scenario"`
	At          string     `json:"at"`
	State       ProofState `json:"state"`
	// Change is the open change that adds or edits it.
	Change   string  `json:"change,omitempty"`
	Examples []Claim `json:"examples,omitempty"`
	// Aside is set when the table is not the command's answer. Streams then show it only if verbose.
	Aside bool `json:"-"`
}

// A Claim is an example that names a scenario, or runs it.
type Claim struct {
	Name  string `json:"example"`
	State State  `json:"state"`
	At    string `json:"at,omitempty"`
}

func (Scenario) Event() string { return "scenario" }
