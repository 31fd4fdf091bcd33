package stdlib

import (
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

// Hashes and generators of random numbers rely on these to wrap around.
var unchecked = []eval.Builtin{{
	Name: "unchecked-add", Args: "[x y]", Fn: wrapping(plus, func(x, y int64) int64 { return x + y }),
	Doc:      "Is +, but wraps around at 64 bits.",
	Examples: examples{{Source: `(unchecked-add 9223372036854775807 1)`, Want: `-9223372036854775808`}},
}, {
	Name: "unchecked-subtract", Args: "[x y]", Fn: wrapping(minus, func(x, y int64) int64 { return x - y }),
	Doc:      "Is -, but wraps around at 64 bits.",
	Examples: examples{{Source: `(unchecked-subtract -9223372036854775808 1)`, Want: `9223372036854775807`}},
}, {
	Name: "unchecked-multiply", Args: "[x y]", Fn: wrapping(times, func(x, y int64) int64 { return x * y }),
	Doc:      "Is *, but wraps around at 64 bits.",
	Examples: examples{{Source: `(unchecked-multiply 6364136223846793005 3)`, Want: `645664597830827399`}},
}, {
	Name: "unchecked-inc", Args: "[x]", Fn: wrapping(increment, func(x, _ int64) int64 { return x + 1 }),
	Doc:      "Is inc, but wraps around at 64 bits.",
	Examples: examples{{Source: `(unchecked-inc 1.5)`, Want: `2.5`}},
}, {
	Name: "unchecked-dec", Args: "[x]", Fn: wrapping(decrement, func(x, _ int64) int64 { return x - 1 }),
	Doc:      "Is dec, but wraps around at 64 bits.",
	Examples: examples{{Source: `(unchecked-dec 0)`, Want: `-1`}},
}, {
	Name: "unchecked-negate", Args: "[x]", Fn: wrapping(minus, func(x, _ int64) int64 { return -x }),
	Doc:      "Negates x, and wraps around at 64 bits.",
	Examples: examples{{Source: `(unchecked-negate 2)`, Want: `-2`}},
}, {
	Name: "unchecked-int", Args: "[x]", Fn: narrowing(func(x int64) int64 { return int64(int32(x)) }), //nolint:gosec // that is its job
	Doc:      "Returns the low 32 bits of an integer, with their sign.",
	Examples: examples{{Source: `(unchecked-int 2147483648)`, Want: `-2147483648`}},
}, {
	Name: "unchecked-byte", Args: "[x]", Fn: narrowing(func(x int64) int64 { return int64(int8(x)) }), //nolint:gosec // the same
	Doc:      "Returns the low 8 bits of an integer, with their sign.",
	Examples: examples{{Source: `(unchecked-byte 255)`, Want: `-1`}},
}, {
	Name: "unchecked-long", Args: "[x]", Fn: narrowing(func(x int64) int64 { return x }),
	Doc:      "Returns the low 64 bits of an integer, with their sign.",
	Examples: examples{{Source: `(unchecked-long 0xcbf29ce484222325)`, Want: `-3750763034362895579`}},
}}

// wrapping returns a function of one or two numbers that is small for integers of 64 bits, and otherwise usual.
func wrapping(usual eval.Func, small func(x, y int64) int64) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if x, y := a[0], a[len(a)-1]; x.IsInt() && y.IsInt() {
			return value.Int(small(x.Int(), y.Int())), nil
		}
		return usual(t, a)
	}
}

func narrowing(narrow func(x int64) int64) eval.Func {
	return func(_ *eval.Thread, a eval.Args) (value.Value, error) {
		switch x := a[0]; {
		case x.IsInt():
			return value.Int(narrow(x.Int())), nil
		case isInteger(x):
			low := int64(x.BigInt().Bits()[0]) //nolint:gosec // it is to wrap
			return value.Int(narrow(low * int64(x.BigInt().Sign()))), nil
		}
		return value.Nil, a.Want(0, "an integer")
	}
}
