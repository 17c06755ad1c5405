//go:build !unix

package store

// Writable returns the cache. Only on Unix is there a stand-in for one that cannot be written.
func (c Cache) Writable() Cache { return c }
