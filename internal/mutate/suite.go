package mutate

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/mutant"
	"github.com/pawlspec/pawl/internal/probe"
)

// A suite is one package's tests, and what is known of them.
type suite struct {
	*judge
	job gotest.Job
	// programs are the packages whose code the tests can run: their own, and any that they build.
	programs       []*gotest.Package
	buildsPrograms bool

	// switchedOn holds every mutant that fits the switch, and plain holds none.
	switchedOn, plain *build
	profile           *profile
	// turns keeps a serial suite's runs apart.
	turns sync.RWMutex

	mu  sync.Mutex
	key string
	kept
	dirty bool
	trust
	// tried holds the units that a mutant has passed, until it has a result.
	tried map[*mutant.Mutant]map[string]bool
	// odds counts how a test has done against the mutants of a function.
	odds map[[2]string]odds
	// upset holds the mutants that affect a test which fails behind the switch.
	// They move to later, to be built alone, once the other tests have missed them.
	upset, later map[*mutant.Mutant]bool
}

// A build is a suite's binary, and what running it takes.
type build struct {
	*gotest.Binary
	env, args []string
	// skip names the tests that fail in this build alone.
	skip []string
	// whole is the cost of all its tests with no mutant.
	whole cost
	heap  uint64
	// instrumented is set if it counts ticks and tells whether a mutant ran.
	instrumented bool
}

// A result is one suite's verdict on one mutant.
type result struct {
	State event.MutantState
	// Tests caught the mutant, or else are the first of the Passed that ran its code.
	Tests  []string `json:",omitempty"`
	Passed int      `json:",omitempty"`
	Limit  string   `json:",omitempty"`

	recalled bool
}

func (r result) caught() bool { return r.State == event.Killed || r.State == event.TimedOut }

func newSuite(j *judge, job gotest.Job) *suite {
	s := &suite{judge: j, job: job, programs: []*gotest.Package{job.Package}, kept: kept{Results: map[string]result{}, Flaky: map[string]bool{}},
		tried: map[*mutant.Mutant]map[string]bool{}, odds: map[[2]string]odds{}, upset: map[*mutant.Mutant]bool{}, later: map[*mutant.Mutant]bool{}}
	s.controls, s.kills, s.alone = map[string]int{}, map[string]int{}, map[string]uint64{}
	if s.buildsPrograms = BuildsPrograms(job.Package); s.buildsPrograms {
		for _, p := range j.w.Packages {
			if p.Name == "main" && p.Module == job.Package.Module {
				s.programs = append(s.programs, p)
			}
		}
		s.buildsPrograms = len(s.programs) > 1
	}
	return s
}

// BuildsPrograms reports whether a package's tests appear to have the go command build a program.
func BuildsPrograms(p *gotest.Package) bool {
	if !slices.Contains(p.TestImports, "os/exec") && !slices.Contains(p.XTestImports, "os/exec") {
		return false
	}
	return slices.ContainsFunc(p.TestFiles(), func(path string) bool {
		data, _ := os.ReadFile(path) // the build reports a file that cannot be read
		return slices.ContainsFunc([]string{"build", "run", "install"}, func(verb string) bool {
			return bytes.Contains(data, []byte(`"go", "`+verb+`"`))
		})
	})
}

func (s *suite) result(m *mutant.Mutant) (result, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r, ok := s.Results[m.Key]
	return r, ok
}

func (s *suite) deferred(m *mutant.Mutant) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.later[m]
}

// settle records a result, unless it is a kill from before trust in the tests was last shaken.
func (s *suite) settle(m *mutant.Mutant, r result, epoch int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if delete(s.tried, m); epoch == s.epoch || !r.caught() {
		s.Results[m.Key], s.dirty = r, true
	}
}

// A cost is what some tests take with no mutant.
type cost struct {
	took  time.Duration
	ticks uint64
}

func (c cost) plus(d cost) cost { return cost{c.took + d.took, c.ticks + d.ticks} }

// A shot is a choice of tests to run in one process.
type shot struct {
	tests []string // none means all
	skip  []string
	cost
}

func (sh shot) key() string { return strings.Join(slices.Sorted(slices.Values(sh.tests)), "\x00") }

// An outcome is how a shot ended.
type outcome struct {
	gotest.Outcome
	probe.Reading
}

