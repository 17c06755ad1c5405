package add

import "testing"

func TestAdd(t *testing.T) {
	if got := Add(1, 2); got != 3 {
		t.Errorf("Add(1, 2) = %d, want 3", got)
	}
}

func TestAddZero(t *testing.T) {
	if got := Add(1, 0); got != 1 {
		t.Errorf("Add(1, 0) = %d, want 1", got)
	}
}
