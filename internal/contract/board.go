package contract

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/contract/freeze"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/ledger"
	"github.com/pawlspec/pawl/internal/near"
	"github.com/pawlspec/pawl/internal/project"
	"github.com/pawlspec/pawl/internal/store"
)

// A Board is every contract of a project, with its phase. Only those that are
// unfinished, changed or designs have their Content read; Fill reads another's.
type Board struct {
	*Book
	// Change is nil outside a repository. It may hold only the contracts' own files.
	Change *change.Change
	// Files are those under the Roots, sorted.
	Files     []string
	Contracts []*Contract // sorted by path
	// Damage lists the ledger files that cannot be read. Their contracts are not on the board.
	Damage []*ledger.Damage
	// Loose are the open escalations that belong to no contract on the board.
	Loose []Escalation

	contents, frozen sync.Map // by path, what Read and Cut have returned
	adopted          func(file string) bool
	doneAtBase       func() map[string]bool
	attempts         func() map[string]Attempt
	filling          sync.Mutex
	specFeatures     func() map[string][]string
}

// Load reads the board for a check or an approval, with nothing taken from the cache.
func Load(ctx context.Context, p *project.Project, c *change.Change) (*Board, error) {
	book, err := open(p, false)
	if err != nil {
		return nil, err
	}
	files, err := c.Repo.FilesIn(ctx, book.Roots())
	if err != nil {
		return nil, err
	}
	return book.Board(ctx, files, c)
}

// Board reads the contracts among the files, and those that the ledger has unfinished.
func (book *Book) Board(ctx context.Context, files []string, ch *change.Change) (*Board, error) {
	b, err := book.Survey(ctx, files, ch)
	if err != nil {
		return nil, err
	}
	return b, each(b.Contracts, b.fillIfActive)
}

func (b *Board) fillIfActive(c *Contract) error {
	if c.Phase == Done && !c.Changed && !c.IsDesign() {
		return nil
	}
	return b.fill(c)
}

// Survey is Board with no contract's Content read, nor perhaps its Record. That is enough for Statuses and Find.
func (book *Book) Survey(ctx context.Context, files []string, ch *change.Change) (*Board, error) {
	b := &Board{Book: book, Change: ch, Files: slices.Sorted(slices.Values(files))}
	b.doneAtBase, b.specFeatures = sync.OnceValue(b.finishedScenarios), sync.OnceValue(b.findSpecFeatures)
	b.attempts = sync.OnceValue(b.readAttempts)
	adoption := sync.OnceValue(func() func(string) bool { return b.adoption(ctx) })
	b.adopted = func(file string) bool { return adoption()(file) }
	found := b.find()
	if err := each(found, b.place); err != nil {
		return nil, err
	}
	escalations, err := b.Escalations()
	if err != nil {
		return nil, err
	}
	b.Contracts = slices.DeleteFunc(found, func(c *Contract) bool { return c.Phase == "" })
	b.name()
	for _, e := range escalations {
		if c := b.At(e.Contract); c != nil {
			c.Escalations = append(c.Escalations, e)
		} else {
			b.Loose = append(b.Loose, e)
		}
	}
	return b, nil
}

// find returns a contract, with no phase yet, for each path that may hold one.
func (b *Board) find() []*Contract {
	found := map[string]*Contract{}
	add := func(kind *Kind, path string) *Contract {
		if found[path] == nil {
			found[path] = &Contract{Kind: kind, Path: path, Record: &Record{}}
		}
		return found[path]
	}
	for _, s := range b.Standings {
		if s.Kind != "" {
			add(b.kind(s.Kind), s.Path)
		}
	}
	for _, file := range b.Files {
		if kind, path := b.Owner(file); kind != nil {
			add(kind, path)
		}
	}
	if b.Change != nil {
		for _, f := range b.Change.Files {
			if kind, path := b.Owner(f.Path); kind != nil {
				add(kind, path).Changed = true
			} else if path := strings.TrimSuffix(strings.TrimPrefix(f.Path, ledger.Dir+"/"), ".jsonl"); ledger.Holds(f.Path) && found[path] != nil {
				found[path].Changed = true
			}
		}
	}
	for _, s := range b.Standings {
		if s.Damaged {
			_, err := b.Record(s.Path)
			if damage, ok := errors.AsType[*ledger.Damage](err); ok {
				b.Damage = append(b.Damage, damage)
			}
			delete(found, s.Path)
		}
	}
	// The features of a prose spec are part of it until it is done.
	for spec, features := range b.specFeatures() {
		_, justDone := b.file(ledger.Path(spec))
		for _, file := range features {
			data, _ := b.Read(file) // findSpecFeatures has read it
			if own := b.Standing(file).Phase; found[file] != nil && found[spec] != nil && !own.InFlight() && own != Draft &&
				(b.Standing(spec).Phase != Done || justDone && !mentionsPhase(data)) {
				found[spec].Changed = found[spec].Changed || found[file].Changed
				delete(found, file)
			}
		}
	}
	return slices.SortedFunc(maps.Values(found), func(x, y *Contract) int { return strings.Compare(x.Path, y.Path) })
}

