//go:build unix

package all

import (
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/pawlspec/pawl/bench/internal/rig"
)

// A row is one command in one situation.
type row struct {
	via, command, situation, peer string
	ours, theirs                  rig.Result
}

// cells gives pawl's time, the peer's, and the one as a multiple of the other.
func (r row) cells() string {
	if r.theirs.Wall == 0 {
		return cost(r.ours) + " | |"
	}
	return fmt.Sprintf("%s | %s | %.2f", cost(r.ours), cost(r.theirs), r.ours.Wall.Seconds()/r.theirs.Wall.Seconds())
}

func cost(r rig.Result) string {
	ms := func(d time.Duration) string { return fmt.Sprintf("%.0f", max(d.Seconds()*1000, 1)) }
	if r.CPU == 0 {
		return ms(r.Wall)
	}
	return ms(r.Wall) + " (" + ms(r.CPU) + ")"
}

// table has a line for each row, and three columns for each project.
func table(projects []*project) string {
	var out strings.Builder
	fmt.Fprintf(&out, "\nMilliseconds of wall time, with CPU time in brackets. %s on %s/%s, %d processors.\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	head := "| via | command | when | peer |"
	for _, p := range projects {
		fmt.Fprintf(&out, "The %s project has %d lines in %d packages, and %d examples.\n", p.name, p.lines, p.module.Packages+1, p.module.Examples())
		head += " " + p.name + ": pawl | peer | × |"
	}
	fmt.Fprintf(&out, "\n%s\n|---|---|---|---|%s\n", head, strings.Repeat("--:|", 3*len(projects)))
	for i, r := range projects[0].rows {
		if r.peer != "" {
			r.peer = "`" + r.peer + "`"
		}
		fmt.Fprintf(&out, "| %s | `%s` | %s | %s |", r.via, r.command, r.situation, r.peer)
		for _, p := range projects {
			fmt.Fprintf(&out, " %s |", p.rows[i].cells())
		}
		out.WriteString("\n")
	}
	return out.String() + "\n"
}
