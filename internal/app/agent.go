package app

import "os"

// CodingAgent returns the variable that shows pawl to be running under a coding
// agent, or "" if there is none.
func CodingAgent() string {
	for _, name := range []string{
		"CLAUDECODE", "CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_CI", "GEMINI_CLI", "OPENCODE", "CURSOR_AGENT", "AI_AGENT",
	} {
		if value := os.Getenv(name); value != "" && value != "0" {
			return name
		}
	}
	return ""
}
