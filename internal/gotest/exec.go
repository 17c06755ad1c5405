package gotest

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/process"
	"github.com/pawlspec/pawl/internal/store"
	"github.com/pawlspec/pawl/spec/detail"
)

// ExecOptions say how to run a test binary.
type ExecOptions struct {
	Select Selection
	// Timeout limits each start of the binary. Zero means the project's go.timeout.
	Timeout time.Duration
	// Seed shuffles the tests unless it is 0.
	Seed int64
	// FailFast stops at the first example that fails or errs.
	FailFast bool
	// Env and Args are added to the binary's own.
	Env, Args []string
	// Files are inherited by the binary, on Unix as descriptors 3 and up.
	Files []*os.File
	// CoverProfile, if set, is where a binary built with Cover writes its counts.
	CoverProfile string
	// Scratch is a folder for this run alone, to reuse from one to the next. If empty, one is made.
	Scratch string
	// Started, if set, is called with the binary's process each time that it starts.
	Started func(*os.Process)

	logInputs bool
	// hasty stops at a test's first complaint, without waiting for its end.
	hasty bool
}

// errDamaged is the error of a binary that ends before any of its code has run.
var errDamaged = errors.New("the test binary does not start")

// An attempt is one start of a binary, and how it ended.
type attempt struct {
	*collector
	exit   string // as "exit status 1" or "signal: killed"; empty for success
	killed bool   // by pawl, since it outlasted its timeout
}

// start runs the binary once, and gives each record to a new collector.
func (b *Binary) start(ctx context.Context, o ExecOptions, emit func(event.Example)) (*attempt, error) {
	p := b.Package
	output, err := os.Create(filepath.Join(o.Scratch, "output"))
	if err != nil {
		return nil, err
	}
	a := &attempt{collector: newCollector(b, o, outputFile{output}, emit)}
	env, args, err := b.invocation(o)
	if err != nil {
		return a, err
	}
	// The binary times itself out, with a stack. This is for a hang outside the tests.
	running, stop := context.WithTimeout(ctx, o.Timeout+o.Timeout/10+time.Second)
	defer stop()
	cmd := process.Command(running, b.Path, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.Dir, output, output
	records, channel, err := os.Pipe()
	if err != nil {
		return a, err
	}
	defer records.Close() //nolint:errcheck // only read
	replies, replier, err := os.Pipe()
	if err != nil {
		return a, err
	}
	defer replier.Close() //nolint:errcheck // a reply that is lost ends the binary
	var numbers []string
	for _, f := range append(o.Files[:len(o.Files):len(o.Files)], channel, replies) {
		number, err := process.Inherit(cmd, f)
		if err != nil {
			return a, err
		}
		numbers = append(numbers, number)
	}
	cmd.Env = append(env, "PAWL_CHANNEL="+numbers[len(o.Files)], "PAWL_REPLIES="+numbers[len(o.Files)+1]) //nolint:gocritic // env is not used again
	err = cmd.Start()
	_, _ = channel.Close(), replies.Close()
	if err != nil {
		return a, cmp.Or(ctx.Err(), fmt.Errorf("%w: %w", errDamaged, err))
	}
	if o.Started != nil {
		o.Started(cmd.Process)
	}
	exited := make(chan error, 1)
	go func() {
		err := cmd.Wait()
		_ = process.KillGroup(cmd) // whatever the tests left running
		exited <- err
	}()
	go a.output.limit(running)
	for lines := bufio.NewReaderSize(records, 64<<10); ; {
		line, err := lines.ReadString('\n')
		if err != nil {
			break
		}
		if r, ok := parseRecord(line); ok && r.op == "offer" {
			_, _ = replier.Write(a.choose(r)) // it fails only if the binary has ended
		} else if ok {
			a.add(r)
		}
		if a.stopped {
			stop()
			break
		}
	}
	if err := <-exited; err != nil {
		a.exit = err.Error()
	}
	a.killed = errors.Is(running.Err(), context.DeadlineExceeded)
	if a.exit != "" && ctx.Err() == nil {
		return a, roomIn(o.Scratch)
	}
	return a, ctx.Err()
}

// invocation returns the binary's environment and arguments.
func (b *Binary) invocation(o ExecOptions) (env, args []string, err error) {
	p := b.Package
	details := filepath.Join(o.Scratch, "details")
	_ = os.Remove(details) // the last start's
	env = append(p.Module.testEnv(p.Dir, b.workspace.sealed), detail.Env+"="+details)
	args = []string{"-test.paniconexit0", "-test.timeout=" + o.Timeout.String()}
	if selection := o.Select.encode(); len(selection) > 0 {
		path := filepath.Join(o.Scratch, "selection")
		env, err = append(env, "PAWL_SELECTION="+path), os.WriteFile(path, selection, 0o600)
	}
	if o.logInputs {
		env = append(env, "PAWL_INPUTS=1")
	}
	if o.Seed != 0 {
		args = append(args, "-test.shuffle="+strconv.FormatInt(o.Seed, 10))
	}
	if b.covered && o.CoverProfile != "" {
		// Programs that the tests build and run add their counts in the same folder.
		dir := filepath.Join(o.Scratch, "cover")
		env, err = append(env, "GOCOVERDIR="+dir), errors.Join(err, os.MkdirAll(dir, 0o700))
		args = append(args, "-test.gocoverdir="+dir, "-test.coverprofile="+o.CoverProfile)
	}
	for _, f := range p.frameworks() {
		if f.prepare != nil {
			moreEnv, moreArgs := f.prepare(p, o.Select)
			env, args = append(env, moreEnv...), append(args, moreArgs...)
		}
	}
	return append(env, o.Env...), append(append(args, o.Args...), p.Module.Flags.Test...), err
}

// An outputFile holds what a binary printed. It is a file rather than a pipe so that
// pawl reads only the parts that belong to a failure, however much there is.
type outputFile struct{ *os.File }

func (f outputFile) size() int64 {
	info, err := f.Stat()
	if err != nil {
		return 0
	}
	return info.Size()
}

// read returns the text between two offsets, less its middle if it is over most bytes.
func (f outputFile) read(from, to, most int64) string {
	part := func(from, to int64) string {
		data := make([]byte, max(to-from, 0))
		n, _ := f.ReadAt(data, from) // a short read gives what there is
		return strings.ReplaceAll(store.Text(data[:n]), "\x00", "")
	}
	if to-from <= most {
		return part(from, to)
	}
	return part(from, from+most/2) + event.CutMark(to-from-most) + part(to-most/2, to)
}

// limit keeps a test that prints without end from filling the disk.
func (f outputFile) limit(ctx context.Context) {
	const head, tail = 16 << 20, 256 << 20
	for tick := time.Tick(200 * time.Millisecond); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			if size := f.size(); size > head+tail {
				process.Discard(f.File, head, size-tail)
			}
		}
	}
}