// place works out a contract's phase, or leaves it empty if there is no such contract.
func (b *Board) place(c *Contract) (err error) {
	s := b.Standing(c.Path)
	if len(s.Guards) > 0 {
		c.Phase = s.Phase
		return nil
	}
	if s.Phase != "" && (s.Phase != Done || c.Changed) {
		if c.Record, err = b.Record(c.Path); err != nil {
			return err
		}
	}
	if c.Phase, err = c.Kind.Unrecorded(b, c); c.Phase != "" && s.Phase == Draft {
		c.Phase = Draft
	} else if c.Phase == "" && b.FinishedHere(c) && (c.Kind.Gone == nil || !c.Kind.Gone(b, c)) {
		c.Phase = Done // for Audit to report
	}
	return err
}

// Fill reads a contract's record and content, if that has not been done.
func (b *Board) Fill(c *Contract) error {
	b.filling.Lock()
	defer b.filling.Unlock()
	return b.fill(c)
}

func (b *Board) fill(c *Contract) (err error) {
	if c.loaded {
		return nil
	}
	if c.loaded = true; b.Standing(c.Path).Path != "" {
		if c.Record, err = b.Record(c.Path); err != nil {
			return err
		}
	}
	return c.Kind.Read(b, c)
}

// name gives each contract its slug if no other has it, and otherwise its path.
func (b *Board) name() {
	taken := map[string]int{General: 1}
	for _, c := range b.Contracts {
		taken[strings.ToLower(c.Kind.Slug(c.Path))]++
	}
	for _, c := range b.Contracts {
		if c.Name = c.Kind.Slug(c.Path); taken[strings.ToLower(c.Name)] > 1 || c.Name == "" || c.Name[0] == '-' {
			c.Name = c.Path
		}
	}
}

// At returns the contract at a path, or nil.
func (b *Board) At(path string) *Contract {
	if i, ok := slices.BinarySearchFunc(b.Contracts, path, func(c *Contract, path string) int { return strings.Compare(c.Path, path) }); ok {
		return b.Contracts[i]
	}
	return nil
}

// Find returns the contract that someone has named by its slug, or by a path that is
// given from the root. Of several with one slug, it takes the only one that prefer likes.
func (b *Board) Find(typed, path string, prefer func(*Contract) bool) (*Contract, error) {
	var matches []*Contract
	var names []string
	_, owner := b.Owner(path)
	for _, c := range b.Contracts {
		if c.Path == path || c.Path == owner || c.Path == path+"/spec.md" || slices.Contains(c.Later, path) && b.At(path) == nil {
			return c, b.Fill(c)
		}
		if names = append(names, c.Name); strings.EqualFold(c.Kind.Slug(c.Path), typed) {
			matches = append(matches, c)
		}
	}
	if preferred := slices.DeleteFunc(slices.Clone(matches), func(c *Contract) bool { return !prefer(c) }); len(preferred) == 1 {
		matches = preferred
	}
	switch {
	case len(matches) == 1:
		return matches[0], b.Fill(matches[0])
	case len(matches) > 1:
		return nil, event.Misusef("give its path, such as "+matches[0].Path+" or "+matches[1].Path, "%d contracts are named %q", len(matches), typed)
	case len(b.Damage) > 0:
		return nil, b.Damage[0]
	}
	remedy := "see those there are with `pawl status`, or start one with `pawl new feature NAME`"
	if best := near.Names(typed, names, 1); len(best) > 0 {
		remedy = "did you mean " + best[0] + "?"
	}
	return nil, event.Misusef(remedy, "there is no contract named %q", typed)
}

