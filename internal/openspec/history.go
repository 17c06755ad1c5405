package openspec

import (
	"context"
	"os"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/internal/change"
)

// history is what the archive and git say about the past, each part read when first needed.
type history struct {
	archived     []string
	byCapability map[string][]string
	rivals       map[string][]rival
	added        map[string]commit
}

// A commit is the last that added a file.
type commit struct {
	id                 string
	written, committed int64
}

func (p *Project) repo() *change.Repo { return &change.Repo{Root: p.Abs(p.Dir)} }

// added returns the commit that added a file of a change. Outside git there is none.
func (p *Project) added(ctx context.Context, path string) (commit, bool) {
	if p.history.added == nil {
		p.history.added = map[string]commit{}
		log, _ := p.repo().Git(ctx, "log", "--no-show-signature", "--no-renames", "--diff-filter=A", "--relative", "--name-only", "-z", "--format=/%H %at %ct", "--", "changes")
		var c commit
		for field := range strings.SplitSeq(log, "\x00") {
			field = strings.TrimPrefix(field, "\n")
			if header := strings.Fields(field); strings.HasPrefix(field, "/") && len(header) == 3 {
				c.id = header[0][1:]
				c.written, _ = strconv.ParseInt(header[1], 10, 64)
				c.committed, _ = strconv.ParseInt(header[2], 10, 64)
			} else if _, seen := p.history.added[p.Path(field)]; !seen {
				p.history.added[p.Path(field)] = c
			}
		}
	}
	c, ok := p.history.added[path]
	return c, ok
}

// mergedSince reports whether git shows that an archived delta arrived after an open one was written.
func (p *Project) mergedSince(ctx context.Context, archived, open string) bool {
	theirs, theirsCommitted := p.added(ctx, archived)
	ours, oursCommitted := p.added(ctx, open)
	switch {
	case !theirsCommitted:
		return oursCommitted
	case !oursCommitted:
		info, err := os.Stat(p.Abs(open))
		return err == nil && info.ModTime().Unix() < theirs.committed
	case ours.id == theirs.id:
		return false
	}
	// A rebase puts our commit on top of theirs, but keeps the time it was written.
	return ours.written < theirs.written || p.readAt(ctx, ours.id, archived) == ""
}

// before returns a spec as it was before an archived delta was merged, or "" if git cannot tell.
func (p *Project) before(ctx context.Context, archived, spec string) string {
	if c, ok := p.added(ctx, archived); ok {
		return p.readAt(ctx, c.id+"^", spec)
	}
	return p.readAt(ctx, "HEAD", spec)
}

func (p *Project) readAt(ctx context.Context, rev, path string) string {
	path = strings.TrimPrefix(path, p.Dir+"/")
	files, _ := p.repo().ReadAt(ctx, rev, path)
	return string(files[path])
}
