package contract

import (
	"embed"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/store"
)

//go:embed templates
var templates embed.FS

// maxSlug keeps the name of a ledger file within what file systems allow.
const maxSlug = 100

// Slug turns a name into one that is safe in a path and in a command line.
func Slug(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && r != '_'
	}), "-")
}

// New returns the edit that starts a draft of a feature, a spec or a design.
// The name may have folders before it, and the kind's extension after it.
func (b *Book) New(kind, name string) (store.Edit, error) {
	folder := b.Folder(kind)
	name = strings.TrimPrefix(strings.TrimSuffix(strings.TrimSuffix(strings.TrimSpace(name), ".md"), ".feature"), folder+"/")
	var parts []string
	for part := range strings.SplitSeq(name, "/") {
		if parts = append(parts, Slug(part)); Slug(part) == "" || len(Slug(part)) > maxSlug {
			return store.Edit{}, event.Misusef("give a few words, such as rate-limit", "%.60q cannot name a %s", name, kind)
		}
	}
	file := path.Join(folder, path.Join(parts...)) + map[string]string{FeatureKind: ".feature", SpecKind: "/spec.md", DesignKind: ".md"}[kind]
	if owner, _ := b.Owner(file); owner == nil || owner.Name != kind {
		return store.Edit{}, event.Misusef("add "+folder+"/** to paths."+kind+"s in pawl.toml", "pawl would not look for a %s at %s", kind, file)
	}
	title := path.Base(name)
	if !strings.Contains(title, " ") {
		title = strings.NewReplacer("-", " ", "_", " ").Replace(title)
	}
	title = strings.Join(strings.FieldsFunc(title, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	first, size := utf8.DecodeRuneInString(title)
	template, err := templates.ReadFile("templates/" + kind + ".txt")
	if err != nil {
		return store.Edit{}, err
	}
	edit, err := b.Tree.Edit(file, []byte(strings.NewReplacer("TITLE", string(unicode.ToUpper(first))+title[size:], "SLUG", parts[len(parts)-1]).Replace(string(template))))
	if edit.Old != nil {
		remedy := map[string]string{FeatureKind: "to change it, tag its new and edited scenarios @draft @wip"}[kind]
		return edit, event.Misusef(strings.TrimSuffix("choose another name; "+remedy, "; "), "%s is there already", file)
	}
	if s := b.Standing(file); len(s.Guards) > 0 {
		return edit, event.Misusef("restore it with git, or choose another name", "%s is approved, and its file is missing", file)
	}
	return edit, err
}
