//go:build unix

package pawlprobe

import (
	"syscall"
	"unsafe"
)

// inherited is the descriptor under which children find the board. It reaches
// those that are started with an empty environment.
const inherited = 213

func attach() []byte {
	if path, _ := syscall.Getenv(Variable); path != "" {
		if fd, err := syscall.Open(path, syscall.O_RDWR, 0); err == nil && fd != inherited {
			if dup2(fd, inherited) != nil {
				panic("pawl: cannot keep the board open; raise the limit on open files")
			}
			_ = syscall.Close(fd)
		}
	}
	var h Header
	raw := unsafe.Slice((*byte)(unsafe.Pointer(&h)), unsafe.Sizeof(h))
	if _, err := syscall.Pread(inherited, raw, 0); err != nil || h.Magic != Magic {
		return nil
	}
	board, err := syscall.Mmap(inherited, 0, HeaderSize+2*int(h.Sites), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	if err != nil {
		panic("pawl: cannot map the board: " + err.Error())
	}
	return board
}

func writeAt(b []byte, offset int64) bool {
	n, err := syscall.Pwrite(inherited, b, offset)
	return err == nil && n == len(b)
}

func processorTime() int64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a wrong argument
	return usage.Utime.Nano() + usage.Stime.Nano()
}
