// Package spec describes how a type behaves, in examples that are ordinary Go subtests.
//
//	func TestBasket(t *testing.T) {
//		basket := spec.Describe(t, func(t *spec.T) *Basket { return NewBasket() })
//
//		basket.It("totals its products", func(t *spec.T, b *Basket) {
//			b.Add("pen", 1500)
//			spec.Expect(t, b.Total()).ToEqual(1500)
//		})
//	}
//
// It needs Go 1.22 or later.
package spec
