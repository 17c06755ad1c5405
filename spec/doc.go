// Package spec describes how a type behaves, in examples that are ordinary Go subtests.
//
// It needs Go 1.22 or later; Suite.Synctest needs Go 1.25.
package spec
