package event

// Next is the single best next step.
type Next struct {
	// Kind is build, scenario, example, steps, pending, approve, mutant, grow or start.
	Kind    string `json:"kind"`
	Message string `json:"message"`
	At      string `json:"at,omitempty"`
	// Detail is the failure, the pending step or the mutation.
	Detail string `json:"detail,omitempty"`
	// Advice is what a model adds, if there is one.
	Advice  string   `json:"advice,omitempty"`
	Command string   `json:"command"`
	Argv    []string `json:"argv"`
}

func (Next) Event() string { return "next" }

// Text is the step as a person reads it.
func (n Next) Text() string {
	text := "Next: " + n.Message + "\n"
	for _, line := range []string{n.At, n.Detail, n.Advice} {
		if line != "" {
			text += "  " + line + "\n"
		}
	}
	return text + "  " + n.Command
}
