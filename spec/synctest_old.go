//go:build !go1.25

package spec

import "testing"

func inBubble(t *testing.T, _ func(*testing.T)) { t.Fatal("Synctest needs Go 1.25 or later") }
