package story

import (
	"fmt"
	"reflect"
	"strings"
	"unicode"

	"github.com/pawlspec/pawl/story/feature"
)

// A Table is the rows of cells under a step. A step function takes it last, as
// a Table or as any type that Decode fills.
type Table [][]string

// String writes the table as Gherkin.
func (t Table) String() string { return feature.FormatTable(t) }

// Transpose swaps rows and columns.
func (t Table) Transpose() Table {
	var out Table
	for _, row := range t {
		for i, cell := range row {
			if i == len(out) {
				out = append(out, nil)
			}
			out[i] = append(out[i], cell)
		}
	}
	return out
}

// Decode fills what target points to:
//
//	[]Struct, []map[K]V   one for each row under a row of headings
//	Struct, map[K]V       from two columns: a name and its value
//	[]V                   from one column
//	[][]V                 every cell
//
// A heading names a field, whatever its case, spaces and punctuation, or the
// field's `story:"heading"` tag. One that names no field is an error. A value is a
// string, number, bool, time.Duration or encoding.TextUnmarshaler, or a
// pointer to one. An empty cell leaves the zero value.
func (t Table) Decode(target any) error {
	p := reflect.ValueOf(target)
	if p.Kind() != reflect.Pointer || p.IsNil() || decoderFor(p.Type().Elem()) == nil {
		return fmt.Errorf("a table cannot be decoded into %T", target)
	}
	for _, row := range t {
		if len(row) != len(t[0]) {
			return fmt.Errorf("the table has rows of %d and of %d cells", len(t[0]), len(row))
		}
	}
	p.Elem().SetZero()
	if len(t) == 0 {
		return nil
	}
	return decoderFor(p.Type().Elem())(p.Elem(), t)
}

type decoder func(to reflect.Value, t Table) error

// decoderFor returns nil for a type that no table can fill.
func decoderFor(t reflect.Type) decoder {
	switch {
	case setterFor(t) != nil:
		return nil
	case isRecord(t):
		return func(to reflect.Value, table Table) error {
			if len(table[0]) != 2 {
				return fmt.Errorf("a %s needs a table of two columns, a name and its value; for rows under headings use a []%[1]s", t)
			}
			columns := table.Transpose()
			return fillRecord(to, columns[0], columns[1])
		}
	case t.Kind() != reflect.Slice:
		return nil
	case setterFor(t.Elem()) != nil:
		return byRow(0, func(to reflect.Value, _, row []string) error {
			if len(row) != 1 {
				return fmt.Errorf("a %s needs a table of one column", t)
			}
			return fillCell(to, row[0])
		})
	case isRecord(t.Elem()):
		return byRow(1, fillRecord)
	case t.Elem().Kind() == reflect.Slice && setterFor(t.Elem().Elem()) != nil:
		return byRow(0, fillRow)
	}
	return nil
}

func isRecord(t reflect.Type) bool {
	return t.Kind() == reflect.Struct || t.Kind() == reflect.Pointer && t.Elem().Kind() == reflect.Struct ||
		t.Kind() == reflect.Map && setterFor(t.Key()) != nil && setterFor(t.Elem()) != nil
}

func byRow(headings int, fill func(to reflect.Value, names, row []string) error) decoder {
	return func(to reflect.Value, t Table) error {
		rows := t[headings:]
		to.Set(reflect.MakeSlice(to.Type(), len(rows), len(rows)))
		for i, row := range rows {
			if err := fill(to.Index(i), t[0], row); err != nil {
				return fmt.Errorf("row %d of the table: %w", headings+i+1, err)
			}
		}
		return nil
	}
}

func fillRow(to reflect.Value, _, row []string) error {
	to.Set(reflect.MakeSlice(to.Type(), len(row), len(row)))
	for i, cell := range row {
		if err := fillCell(to.Index(i), cell); err != nil {
			return err
		}
	}
	return nil
}

func fillCell(to reflect.Value, cell string) error {
	set := setterFor(to.Type())
	switch {
	case set == nil:
		return fmt.Errorf("a cell cannot be read as a %s", to.Type())
	case cell == "":
		return nil
	}
	return set(to, cell)
}

func fillRecord(to reflect.Value, names, cells []string) error {
	fill := fillField
	if to.Kind() == reflect.Map {
		to.Set(reflect.MakeMap(to.Type()))
		fill = fillEntry
	} else if to.Kind() == reflect.Pointer {
		to.Set(reflect.New(to.Type().Elem()))
		to = to.Elem()
	}
	seen := make(map[string]bool, len(names))
	for i, name := range names {
		if seen[name] {
			return fmt.Errorf("%q is there twice", name)
		}
		seen[name] = true
		if err := fill(to, name, cells[i]); err != nil {
			return fmt.Errorf("%q: %w", name, err)
		}
	}
	return nil
}

func fillEntry(to reflect.Value, name, cell string) error {
	key, value := reflect.New(to.Type().Key()).Elem(), reflect.New(to.Type().Elem()).Elem()
	if err := fillCell(key, name); err != nil {
		return err
	}
	err := fillCell(value, cell)
	to.SetMapIndex(key, value)
	return err
}

func fillField(to reflect.Value, name, cell string) error {
	var exported []string
	for _, f := range reflect.VisibleFields(to.Type()) {
		if !f.IsExported() || f.Anonymous {
			continue
		}
		if tag, tagged := f.Tag.Lookup("story"); tag == name && tagged || !tagged && letters(f.Name) == letters(name) {
			field, err := to.FieldByIndexErr(f.Index)
			if err != nil {
				return err
			}
			return fillCell(field, cell)
		}
		exported = append(exported, f.Name)
	}
	return fmt.Errorf("%s has no such exported field; it has %v", to.Type(), exported)
}

func letters(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, s)
}
