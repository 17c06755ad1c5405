package probe

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"time"

	"github.com/pawlspec/pawl/internal/probe/pawlprobe"
)

// MaxSites is one more than the highest site. The lowest is 1.
const MaxSites = pawlprobe.MaxSites

// Limits stop a process that a mutant has sent astray. Zero means no limit.
type Limits struct {
	// Ticks counts turns of loops and calls. Depth counts frames, and Heap bytes.
	Ticks, Depth, Heap uint64
	// Grace is the processor time that a process may use however many ticks that takes.
	Grace time.Duration
	// Patient lets the tests go on after one has failed.
	Patient bool
}

// A Board is the file through which one process, and its children, are steered and watched.
type Board struct {
	file  *os.File
	sites uint32
}

// Switch makes a board in dir that turns one site's mutant on, or none for site 0.
func Switch(dir string, site uint32, limits Limits) (*Board, error) {
	h := pawlprobe.Header{Active: site, MaxTicks: limits.Ticks, MaxDepth: limits.Depth, MaxHeap: limits.Heap, Grace: int64(limits.Grace)}
	if limits.Patient {
		h.Patient = 1
	}
	return newBoard(dir, h)
}

// Record makes a board in dir that records the sites up to last.
func Record(dir string, last uint32) (*Board, error) {
	return newBoard(dir, pawlprobe.Header{Sites: (last + 4) &^ 3})
}

func newBoard(dir string, h pawlprobe.Header) (*Board, error) {
	f, err := os.CreateTemp(dir, "board")
	if err != nil {
		return nil, err
	}
	b := &Board{file: f, sites: h.Sites}
	h.Magic = pawlprobe.Magic
	// Written out in full, since a full disk under a mapped hole is a crash.
	content := make([]byte, b.size())
	if _, err = binary.Encode(content, binary.NativeEndian, h); err == nil {
		_, err = f.Write(content)
	}
	if err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

func (b *Board) size() int64 { return pawlprobe.HeaderSize + 2*int64(b.sites) }

// Env is the entry of the environment that leads a process to the board.
func (b *Board) Env() string { return pawlprobe.Variable + "=" + b.file.Name() }

// Close removes the board.
func (b *Board) Close() {
	_ = b.file.Close()
	_ = os.Remove(b.file.Name())
}

// A Reading is what a process left on its board, however it ended.
type Reading struct {
	Ticks, Heap uint64
	// Fired is set if the mutant ran.
	Fired bool
	// Stopped names the limit that ended the process, if one did.
	Stopped string
}

// Read returns the board's totals.
func (b *Board) Read() (Reading, error) {
	var h pawlprobe.Header
	err := binary.Read(io.NewSectionReader(b.file, 0, pawlprobe.HeaderSize), binary.NativeEndian, &h)
	r := Reading{Ticks: h.Ticks, Heap: h.Heap, Fired: h.Fired != 0}
	switch h.Stopped {
	case pawlprobe.StoppedLoop:
		r.Stopped = "an endless loop"
	case pawlprobe.StoppedRecursion:
		r.Stopped = "endless recursion"
	case pawlprobe.StoppedMemory:
		r.Stopped = "runaway memory"
	}
	return r, err
}

// A Hit says that a site ran or, if it Differs, that its mutant would have done something else.
type Hit uint32

// Site is the site that ran.
func (h Hit) Site() uint32 { return uint32(h / 2) }

// Differs reports whether the mutant would have made a difference there.
func (h Hit) Differs() bool { return h%2 == 1 }

// A Span is a stretch of a recorded run during which no test started or stopped.
type Span struct {
	// Running names the tests under way, with their parents. It is empty in init and TestMain.
	Running []string
	Ticks   uint64
	Took    time.Duration
	Hits    []Hit
}

// Spans calls visit for each span, in order. The span is valid only during the call.
func (b *Board) Spans(visit func(Span)) error {
	log := bufio.NewReaderSize(io.NewSectionReader(b.file, b.size(), math.MaxInt64-b.size()), 1<<16)
	var span Span
	var before, entry pawlprobe.Entry
	var body []byte
	for {
		if err := binary.Read(log, binary.NativeEndian, &entry); errors.Is(err, io.EOF) {
			break
		} else if err != nil || entry.Hits > 2*b.sites || entry.Name > 1<<24 {
			return errors.Join(errTorn, err)
		}
		body = slices.Grow(body[:0], int(entry.Name+4*entry.Hits))[:entry.Name+4*entry.Hits]
		if _, err := io.ReadFull(log, body); err != nil {
			return errors.Join(errTorn, err)
		}
		span.Hits = span.Hits[:0]
		for cell := range slices.Chunk(body[entry.Name:], 4) {
			hit := Hit(binary.NativeEndian.Uint32(cell))
			if hit.Site() >= b.sites {
				return errTorn
			}
			span.Hits = append(span.Hits, hit)
		}
		span.Ticks, span.Took = max(entry.Ticks, before.Ticks)-before.Ticks, time.Duration(entry.Nanos-before.Nanos)
		visit(span)
		name := string(body[:entry.Name])
		if i := slices.Index(span.Running, name); i >= 0 {
			span.Running = slices.Delete(span.Running, i, i+1)
		}
		if before = entry; entry.Running != 0 {
			span.Running = append(span.Running, name)
		}
	}
	return b.lastSpan(span, before.Ticks, visit)
}

var errTorn = errors.New("the record of which code the tests reach is damaged")

// lastSpan visits what no mark has moved into the log.
func (b *Board) lastSpan(span Span, ticks uint64, visit func(Span)) error {
	cells := make([]byte, 2*b.sites)
	_, err := b.file.ReadAt(cells, pawlprobe.HeaderSize)
	total, err2 := b.Read()
	if err := errors.Join(err, err2); err != nil {
		return err
	}
	span.Hits, span.Took, span.Ticks = span.Hits[:0], 0, max(total.Ticks, ticks)-ticks
	for i, cell := range cells {
		if cell != 0 {
			span.Hits = append(span.Hits, Hit(i))
		}
	}
	visit(span)
	return nil
}
