package drive

import (
	"errors"
	"testing"

	"github.com/pawlspec/pawl/spec/detail"
)

// Fail reports f on tb without stopping it, whether tb is an Example or a plain test.
func Fail(tb testing.TB, f Failure) {
	if e := Of(tb); e != nil {
		e.Record(f)
		return
	}
	tb.Helper()
	first := !tb.Failed()
	if f.At == "" {
		tb.Error(f.Message)
	} else {
		f.report(tb)
	}
	if !first {
		return
	}
	w, err := detail.Open()
	if err == nil {
		record := detail.Record{Test: tb.Name(), Message: f.Message, Expectation: f.Expectation, Spec: f.Spec}
		err = errors.Join(w.Write(&record), w.Close())
	}
	if err != nil {
		tb.Error(err)
	}
}
