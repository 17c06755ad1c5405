package pawlprobe

import (
	"sync"
	"syscall"
	"time"
	"unsafe"
)

var (
	logLock sync.Mutex
	logEnd  int64
	logged  []byte
	started time.Time
)

// Observe hears from the testing package what a test has just done.
//
//go:norace
func Observe(what, test string) {
	if what != "fail" {
		mark(test, what == "start" || what == "cont")
	} else if owner && head.Active > 0 && head.Patient == 0 {
		syscall.Exit(1) // pawl has been told, and the rest would only cost time
	}
}

// mark moves the cells into the log when a test starts or stops running.
//
//go:norace
func mark(test string, running bool) {
	if !recording || !owner {
		return
	}
	logLock.Lock()
	defer logLock.Unlock()
	entry := Entry{Ticks: head.Ticks, Nanos: int64(time.Since(started)), Name: uint32(len(test))}
	if running {
		entry.Running = 1
	}
	raw := unsafe.Slice((*byte)(unsafe.Pointer(&entry)), unsafe.Sizeof(entry))
	logged = append(append(logged[:0], raw...), test...)
	for i, word := range unsafe.Slice((*uint64)(unsafe.Pointer(&cells[0])), len(cells)/8) {
		if word == 0 {
			continue
		}
		for cell := uint32(8 * i); cell < uint32(8*i+8); cell++ {
			if cells[cell] != 0 {
				cells[cell] = 0
				watch[cell/2] = true
				entry.Hits++
				logged = append(logged, (*[4]byte)(unsafe.Pointer(&cell))[:]...)
			}
		}
	}
	copy(logged, raw)
	if !writeAt(logged, logEnd) {
		panic("pawl: cannot record which code the tests reach; is the temporary folder full?")
	}
	logEnd += int64(len(logged))
}
