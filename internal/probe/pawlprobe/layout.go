package pawlprobe

// This file is all that pawl and the probe have to agree on.

const (
	// Variable names the board in the environment.
	Variable = "PAWL_BOARD"
	// Magic opens a board, and carries the version of its layout.
	Magic = 0x3130_6472_6f62_7770
	// MaxSites is the number of sites that one build can have.
	MaxSites = 1 << 22
	// HeaderSize is where the cells start.
	HeaderSize = 128
	// ExitStopped is the exit code of a process that went past a limit.
	ExitStopped = 97
)

// The limits that can stop a process.
const (
	StoppedLoop = iota + 1
	StoppedRecursion
	StoppedMemory
)

// Header opens the board. The cells follow it, and the log follows them.
type Header struct {
	Magic uint64
	// Sites is the number of sites to record, a multiple of four; or else Active is the one to switch on.
	Sites, Active uint32
	// A limit of 0 is none.
	MaxTicks, MaxDepth, MaxHeap uint64
	// Grace is the processor time, in nanoseconds, before which MaxTicks does not apply.
	Grace int64

	// The process writes the rest.
	Ticks, Heap           uint64
	Fired, Stopped, Owned uint32
	// Patient, which pawl writes, lets the tests go on after one has failed.
	Patient uint32
}

// An Entry opens one record of the log. The test's name follows, and then a
// uint32 for each cell that was set since the entry before.
type Entry struct {
	Ticks      uint64
	Nanos      int64
	Running    uint32 // 1 when the test starts or goes on, 0 when it pauses or ends
	Name, Hits uint32 // lengths
	_          uint32
}
