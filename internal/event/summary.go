package event

// Summary closes every stream.
type Summary struct {
	Examples int `json:"examples"`
	Passing  int `json:"passing"`
	Failing  int `json:"failing"`
	Errors   int `json:"errors"`
	Pending  int `json:"pending"`
	Skipped  int `json:"skipped"`
	Risky    int `json:"risky"`
	NotRun   int `json:"not_run"`
	// Cached counts the examples whose result comes from an earlier run.
	Cached int `json:"cached,omitempty"`
	// Layers counts examples by their kind of test, where [layers] names any.
	Layers  map[string]int `json:"layers,omitempty"`
	Mutants *MutantCounts  `json:"mutants,omitempty"`
	// Actionable is 0 exactly when the exit code is 0.
	Actionable int      `json:"actionable"`
	DurationMS int64    `json:"duration_ms"`
	RerunArgv  []string `json:"rerun_argv,omitempty"`
	Offers     []Offer  `json:"offers"`
}

func (Summary) Event() string { return "summary" }

// Count adds an example to the totals.
func (s *Summary) Count(e Example) {
	n := e.Weight()
	s.Examples += n
	if e.Cached {
		s.Cached += n
	}
	switch e.State {
	case Passing:
		s.Passing += n
	case Failing:
		s.Failing += n
	case Error:
		s.Errors += n
	case Pending:
		s.Pending += n
	case Skipped:
		s.Skipped += n
	case Risky:
		s.Risky += n
	case NotRun:
		s.NotRun += n
	}
}
