package rig

import (
	"fmt"
	"os"
	"strings"
	"time"
)

// watchMemory follows a process's own high-water mark, which the exit status
// mixes with its children's. The result stops the watch and returns the mark.
func watchMemory(pid int) func() int64 {
	stop, result := make(chan struct{}), make(chan int64)
	go func() {
		var kB int64
		for {
			select {
			case <-stop:
				result <- kB << 10
				return
			case <-time.After(10 * time.Millisecond):
				status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
				if _, rest, ok := strings.Cut(string(status), "VmHWM:"); ok {
					_, _ = fmt.Sscan(rest, &kB)
				}
			}
		}
	}()
	return func() int64 {
		close(stop)
		return <-result
	}
}
