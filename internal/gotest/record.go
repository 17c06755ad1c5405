package gotest

import (
	"strconv"
	"strings"
)

// A record is one line from the patched testing package. The operations and their fields:
//
//	hello                                        the testing package is initialised
//	plan      top-level names…                   every init has run
//	start     parent, label, file:line
//	pause, cont                                  around t.Parallel
//	fail      message, frames…                   "~" marks a helper's frame
//	output    wanted, got                        an Example function printed the wrong text
//	panic     logs                               the binary is about to end
//	detail    a detail.Record as JSON            from a framework's adapter
//	offer     an offer as JSON, the function        a framework's examples; it waits for a reply
//	step      status, message, definition, stack, frames…   godog's, of a scenario's next step
//	verdict   state, message, file:line, stack, node   Ginkgo's
//	end       pass|fail|skip, nanoseconds, leaf|parent, logs
//	filtered                                     -test.run or -test.skip left it out
//	timeout
//	input     getenv|open|stat|chdir|exec|overflow
//	done      exit code                          m.Run is returning
type record struct {
	op string
	// printed is how many bytes the binary had written to its output.
	printed int64
	name    string
	fields  []string
}

func parseRecord(line string) (record, bool) {
	parts := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
	if len(parts) < 3 {
		return record{}, false
	}
	printed, err := strconv.ParseInt(parts[1], 10, 64)
	for i := 2; i < len(parts) && err == nil; i++ {
		parts[i], err = strconv.Unquote(parts[i])
	}
	return record{op: parts[0], printed: printed, name: parts[2], fields: parts[3:]}, err == nil
}

func (r record) field(i int) string {
	if i < len(r.fields) {
		return r.fields[i]
	}
	return ""
}

// from returns the fields from the ith on.
func (r record) from(i int) []string { return r.fields[min(i, len(r.fields)):] }
