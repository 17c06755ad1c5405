package spec

import (
	"fmt"
	"testing"
	"time"

	"github.com/pawlspec/pawl/spec/detail"
	"github.com/pawlspec/pawl/spec/drive"
)

// Eventually calls check until it passes, and fails if it has not within the time.
// Use the t that check is given.
func Eventually(t testing.TB, within time.Duration, check func(t *T)) {
	t.Helper()
	poll(t, "Eventually", within, check, drive.Failed)
}

// Consistently calls check for the whole time, and fails as soon as it does.
// Use the t that check is given.
func Consistently(t testing.TB, during time.Duration, check func(t *T)) {
	t.Helper()
	poll(t, "Consistently", during, check, drive.Passed)
}

// maxPause is the longest wait between two tries; the first are quicker.
const maxPause = 20 * time.Millisecond

// poll repeats check while it ends in the given state, with a last try at the deadline.
func poll(t testing.TB, matcher string, limit time.Duration, check func(*T), while drive.State) {
	t.Helper()
	start := time.Now()
	for pause := time.Millisecond; ; pause = min(2*pause, maxPause) {
		left := limit - time.Since(start)
		try := drive.Hold(t)
		o := try.Run(func() { check(&T{try}) })
		var attached []detail.Attachment
		if o.State >= drive.Failed && (o.State != while || left <= 0) {
			attached = try.Attachments()
		}
		if o.Add(try.Close()); o.State != while || left <= 0 {
			settle(t, fmt.Sprintf("%s, after %v: ", matcher, min(time.Since(start), limit).Round(time.Millisecond)), matcher, o, attached)
			return
		}
		time.Sleep(min(pause, left))
	}
}

// settle passes the last try's outcome on to t.
func settle(t testing.TB, prefix, matcher string, o drive.Outcome, attached []detail.Attachment) {
	t.Helper()
	outer := drive.Of(t)
	if outer != nil && o.Checks > 0 {
		outer.Checked()
	}
	for _, f := range o.Failures {
		sides := detail.Expectation{Matcher: matcher}
		if f.Expectation != nil {
			sides = *f.Expectation
			sides.Matcher = matcher + "." + sides.Matcher
		}
		f.Message, f.Expectation = prefix+f.Message, &sides
		drive.Fail(t, f)
	}
	for _, a := range attached {
		if outer != nil {
			outer.Attach(a.Name, a.MediaType, a.Body)
		} else {
			drive.Print(t, "", a.Name+": "+a.Body)
		}
	}
	switch {
	case o.State >= drive.Failed:
		t.FailNow()
	case o.State == drive.Pending && outer != nil:
		outer.Pending(o.Reason)
	case o.State != drive.Passed:
		t.Skip(o.Reason)
	}
}
