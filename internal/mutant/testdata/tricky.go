// Package tricky holds code that is hard to put behind a switch.
package tricky

import (
	"errors"
	"iter"
	"time"
	"unsafe"
)

const size = 4

type flag bool

type number interface{ ~int | ~float64 }

type pair[T any] struct{ a, b T }

var (
	window  = 60 * time.Second
	table   = [...]uint8{0: 255, size - 1: 1}
	derived = len(table) + int(table[3])
	errOdd  = errors.New("odd")
)

func shifts(n uint) (uint64, float64, bool) {
	var mask uint64 = 1<<n - 1
	mask &^= 1 << (n - 1)
	return mask | -(1 << n), float64(int64(1) << n), 1<<n > mask
}

func named(a, b int, f flag) flag {
	var less flag = a < b
	if f {
		return less && !f
	}
	return a == b
}

func sum[T number](values ...T) (total T) {
	for _, v := range values {
		total += v * 2
	}
	return total
}

func join[T ~int | ~string](a, b T) pair[T] { return pair[T]{a + b, b} }

func terminates(n int) (int, error) {
	switch {
	case n%2 == 1:
		return 0, errOdd
	case n == 2:
		n /= 1
		fallthrough
	default:
		if n > 10 {
			panic("large")
		} else {
			return n / 2, nil
		}
	}
}

func spins(c chan int) int {
	for {
		select {
		case n, ok := <-c:
			if !ok {
				continue
			}
			return -n
		case c <- 1:
		}
	}
}

func jumps(grid [size][size]int) (count int) {
	i := 0
again:
	if i++; i < 2 {
		goto again
	}
rows:
	for r := range size {
		for c := 0; c < len(grid[r]); c += 1 {
			switch grid[r][c] {
			case 0:
				continue rows
			case 1:
				break
			}
			if grid[3][c] < 0 {
				break rows
			}
			count++
		}
	}
	return
}

func evens(limit int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for n := 0; n < limit &&
			yield(n); n += 2 {
		}
	}
}

func wide(s string, p *int, m map[string]int) (string, []byte, time.Duration) {
	m[`a
b`]++
	if v, ok := m[s]; ok || v**p > 0 && s[1:2] == "abc"[2:] {
		defer delete(m, s)
	}
	_ = (*byte)(unsafe.Pointer(uintptr(unsafe.Pointer(p)) + 1))
	return s +
		"!", make([]byte, 1, 1), window / time.Duration(derived)
}

func shadows(int8 int, uint64 string) int64 {
	var small = [2]byte{255}
	var big int64 = 1<<int8 + 1<<len(uint64)
	return big%3 + int64(^small[1])
}
