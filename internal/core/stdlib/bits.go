package stdlib

import (
	"math/big"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

var bitwise = []eval.Builtin{{
	Name: "bit-and", Args: "[x y & more]", Fn: bitOperator(func(x, y int64) int64 { return x & y }, (*big.Int).And),
	Doc:      "Returns the bits that all the integers have.",
	Examples: examples{{Source: `(bit-and 12 10)`, Want: `8`}},
}, {
	Name: "bit-or", Args: "[x y & more]", Fn: bitOperator(func(x, y int64) int64 { return x | y }, (*big.Int).Or),
	Doc:      "Returns the bits that any of the integers has.",
	Examples: examples{{Source: `(bit-or 1 2 4)`, Want: `7`}},
}, {
	Name: "bit-xor", Args: "[x y & more]", Fn: bitOperator(func(x, y int64) int64 { return x ^ y }, (*big.Int).Xor),
	Doc:      "Returns the bits that an odd number of the integers have.",
	Examples: examples{{Source: `(bit-xor 12 10)`, Want: `6`}},
}, {
	Name: "bit-and-not", Args: "[x y & more]", Fn: bitOperator(func(x, y int64) int64 { return x &^ y }, (*big.Int).AndNot),
	Doc:      "Returns the bits of x that none of the other integers has.",
	Examples: examples{{Source: `(bit-and-not 15 1 2)`, Want: `12`}},
}, {
	Name: "bit-not", Args: "[x]", Fn: invertBits,
	Doc:      "Returns x with every bit flipped, which is -1 minus x.",
	Examples: examples{{Source: `(bit-not 0)`, Want: `-1`}},
}, {
	Name: "bit-shift-left", Args: "[x n]", Fn: atBit(shiftLeft),
	Doc:      "Returns x times 2 to the power n; no bit is lost.",
	Examples: examples{{Source: `(bit-shift-left 1 70)`, Want: `1180591620717411303424`}},
}, {
	Name: "bit-shift-right", Args: "[x n]", Fn: atBit(shiftRight),
	Doc:      "Returns x over 2 to the power n, rounded down.",
	Examples: examples{{Source: `(bit-shift-right -9 1)`, Want: `-5`}},
}, {
	Name: "unsigned-bit-shift-right", Args: "[x n]", Fn: atBit(shiftRightUnsigned),
	Doc:      "Like bit-shift-right, but reads a negative x as 64 bits without a sign.",
	Examples: examples{{Source: `(unsigned-bit-shift-right -1 60)`, Want: `15`}},
}, {
	Name: "bit-test", Args: "[x n]", Fn: atBit(testBit),
	Doc:      "Tests whether x has bit n, counting from 0.",
	Examples: examples{{Source: `(bit-test 5 2)`, Want: `true`}},
}, {
	Name: "bit-set", Args: "[x n]", Fn: atBit(changeBit(true, false)),
	Doc:      "Returns x with bit n set.",
	Examples: examples{{Source: `(bit-set 1 3)`, Want: `9`}},
}, {
	Name: "bit-clear", Args: "[x n]", Fn: atBit(changeBit(false, true)),
	Doc:      "Returns x with bit n cleared.",
	Examples: examples{{Source: `(bit-clear 9 3)`, Want: `1`}},
}, {
	Name: "bit-flip", Args: "[x n]", Fn: atBit(changeBit(true, true)),
	Doc:      "Returns x with bit n flipped.",
	Examples: examples{{Source: `(bit-flip 7 0)`, Want: `6`}},
}}

// bitOperator returns a builtin that combines integers, by small while they fit 64 bits.
func bitOperator(small func(x, y int64) int64, large bigOperator) eval.Func {
	op := func(t *eval.Thread, x, y value.Value) (value.Value, error) {
		if x.IsInt() && y.IsInt() {
			return value.Int(small(x.Int(), y.Int())), nil
		}
		if err := admitComplements(t, x, y); err != nil {
			return value.Nil, err
		}
		return bigLinear(t, large, x, y)
	}
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		for i, x := range a {
			if !isInteger(x) {
				return value.Nil, hintAtQuot(a.Want(i, "an integer"), x)
			}
		}
		return foldNumbers(t, a, op)
	}
}

// admitComplements pays for the copies in which math/big finds the bits of negative integers.
func admitComplements(t *eval.Thread, integers ...value.Value) error {
	for _, x := range integers {
		if isNegative(x) {
			if err := admitBig(t, x.BigInt().BitLen(), 0); err != nil {
				return err
			}
		}
	}
	return nil
}

func invertBits(t *eval.Thread, a eval.Args) (value.Value, error) {
	if !isInteger(a[0]) {
		return value.Nil, hintAtQuot(a.Want(0, "an integer"), a[0])
	}
	return subtract(t, value.Int(-1), a[0])
}

// A bitFunction takes an integer and a count of bits, which is not negative.
type bitFunction func(t *eval.Thread, x value.Value, n int) (value.Value, error)

func atBit(f bitFunction) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if !isInteger(a[0]) {
			return value.Nil, hintAtQuot(a.Want(0, "an integer"), a[0])
		}
		if !isNaturalInteger(a[1]) {
			return value.Nil, hintAtQuot(a.Want(1, "an integer that is not negative"), a[1])
		}
		n, err := a.Int(1)
		if err != nil {
			return value.Nil, err
		}
		return f(t, a[0], n)
	}
}

func shiftLeft(t *eval.Thread, x value.Value, n int) (value.Value, error) {
	if x.IsInt() && x.Int()<<n>>n == x.Int() {
		return value.Int(x.Int() << n), nil
	}
	p := x.BigInt()
	if err := admitBig(t, p.BitLen()+n, 0); err != nil {
		return value.Nil, err
	}
	return value.BigInt(new(big.Int).Lsh(p, uint(n))), nil
}

func shiftRight(t *eval.Thread, x value.Value, n int) (value.Value, error) {
	if x.IsInt() {
		return value.Int(x.Int() >> n), nil
	}
	p := x.BigInt()
	if err := admitBig(t, p.BitLen(), 0); err != nil {
		return value.Nil, err
	}
	return value.BigInt(new(big.Int).Rsh(p, uint(n))), nil
}

func shiftRightUnsigned(t *eval.Thread, x value.Value, n int) (value.Value, error) {
	switch {
	case x.IsInt():
		return value.Int(int64(uint64(x.Int()) >> n)), nil
	case isNegative(x):
		return value.Nil, eval.Mismatch(x, "a negative integer must fit 64 bits")
	}
	return shiftRight(t, x, n)
}

func testBit(t *eval.Thread, x value.Value, n int) (value.Value, error) {
	if x.IsInt() {
		return value.Bool(x.Int()>>n&1 == 1), nil
	}
	if err := admitComplements(t, x); err != nil {
		return value.Nil, err
	}
	return value.Bool(x.BigInt().Bit(n) == 1), nil
}

// changeBit returns a function that may set a clear bit, clear a set one, or both.
func changeBit(sets, clears bool) bitFunction {
	return func(t *eval.Thread, x value.Value, n int) (value.Value, error) {
		has, err := testBit(t, x, n)
		if err != nil || has.Truthy() && !clears || !has.Truthy() && !sets {
			return x, err
		}
		bit, err := shiftLeft(t, value.Int(1), n)
		switch {
		case err != nil:
			return value.Nil, err
		case has.Truthy():
			return subtract(t, x, bit)
		}
		return add(t, x, bit)
	}
}
