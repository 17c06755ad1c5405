package guard

import (
	"os"
	"time"

	"github.com/pawlspec/pawl/internal/project"
	"github.com/pawlspec/pawl/internal/store"
)

// Receipts is the folder of a project's cache that notes what pawl itself has written.
const Receipts = Sessions + "/receipts"

func receipt(file string, data []byte) string {
	return Receipts + "/" + store.Digest(file, string(data))[:24]
}

// Receive notes that pawl is about to make edits, so that an approval given while an
// agent's command runs is not taken for the agent's doing. It does nothing where no hook has run.
func Receive(p *project.Project, edits ...store.Edit) {
	if _, err := os.Stat(p.Cache.Path(Sessions)); err != nil {
		return
	}
	for _, e := range edits {
		_ = p.Cache.PutFile(receipt(p.Abs(e.Path), e.New), nil) // without it, the hook asks about the file
	}
}

// Received reports whether pawl has given a file this content since a given time.
func Received(p *project.Project, file string, data []byte, since time.Time) bool {
	info, err := os.Stat(p.Cache.Path(receipt(file, data)))
	return err == nil && info.ModTime().After(since.Add(-coarsest))
}