func (o outcome) culprit() string {
	if len(o.Blamed) == 0 {
		return ""
	}
	return o.Blamed[0]
}

// workersPerSlot lets other mutants go ahead while one is blocked, waiting for its timeout.
const workersPerSlot = 3

// A leash is how far a process may go before it is stopped.
type leash struct {
	probe.Limits
	timeout time.Duration
}

// short is the leash for a first try. Reaching its end proves nothing yet, but names a test to try alone.
func (b *build) short(c cost) leash {
	l := leash{probe.Limits{Heap: 4*b.heap + 32<<20}, 5*c.took + 500*time.Millisecond}
	if b.instrumented {
		l.Ticks, l.Depth = 3*c.ticks+min(b.whole.ticks, 100_000)+5000, 5000
	}
	return l
}

// long is the leash whose end counts as a kill.
func (b *build) long(c cost) leash {
	l := leash{probe.Limits{Heap: 4*b.heap + 256<<20}, 10*c.took + 2*time.Second}
	if b.instrumented {
		l.Ticks, l.Depth, l.Grace = 100*c.ticks+20_000, min(10*c.ticks+10_000, 2_000_000), 25*time.Millisecond
	}
	return l
}

// run starts b once, with the site's mutant on, or none for 0.
func (s *suite) run(ctx context.Context, b *build, site uint32, sh shot, l leash) (outcome, error) {
	var o outcome
	err := s.start(ctx, b, sh, func(dir string) (*probe.Board, error) { return probe.Switch(dir, site, l.Limits) },
		func(options gotest.ExecOptions, board *probe.Board) (err error) {
			options.Timeout, options.FailFast = l.timeout, true
			if o.Outcome, err = b.Try(ctx, options, func(event.Example) {}); err == nil {
				o.Reading, err = board.Read()
			}
			return err
		})
	// A child that was stopped may have gone unnoticed, but it would never have ended.
	o.Failed = o.Failed || o.Stopped != ""
	o.Fired = o.Fired || !b.instrumented
	return o, err
}

// start waits for a turn, and calls exec with what a shot needs.
func (s *suite) start(ctx context.Context, b *build, sh shot, newBoard func(dir string) (*probe.Board, error), exec func(gotest.ExecOptions, *probe.Board) error) error {
	s.mu.Lock()
	serial, selection := s.serial, narrow(s.job.Select, sh.tests)
	selection.Skip = slices.Concat(selection.Skip, sh.skip, b.skip, slices.Collect(maps.Keys(s.Flaky)))
	s.mu.Unlock()
	if serial {
		s.turns.Lock()
		defer s.turns.Unlock()
	} else {
		s.turns.RLock()
		defer s.turns.RUnlock()
	}
	select {
	case s.slots <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	release := sync.OnceFunc(func() { <-s.slots })
	defer release()
	if sh.took > 0 {
		defer time.AfterFunc(3*sh.took+100*time.Millisecond, release).Stop()
	}
	dir := <-s.folders
	defer func() { s.folders <- dir }()
	board, err := newBoard(dir)
	if err != nil {
		return err
	}
	defer board.Close()
	timeout, _ := time.ParseDuration(s.w.Project.Config.Go.Timeout) // checked with the config
	env := slices.Concat(b.env, s.Env, []string{board.Env(), s.journal().Env(), "TMPDIR=" + s.temp})
	return exec(gotest.ExecOptions{Select: selection, Scratch: dir, Env: env, Args: b.args, Timeout: cmp.Or(timeout, 24*time.Hour)}, board)
}

// narrow returns the part of a selection that lies within the tests.
func narrow(s gotest.Selection, tests []string) gotest.Selection {
	if len(tests) == 0 {
		return s
	}
	wanted := s.Only
	s.Only = nil
	for _, name := range tests {
		inner := slices.DeleteFunc(slices.Clone(wanted), func(only string) bool { return !within(only, name) })
		if len(inner) == 0 || slices.ContainsFunc(wanted, func(only string) bool { return within(name, only) }) {
			inner = []string{name}
		}
		s.Only = append(s.Only, inner...)
	}
	return s
}

// within reports whether a test is another, or lies under it.
func within(test, other string) bool {
	rest, ok := strings.CutPrefix(test, other)
	return ok && (rest == "" || rest[0] == '/')
}

func topOf(test string) string {
	top, _, _ := strings.Cut(test, "/")
	return top
}
