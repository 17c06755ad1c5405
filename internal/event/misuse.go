package event

import "fmt"

// A Misuse is an error of usage or configuration. It ends a command with exit code 2.
type Misuse struct {
	Message string
	Remedy  string
}

// Misusef returns a Misuse whose message is formatted.
func Misusef(remedy, format string, args ...any) error {
	return &Misuse{Message: fmt.Sprintf(format, args...), Remedy: remedy}
}

func (m *Misuse) Error() string {
	if m.Remedy == "" {
		return m.Message
	}
	return m.Message + "; " + m.Remedy
}
