package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/pawlspec/pawl/internal/event"
)

// redraw is the time between two drawings of the live line. A job that is over sooner never shows one.
const redraw = 100 * time.Millisecond

// A screen prints text above a line of progress, which it redraws while a job is under way.
type screen struct {
	Options
	w io.Writer

	mu      sync.Mutex
	timer   *time.Timer // nil at rest
	drawn   bool
	frame   int
	job     event.Progress
	began   time.Time
	moved   time.Time // when the job last advanced
	skipped int       // what was done when the job began, which says nothing of its pace
	tally   event.Summary
	used    bool // something has been printed
	spaced  bool // an empty line is owed before more is
}

func newScreen(w io.Writer, o Options) *screen { return &screen{Options: o, w: w} }

// gap puts an empty line between what was printed and what comes next, if anything does.
func (s *screen) gap() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.spaced = s.used
}

func (s *screen) print(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.spaced {
		text = "\n" + text
	}
	if s.spaced = strings.HasSuffix(text, "\n\n"); s.spaced {
		text = text[:len(text)-1]
	}
	s.used = true
	fmt.Fprint(s.w, s.erase()+text)
}

func (s *screen) erase() string {
	if !s.drawn {
		return ""
	}
	s.drawn = false
	return "\r\x1b[K"
}

func (s *screen) count(e event.Example) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tally.Count(e)
}

func (s *screen) progress(p event.Progress) {
	if !s.Live {
		return
	}
	if p.Total > 0 && p.Done >= p.Total {
		s.rest()
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if s.timer == nil || p.Unit != s.job.Unit {
		s.began, s.skipped = now, p.Done
	}
	if p.Done != s.job.Done {
		s.moved = now
	}
	if s.job = p; s.timer == nil {
		s.timer = time.AfterFunc(redraw, s.draw)
	}
}

// rest takes the live line away until there is more progress.
func (s *screen) rest() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.timer != nil {
		s.timer.Stop()
		s.timer = nil
		fmt.Fprint(s.w, s.erase())
	}
}

func (s *screen) draw() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.timer == nil {
		return
	}
	p := &page{color: s.Color}
	room := cmp.Or(s.Width, 80) - 1 // a line that wraps could not be erased
	for _, part := range s.status(time.Now()) {
		part.Text = clip(strings.ReplaceAll(safeLine(part.Text), "\t", " "), room)
		p.spans(part)
		if room -= columns(part.Text); room <= 0 {
			break
		}
	}
	fmt.Fprint(s.w, "\r"+p.String()+"\x1b[K")
	s.drawn = true
	s.frame++
	s.timer.Reset(redraw)
}

func (s *screen) status(now time.Time) []span {
	spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	line := []span{{link, string(spinner[s.frame%len(spinner)]) + " "}}
	if s.job.Unit == "mutants" && s.job.Total > 0 {
		const cells = 20
		full := min(cells*s.job.Done/s.job.Total, cells)
		line = append(line, span{good, strings.Repeat("━", full)}, span{faint, strings.Repeat("─", cells-full) + " "})
	}
	if s.job.Total > 0 {
		line = append(line, span{plain, fmt.Sprintf("%d/%d ", s.job.Done, s.job.Total)})
	}
	line = append(line, span{plain, s.job.Unit})
	for _, c := range counts(s.tally) {
		line = append(line, span{faint, " · "}, c)
	}
	clock := now.Sub(s.began).Truncate(time.Second).String()
	if done := s.job.Done - s.skipped; done > 1 && s.job.Total > 0 {
		left := s.moved.Sub(s.began)/time.Duration(done)*time.Duration(s.job.Total-s.job.Done) - now.Sub(s.moved)
		if left >= time.Second {
			clock = "about " + left.Round(time.Second).String() + " left"
		}
	}
	return append(line, span{faint, " · " + clock + prefixed(" · ", s.job.Current)})
}
