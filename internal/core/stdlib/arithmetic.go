package stdlib

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/op"
	"github.com/ptc/ptc/internal/core/value"
)

var arithmetic = []eval.Builtin{{
	Name: "+", Args: "[& xs]", Fn: plus,
	Doc:      "Returns the sum of the numbers; an integer grows instead of overflowing.",
	Examples: examples{{Source: `(+ 1 2 3)`, Want: `6`}, {Source: `(+ 9223372036854775807 1)`, Want: `9223372036854775808`}},
	Traits:   chain(op.Add),
}, {
	Name: "-", Args: "[x] [x & ys]", Fn: minus,
	Doc:      "Subtracts the other numbers from x, or negates x if it is alone.",
	Examples: examples{{Source: `(- 10 3 2)`, Want: `5`}, {Source: `(- 1.5)`, Want: `-1.5`}},
	Traits:   chain(op.Sub),
}, {
	Name: "*", Args: "[& xs]", Fn: times,
	Doc:      "Returns the product of the numbers.",
	Examples: examples{{Source: `(* 2 3 4)`, Want: `24`}, {Source: `(* 2 0.5)`, Want: `1.0`}},
	Traits:   chain(op.Mul),
}, {
	Name: "/", Args: "[x] [x & ys]", Fn: dividedBy,
	Doc:      "Divides x by the other numbers, or 1 by x if it is alone. Integers that divide exactly give an integer, and others a float. A quotient of decimals must end, unless with-precision rounds it.",
	Examples: examples{{Source: `(/ 10 2)`, Want: `5`}, {Source: `(/ 4)`, Want: `0.25`}},
	Traits:   binary(op.Div),
}, {
	Name: "inc", Args: "[x]", Fn: increment,
	Doc:      "Returns x plus one.",
	Examples: examples{{Source: `(inc 41)`, Want: `42`}},
	Traits:   unary(op.Add, 1),
}, {
	Name: "dec", Args: "[x]", Fn: decrement,
	Doc:      "Returns x minus one.",
	Examples: examples{{Source: `(dec 0.5)`, Want: `-0.5`}},
	Traits:   unary(op.Sub, 1),
}, {
	Name: "quot", Args: "[x y]", Fn: quot,
	Doc:      "Divides x by y and drops the fraction, giving an integer, or a whole decimal for decimals.",
	Examples: examples{{Source: `(quot -7 2)`, Want: `-3`}, {Source: `(quot 7.5 2)`, Want: `3`}},
	Traits:   binary(op.Quot),
}, {
	Name: "rem", Args: "[x y]", Fn: rem,
	Doc:      "Returns the remainder of dividing x by y, with the sign of x.",
	Examples: examples{{Source: `(rem -7 3)`, Want: `-1`}},
	Traits:   binary(op.Rem),
}, {
	Name: "mod", Args: "[x y]", Fn: mod,
	Doc:      "Returns the remainder of dividing x by y, with the sign of y.",
	Examples: examples{{Source: `(mod -7 3)`, Want: `2`}},
	Traits:   binary(op.Mod),
}, {
	Name: "+'", Args: "[& xs]", Fn: plus,
	Doc:      "The same as +.",
	Examples: examples{{Source: `(+' 1 2)`, Want: `3`}},
	Traits:   chain(op.Add),
}, {
	Name: "-'", Args: "[x] [x & ys]", Fn: minus,
	Doc:      "The same as -.",
	Examples: examples{{Source: `(-' 1 2)`, Want: `-1`}},
	Traits:   chain(op.Sub),
}, {
	Name: "*'", Args: "[& xs]", Fn: times,
	Doc:      "The same as *.",
	Examples: examples{{Source: `(*' 4294967296 4294967296)`, Want: `18446744073709551616`}},
	Traits:   chain(op.Mul),
}, {
	Name: "inc'", Args: "[x]", Fn: increment,
	Doc:      "The same as inc.",
	Examples: examples{{Source: `(inc' 1)`, Want: `2`}},
	Traits:   unary(op.Add, 1),
}, {
	Name: "dec'", Args: "[x]", Fn: decrement,
	Doc:      "The same as dec.",
	Examples: examples{{Source: `(dec' 1)`, Want: `0`}},
	Traits:   unary(op.Sub, 1),
}}

