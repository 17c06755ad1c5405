// Package clients holds only tests: they run the real coding agents with pawl's hooks in
// them, against a scripted model, in a network namespace that has nothing but loopback.
//
// They need Linux, PAWL_FULL, and in PAWL_CLIENTS the folder that has the agents' programs.
// PAWL_RECORD names a folder into which they write the payloads that the hooks got.
package clients