// Read returns a file's content, or nil if there is no such file. It gives the same
// answer each time, so that what a person is shown is what is recorded.
func (b *Board) Read(file string) ([]byte, error) {
	if data, ok := b.contents.Load(file); ok {
		return data.([]byte), nil
	}
	if f, changed := b.file(file); changed && len(f.New) > 0 && !store.IsLink(b.Tree.Abs(file)) {
		return f.New, nil
	}
	data, err := b.Tree.Read(file)
	if err != nil {
		return nil, err
	}
	first, _ := b.contents.LoadOrStore(file, data)
	return first.([]byte), nil
}

// Cut returns a file cut into the parts that can be frozen.
func (b *Board) Cut(file string) (*freeze.File, error) {
	cut, _ := b.frozen.LoadOrStore(file, sync.OnceValues(func() (*freeze.File, error) {
		data, err := b.Read(file)
		return freeze.Read(file, data), err
	}))
	return cut.(func() (*freeze.File, error))()
}

func (b *Board) file(path string) (change.File, bool) {
	if b.Change == nil {
		return change.File{}, false
	}
	return b.Change.File(path)
}

// FinishedHere reports whether the contract's last approval is part of the change.
func (b *Board) FinishedHere(c *Contract) bool {
	f, changed := b.file(ledger.Path(c.Path))
	if !changed || c.Record.Phase != Done {
		return false
	}
	added, _ := ledger.Added(f.Path, f.Old, f.New) // damage is reported elsewhere
	return slices.ContainsFunc(added, func(e ledger.Entry) bool { return e.Action == ledger.Done })
}

// finishedScenarios returns the digests of those that the change's features had as done at the base.
func (b *Board) finishedScenarios() map[string]bool {
	digests := map[string]bool{}
	for _, f := range b.Change.Files {
		if f.Old != nil && featureOwner(b.Config, f.Path) != "" {
			for _, s := range scenariosIn(f.Path, f.Old) {
				digests[s.Digest()] = digests[s.Digest()] || !s.Unfinished()
			}
		}
	}
	return digests
}

// findSpecFeatures returns the features of each prose spec that is approved and not done, or done in this change.
func (b *Board) findSpecFeatures() map[string][]string {
	features := map[string][]string{}
	for _, s := range b.Standings {
		if _, changed := b.file(ledger.Path(s.Path)); s.Kind == SpecKind && (s.Phase != Done || changed) {
			features[s.Path] = nil
		}
	}
	for _, file := range b.Files {
		if len(features) == 0 || featureOwner(b.Config, file) == "" {
			continue
		}
		data, _ := b.Read(file) // one that cannot be read is reported as a contract of its own
		for spec := range features {
			if data != nil && belongs(spec, file, data) {
				features[spec] = append(features[spec], file)
			}
		}
	}
	return features
}

func (b *Board) featuresOf(spec string) []string {
	if features, ok := b.specFeatures()[spec]; ok || b.Standing(spec).Phase == "" {
		return features
	}
	return slices.DeleteFunc(slices.Clone(b.Files), func(file string) bool {
		if featureOwner(b.Config, file) == "" {
			return true
		}
		data, _ := b.Read(file) // as in findSpecFeatures
		return data == nil || !belongs(spec, file, data)
	})
}

// adoption returns a test of whether a document that the base lacks was already there,
// finished, when this change turned approvals on.
func (b *Board) adoption(ctx context.Context) func(file string) bool {
	old, _ := b.Change.AtBase(ctx, config.File) // without one, approvals were off
	if base, err := config.Parse(config.File, old); old != nil && err == nil && base.Workflow.Approvals {
		return func(string) bool { return false }
	}
	repo, since := b.Change.Repo, strings.TrimPrefix(b.Change.Base.Commit+"..HEAD", "..")
	commits, _ := repo.Git(ctx, "log", "--reverse", "--format=%H", "-Gapprovals", since, "--", config.File)
	commit, _, _ := strings.Cut(commits, "\n")
	return func(file string) bool {
		then, _ := repo.ReadAt(ctx, cmp.Or(commit, repo.Commit(ctx, "HEAD")), file)
		if then[file] != nil || commit != "" {
			return then[file] != nil && !mentionsPhase(then[file])
		}
		document, errDocument := os.Stat(b.Tree.Abs(file))
		settings, errSettings := os.Stat(b.Tree.Abs(config.File))
		return errDocument != nil || errSettings != nil || !document.ModTime().After(settings.ModTime())
	}
}
