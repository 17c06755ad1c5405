package pawlprobe

// Each switch returns what the code said, unless its site's mutant is on. They
// are kept small enough for the compiler to inline.

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

type number interface {
	integer | ~float32 | ~float64 | ~complex64 | ~complex128
}

type ordered interface {
	integer | ~float32 | ~float64 | ~string
}

// Hit records that a place ran.
//
//go:norace
func Hit(site uint32) {
	if watch[site] {
		fire(site, true)
	}
}

// On reports whether the site's mutant is on.
//
//go:norace
func On(site uint32) bool { return watch[site] && fire(site, true) }

// If is On for a mutant that changes nothing unless differs holds.
//
//go:norace
func If(site uint32, differs bool) bool { return watch[site] && fire(site, differs) }

// Not negates x.
//
//go:norace
func Not(site uint32, x bool) bool { return x != (watch[site] && fire(site, true)) }

// True forces x to be true.
//
//go:norace
func True(site uint32, x bool) bool { return watch[site] && fire(site, !x) || x }

// False forces x to be false.
//
//go:norace
func False(site uint32, x bool) bool { return !(watch[site] && fire(site, x)) && x } //nolint:staticcheck // it mirrors True

// Flip negates an operand of And or Or, which swap operators by De Morgan's law.
// It fires, since the other operand may panic before And or Or is called.
//
//go:norace
func Flip(site uint32, x bool) bool { return x != (watch[site] && !recording && fire(site, true)) }

// And takes Flip(a) && Flip(b), and turns it into a || b.
//
//go:norace
func And(site uint32, x bool) bool { return x != (watch[site] && fire(site, !x)) }

// Or takes Flip(a) || Flip(b), and turns it into a && b.
//
//go:norace
func Or(site uint32, x bool) bool { return x != (watch[site] && fire(site, x)) }

// Pick chooses between two constants.
//
//go:norace
func Pick[T any](site uint32, written, mutated T) T {
	if watch[site] && fire(site, true) {
		return mutated
	}
	return written
}

// Lss turns < into <=.
//
//go:norace
func Lss[T ordered](site uint32, a, b T) bool {
	return (watch[site] && fire(site, a == b) && a == b) != (a < b)
}

// Leq turns <= into <.
//
//go:norace
func Leq[T ordered](site uint32, a, b T) bool {
	return (watch[site] && fire(site, a == b) && a == b) != (a <= b)
}

// Gtr turns > into >=.
//
//go:norace
func Gtr[T ordered](site uint32, a, b T) bool {
	return (watch[site] && fire(site, a == b) && a == b) != (a > b)
}

// Geq turns >= into >.
//
//go:norace
func Geq[T ordered](site uint32, a, b T) bool {
	return (watch[site] && fire(site, a == b) && a == b) != (a >= b)
}

// Add turns + into -.
//
//go:norace
func Add[T number](site uint32, a, b T) T {
	if watch[site] && fire(site, b != 0) {
		return a - b
	}
	return a + b
}

// Sub turns - into +.
//
//go:norace
func Sub[T number](site uint32, a, b T) T {
	if watch[site] && fire(site, b != 0) {
		return a + b
	}
	return a - b
}

// Mul turns * into /.
//
//go:norace
func Mul[T number](site uint32, a, b T) T {
	if watch[site] && fire(site, b != 1) {
		return a / b
	}
	return a * b
}

// Quo turns / into *.
//
//go:norace
func Quo[T number](site uint32, a, b T) T {
	if watch[site] && fire(site, b != 1) {
		return a * b
	}
	return a / b
}

// Rem turns % into *.
//
//go:norace
func Rem[T integer](site uint32, a, b T) T {
	if watch[site] && fire(site, true) {
		return a * b
	}
	return a % b
}

// BitAnd turns & into |.
//
//go:norace
func BitAnd[T integer](site uint32, a, b T) T {
	if watch[site] && fire(site, a != b) {
		return a | b
	}
	return a & b
}

// BitOr turns | into &.
//
//go:norace
func BitOr[T integer](site uint32, a, b T) T {
	if watch[site] && fire(site, a != b) {
		return a & b
	}
	return a | b
}

// Xor turns ^ into &.
//
//go:norace
func Xor[T integer](site uint32, a, b T) T {
	if watch[site] && fire(site, true) {
		return a & b
	}
	return a ^ b
}

// AndNot turns &^ into &.
//
//go:norace
func AndNot[T integer](site uint32, a, b T) T {
	if watch[site] && fire(site, a != 0) {
		return a & b
	}
	return a &^ b
}

// Shl turns << into >>.
//
//go:norace
func Shl[T, U integer](site uint32, a T, b U) T {
	if watch[site] && fire(site, a != 0) {
		return a >> b
	}
	return a << b
}

// Shr turns >> into <<.
//
//go:norace
func Shr[T, U integer](site uint32, a T, b U) T {
	if watch[site] && fire(site, a != 0) {
		return a << b
	}
	return a >> b
}

// Neg turns -x into x.
//
//go:norace
func Neg[T number](site uint32, x T) T {
	if watch[site] && fire(site, true) {
		return x
	}
	return -x
}

// Com turns ^x into x.
//
//go:norace
func Com[T integer](site uint32, x T) T {
	if watch[site] && fire(site, true) {
		return x
	}
	return ^x
}