// An operator combines two numbers. Its caller has checked that they are numbers.
type operator func(t *eval.Thread, x, y value.Value) (value.Value, error)

func plus(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 0 {
		return value.Int(0), nil
	}
	return foldNumbers(t, a, add)
}

func times(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 0 {
		return value.Int(1), nil
	}
	return foldNumbers(t, a, multiply)
}

func minus(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 1 && a[0].IsNumber() {
		return negate(t, a[0])
	}
	return foldNumbers(t, a, subtract)
}

func dividedBy(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 1 && a[0].IsNumber() {
		return divide(t, value.Int(1), a[0])
	}
	return foldNumbers(t, a, divide)
}

func increment(t *eval.Thread, a eval.Args) (value.Value, error) {
	if !a[0].IsNumber() {
		return value.Nil, wantNumber(a, 0)
	}
	return add(t, a[0], value.Int(1))
}

func decrement(t *eval.Thread, a eval.Args) (value.Value, error) {
	if !a[0].IsNumber() {
		return value.Nil, wantNumber(a, 0)
	}
	return subtract(t, a[0], value.Int(1))
}

func quot(t *eval.Thread, a eval.Args) (value.Value, error) { return foldNumbers(t, a, quotient) }
func rem(t *eval.Thread, a eval.Args) (value.Value, error)  { return foldNumbers(t, a, remainder) }
func mod(t *eval.Thread, a eval.Args) (value.Value, error)  { return foldNumbers(t, a, modulus) }

// foldNumbers combines one or more numbers from left to right, in a[0], where the result counts as live.
func foldNumbers(t *eval.Thread, a eval.Args, op operator) (value.Value, error) {
	if !a[0].IsNumber() {
		return value.Nil, wantNumber(a, 0)
	}
	for i := 1; i < len(a); i++ {
		if !a[i].IsNumber() {
			return value.Nil, wantNumber(a, i)
		}
		err := t.Step(1)
		if err == nil {
			a[0], err = op(t, a[0], a[i])
		}
		if err != nil {
			return value.Nil, err
		}
	}
	return a[0], nil
}

// wantNumber returns the error for argument i, which is not a number.
func wantNumber(a eval.Args, i int) *fault.Error {
	e := a.Want(i, "a number")
	switch {
	case a[i].Is(value.KindString) && e.Clue != "":
		e.AmongSeveral = false // the clue says what to write, and the order is not at fault
	case a[i].Is(value.KindString):
		e.Hint = "parse-long and parse-double read a number from text, and str joins text"
	case isDate(a[i]):
		e.Hint = ".toEpochDay, inst-ms and .toMillis give a date or a Duration as a number"
	case a[i].Is(value.KindVector) && len(a) == 1:
		e.Hint = "apply passes the items of a collection as arguments: (apply max xs)"
	}
	return e
}

// hintAtQuot adds to e, an error over what should have been an integer, where a float tends to come from.
func hintAtQuot(e *fault.Error, got value.Value) *fault.Error {
	if got.IsFloat() {
		e.Hint = "/ gives a float unless it divides exactly: divide with quot, or convert with long"
	}
	return e
}

// add returns x + y, which must both be numbers.
func add(t *eval.Thread, x, y value.Value) (value.Value, error) {
	switch {
	case x.IsInt() && y.IsInt():
		if z := x.Int() + y.Int(); (z^x.Int())&(z^y.Int()) >= 0 {
			return value.Int(z), nil
		}
	case x.IsFloat() || y.IsFloat():
		return value.Float(x.ToFloat() + y.ToFloat()), nil
	case x.IsDecimal() || y.IsDecimal():
		return precisionOf(t).add(t, x, y)
	}
	return bigLinear(t, (*big.Int).Add, x, y)
}

func subtract(t *eval.Thread, x, y value.Value) (value.Value, error) {
	switch {
	case x.IsInt() && y.IsInt():
		if z := x.Int() - y.Int(); (x.Int()^y.Int())&(z^x.Int()) >= 0 {
			return value.Int(z), nil
		}
	case x.IsFloat() || y.IsFloat():
		return value.Float(x.ToFloat() - y.ToFloat()), nil
	case x.IsDecimal() || y.IsDecimal():
		return precisionOf(t).addNegated(t, x, y)
	}
	return bigLinear(t, (*big.Int).Sub, x, y)
}

