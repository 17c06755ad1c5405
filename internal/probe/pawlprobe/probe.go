// Package pawlprobe is the run-time half of pawl's instrumentation. An overlay
// puts it into the standard library of the build under test; pawl itself takes
// only the board's layout from it.
//
// Each instrumented place has a site number. The board, a file that pawl and
// the process share, either switches one site's mutant on or asks for a record
// of the sites that run. With no board, the code behaves as it was written.
//
// Probes race with each other by design, so each is marked go:norace.
package pawlprobe

import (
	"runtime"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

var (
	// watch marks the sites that leave the fast path.
	watch [MaxSites]bool
	// head is the board's header, or a stand-in.
	head = &Header{}
	// cells holds two flags a site: it ran, and its mutant would have made a difference.
	cells     []byte
	recording bool
	// owner is set in the process that pawl started, as opposed to its children.
	owner     bool
	nextCheck = ^uint64(0)
)

// Attach looks for the board. The overlay adds the init function that calls it.
func Attach() {
	board := attach()
	if board == nil {
		return
	}
	head = (*Header)(unsafe.Pointer(&board[0]))
	owner = atomic.CompareAndSwapUint32(&head.Owned, 0, 1)
	if recording = head.Sites > 0; recording {
		cells, logEnd, started = board[HeaderSize:], int64(len(board)), time.Now()
		for site := range head.Sites {
			watch[site] = true
		}
	} else if head.Active > 0 {
		watch[head.Active] = true
	}
	if head.MaxTicks > 0 {
		nextCheck = min(head.MaxDepth, head.MaxTicks, 1<<18)
	}
	watchHeap(new(sentinel))
}

// fire notes that a watched site ran, and reports whether its mutant is on.
//
//go:norace
//go:noinline
func fire(site uint32, differs bool) bool {
	if !recording {
		if head.Fired == 0 {
			head.Fired = 1
		}
		return true
	}
	if differs {
		// There is no more to learn until the next mark, which only the owner sees.
		watch[site] = !owner
		cells[2*site+1] = 1
	}
	if cells[2*site] == 0 {
		cells[2*site] = 1
	}
	return false
}

// Tick counts one turn of a loop or one call. A count, unlike a clock, does
// not depend on the machine's load.
//
//go:norace
func Tick() {
	head.Ticks++
	if head.Ticks > nextCheck {
		checkTicks()
	}
}

//go:norace
//go:noinline
func checkTicks() {
	if head.Ticks > head.MaxTicks && processorTime() >= head.Grace {
		stop(StoppedLoop)
	}
	var pc [1]uintptr
	if runtime.Callers(int(head.MaxDepth), pc[:]) > 0 {
		stop(StoppedRecursion)
	}
	nextCheck = head.Ticks + min(head.Ticks/4+1, 1<<18)
}

type sentinel struct{ _ *byte }

var heap runtime.MemStats

// watchHeap looks at the heap after each collection. A timer would do too, but
// a pending timer keeps the runtime from reporting a deadlock.
//
//go:norace
func watchHeap(s *sentinel) {
	runtime.SetFinalizer(s, checkHeap)
}

//go:norace
func checkHeap(s *sentinel) {
	runtime.ReadMemStats(&heap)
	head.Heap = max(head.Heap, heap.HeapAlloc)
	if head.MaxHeap > 0 && heap.HeapAlloc > head.MaxHeap {
		stop(StoppedMemory)
	}
	watchHeap(s)
}

//go:norace
func stop(reason uint32) {
	head.Stopped = reason
	syscall.Exit(ExitStopped)
}
