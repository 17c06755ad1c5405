package event

// A Shard says which part of a command a stream holds.
type Shard struct {
	Index int `json:"index"` // from 1
	Of    int `json:"of"`
	// Plan digests the code and the selection, which all the parts must share.
	Plan string `json:"plan"`
	// Min is the percentage of all the parts' mutants that must be caught.
	Min float64 `json:"min,omitempty"`
}

func (Shard) Event() string { return "shard" }