func negate(t *eval.Thread, x value.Value) (value.Value, error) {
	switch {
	case x.IsFloat():
		return value.Float(-x.Float()), nil
	case x.IsDecimal():
		return precisionOf(t).negate(t, x)
	}
	return subtract(t, value.Int(0), x)
}

func multiply(t *eval.Thread, x, y value.Value) (value.Value, error) {
	switch {
	case x.IsInt() && y.IsInt():
		if z, ok := multiply64(x.Int(), y.Int()); ok {
			return value.Int(z), nil
		}
	case x.IsFloat() || y.IsFloat():
		return value.Float(x.ToFloat() * y.ToFloat()), nil
	case x.IsDecimal() || y.IsDecimal():
		return precisionOf(t).multiply(t, x, y)
	}
	return bigProduct(t, x, y)
}

// multiply64 reports whether the product fits: the high word of the signed product only extends the low one's sign.
func multiply64(x, y int64) (int64, bool) {
	hi, lo := bits.Mul64(uint64(x), uint64(y))
	return int64(lo), int64(hi)-(x>>63&y)-(y>>63&x) == int64(lo)>>63
}

func divide(t *eval.Thread, x, y value.Value) (value.Value, error) {
	switch {
	case y.IsInt() && y.Int() == 0, y.IsDecimal() && isZero(y):
		return value.Nil, divisionByZero()
	case x.IsFloat() || y.IsFloat():
		return value.Float(x.ToFloat() / y.ToFloat()), nil
	case x.IsDecimal() || y.IsDecimal():
		return precisionOf(t).divide(t, x, y)
	}
	switch left, err := remainder(t, x, y); {
	case err != nil:
		return value.Nil, err
	case isZero(left):
		return quotient(t, x, y)
	case x.IsInt() && y.IsInt():
		return value.Float(x.ToFloat() / y.ToFloat()), nil
	}
	return bigRatio(t, x, y)
}

func divisionByZero() error {
	return fault.New(fault.ArithmeticError, "division by zero").WithCaughtText("Divide by zero")
}

func quotient(t *eval.Thread, x, y value.Value) (value.Value, error) {
	switch {
	case isZero(y):
		return value.Nil, divisionByZero()
	case x.IsFloat() || y.IsFloat():
		return floatToInteger(t, x.ToFloat()/y.ToFloat())
	case x.IsInt() && y.IsInt() && y.Int() != -1: // the least integer over -1 overflows
		return value.Int(x.Int() / y.Int()), nil
	case x.IsDecimal() || y.IsDecimal():
		return precisionOf(t).quotient(t, x, y)
	}
	return bigDivision(t, (*big.Int).Quo, x, y)
}

func remainder(t *eval.Thread, x, y value.Value) (value.Value, error) {
	switch {
	case isZero(y):
		return value.Nil, divisionByZero()
	case x.IsInt() && y.IsInt():
		return value.Int(x.Int() % y.Int()), nil
	case x.IsFloat() || y.IsFloat():
		return value.Float(floatRemainder(x.ToFloat(), y.ToFloat())), nil
	case x.IsDecimal() || y.IsDecimal():
		return precisionOf(t).remainder(t, x, y)
	}
	return bigDivision(t, (*big.Int).Rem, x, y)
}

// floatRemainder is what quot leaves over, as in Clojure: 0.0 for 1.0 and 0.1, where math.Mod gives almost 0.1.
func floatRemainder(x, y float64) float64 {
	q := math.Trunc(x / y)
	switch {
	case q == 0:
		return x
	case math.IsInf(q, 0):
		return math.NaN()
	}
	return x - float64(q*y) // the conversion forbids a fused multiply, which only some processors have
}

func modulus(t *eval.Thread, x, y value.Value) (value.Value, error) {
	r, err := remainder(t, x, y)
	if err != nil || isZero(r) || isNegative(r) == isNegative(y) {
		return r, err
	}
	return add(t, r, y)
}
