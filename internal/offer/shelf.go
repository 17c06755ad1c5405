package offer

import (
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/store"
)

// A Shelf is where a project's offers wait.
type Shelf struct{ Cache store.Cache }

const (
	folder  = "offers/v1"
	keptFor = 7 * 24 * time.Hour
)

// Put gives each offer its id and stores it.
func (s Shelf) Put(offers []Offer) error {
	s.Cache.Sweep(folder, keptFor)
	for i := range offers {
		offers[i].ID = offers[i].id()
		if err := s.save(offers[i]); err != nil {
			return err
		}
	}
	return nil
}

func (s Shelf) save(o Offer) error { return store.Save(s.Cache, path.Join(folder, o.ID), o) }

// All returns the waiting offers.
func (s Shelf) All() (offers []Offer) {
	entries, _ := os.ReadDir(s.Cache.Path(folder))
	for _, entry := range entries {
		if o, ok := store.Load[Offer](s.Cache, path.Join(folder, entry.Name())); ok && o.ID == entry.Name() {
			offers = append(offers, o)
		}
	}
	return offers
}

// Get returns the offers with the given ids, once each. The "o_" of an id may be left out.
func (s Shelf) Get(ids ...string) (offers []Offer, err error) {
	all := s.All()
	for _, id := range ids {
		is := func(o Offer) bool { return o.ID == "o_"+strings.TrimPrefix(id, "o_") }
		i := slices.IndexFunc(all, is)
		if i < 0 {
			return nil, event.Misusef("`pawl run` makes offers and gives their ids", "no offer %q is waiting in this project; nothing was written", id)
		}
		if !slices.ContainsFunc(offers, is) {
			offers = append(offers, all[i])
		}
	}
	return offers, nil
}

// Settle removes offers that have been written as the given edits. Those that wait
// with patches to the same files stay good: a file that only pawl changed has not changed under them.
func (s Shelf) Settle(taken []Offer, edits []store.Edit) error {
	var done []Change
	for _, o := range taken {
		done = append(done, o.Changes...)
		_ = os.Remove(s.Cache.Path(folder, o.ID))
	}
	for _, o := range s.All() {
		before := len(o.Changes)
		o.Changes = slices.DeleteFunc(o.Changes, func(c Change) bool { return slices.ContainsFunc(done, c.repeats) })
		moved := len(o.Changes) < before
		for i, c := range o.Changes {
			j := slices.IndexFunc(edits, func(e store.Edit) bool { return e.Path == c.Path })
			if c.Patch != nil && j >= 0 && Digest(edits[j].Old) == c.Base {
				o.Changes[i].Base, moved = Digest(edits[j].New), true
			}
		}
		if moved {
			if err := s.save(o); err != nil {
				return err
			}
		}
	}
	return nil
}
