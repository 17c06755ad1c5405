//go:build unix && !linux

package pawlprobe

import "syscall"

func dup2(from, to int) error { return syscall.Dup2(from, to) }
