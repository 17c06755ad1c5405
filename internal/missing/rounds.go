package missing

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/library"
	"github.com/pawlspec/pawl/internal/offer"
	"github.com/pawlspec/pawl/internal/store"
	"github.com/pawlspec/pawl/internal/typed"
)

const (
	// maxRounds bounds how often one offer may lead to another.
	maxRounds = 12
	// maxOffers is for one package in one run, since each patch formats its whole file. The rest come next time.
	maxOffers = 200
)

// Declarations returns offers for what the package's tests use and nothing declares. Only a
// type that exists shows which methods it lacks, so it tries the offers out in memory and looks
// again. Each offer includes those that it rests on, and so can be accepted alone.
func Declarations(ctx context.Context, tree store.Tree, m *library.Module, p *typed.Package) (all []offer.Offer, err error) {
	d := offer.NewDraft(tree)
	for range maxRounds {
		grew := false
		for _, o := range declarations(d, m, p) {
			o = standAlone(tree, o, all)
			i := slices.IndexFunc(all, o.SameJob)
			// Only a double is made twice: again once its interface has more methods.
			if i < 0 && len(all) == maxOffers || i >= 0 && (o.Action != "create_double" || reflect.DeepEqual(o, all[i])) {
				continue
			}
			all, grew = append(slices.DeleteFunc(all, o.SameJob), o), true
		}
		if !grew {
			break
		}
		d, all = tryOut(tree, all)
		overlay := map[string][]byte{}
		for _, e := range d.Edits() {
			overlay[tree.Abs(e.Path)] = e.New
		}
		if p, err = p.With(ctx, overlay); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// tryOut applies offers to a draft, and drops those that do not go with the ones before them.
func tryOut(tree store.Tree, offers []offer.Offer) (*offer.Draft, []offer.Offer) {
	d := offer.NewDraft(tree)
	for i, o := range offers {
		if d.Change(o) != nil {
			return tryOut(tree, slices.Delete(offers, i, i+1))
		}
	}
	return d, offers
}

// standAlone makes an offer that was worked out on a draft apply to the files on disk.
func standAlone(tree store.Tree, o offer.Offer, earlier []offer.Offer) offer.Offer {
	words := typed.Names{}
	for i, c := range o.Changes {
		onDisk, _ := tree.Read(c.Path)
		o.Changes[i].Base = offer.Digest(onDisk)
		if words.Reserve(string(c.Content)); c.Patch != nil {
			words.Reserve(c.Patch.Into + " " + c.Patch.Text)
		}
	}
	var needed []offer.Change
	for _, e := range earlier {
		declared := strings.Split(e.Target, ".")[1]
		isType := e.Action == "create_type" || e.Action == "create_interface"
		doubled := o.Action == "create_double" && e.Action == "create_method"
		if words[declared] && (isType || doubled) || o.Action == "update_signature" && o.Target == e.Target && !o.SameJob(e) {
			needed = append(needed, e.Changes...)
		}
	}
	o.Prepend(needed)
	return o
}
