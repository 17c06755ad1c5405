package story_test

import (
	"math/big"
	"testing"
	"time"

	"github.com/pawlspec/pawl/spec"
	"github.com/pawlspec/pawl/story"
)

type product struct {
	Name      string
	UnitPrice int
	Keeps     time.Duration `story:"shelf life"`
	Stock     *uint8
}

func decoded[T any](t *testing.T, table story.Table, want T) {
	t.Helper()
	var got T
	must(t, table.Decode(&got))
	spec.Expect(t, got).ToEqual(want)
}

func TestTablesDecodeIntoStructsMapsAndLists(t *testing.T) {
	three := uint8(3)
	rows := story.Table{{"name", "Unit price", "shelf life", "stock"}, {"pen", "5", "2h", "3"}, {"ink", "", "", ""}}
	decoded(t, rows, []product{{"pen", 5, 2 * time.Hour, &three}, {Name: "ink"}})
	decoded(t, rows[:2].Transpose(), &product{"pen", 5, 2 * time.Hour, &three})
	decoded(t, story.Table{{"a", "b"}, {"1", "2"}}, []map[string]int{{"a": 1, "b": 2}})
	decoded(t, story.Table{{"a", "true"}}, map[string]bool{"a": true})
	decoded(t, story.Table{{"1.5"}, {"2"}}, []float64{1.5, 2})
	decoded(t, story.Table{{"1", "2"}}, [][]int{{1, 2}})
}

func TestATableThatDoesNotFitSaysWhere(t *testing.T) {
	for want, table := range map[string]story.Table{
		`row 2 of the table: "stock": cannot read "300" as *uint8: value out of range`: {{"stock"}, {"300"}},
		`"colour": story_test.product has no such exported field`:                      {{"colour"}, {"red"}},
		`"name" is there twice`:    {{"name", "name"}, {"a", "b"}},
		`rows of 1 and of 2 cells`: {{"name"}, {"a", "b"}},
	} {
		err := table.Decode(new([]product))
		if err == nil {
			t.Fatalf("%v decodes", table)
		}
		contains(t, err.Error(), want)
	}
}

func TestArgumentsArriveTyped(t *testing.T) {
	r := apart(t, features(`# language: de
Funktionalität: F
  Szenario: x
    Dann 123456789012345678901 und 90s und 'a\'b' und 3x4
      | name |
      | pen  |
      """json
      {}
      """
`), func(t *testing.T) {
		s := counter()
		s.Then("{biginteger} und {word} und {string} und {area}", func(t *spec.T, _ *world, n *big.Int, d time.Duration, text, area string, rows []product, doc story.DocString) {
			spec.Expect(t, []any{n.String(), d, text, area, rows, doc}).
				ToEqual([]any{"123456789012345678901", 90 * time.Second, "a'b", "4 by 3", []product{{Name: "pen"}}, story.DocString{MediaType: "json", Content: "{}"}})
		})
		s.ParameterType("area", `(\d+)x(\d+)`, func(w, h string) (string, error) { return h + " by " + w, nil })
		s.Run(t)
	})
	expectStates(t, r, "F/x")
}
