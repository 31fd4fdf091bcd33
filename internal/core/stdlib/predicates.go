package stdlib

import (
	"math"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/op"
	"github.com/ptc/ptc/internal/core/value"
)

var predicates = []eval.Builtin{{
	Name: "nil?", Args: "[x]", Fn: valueTest(value.Value.IsNil),
	Doc:      "Tests whether x is nil.",
	Examples: examples{{Source: `(nil? false)`, Want: `false`}},
	Traits:   unary(op.UnlessNil, 0),
}, {
	Name: "some?", Args: "[x]", Fn: valueTest(isSome),
	Doc:      "Tests whether x is anything but nil.",
	Examples: examples{{Source: `(some? false)`, Want: `true`}},
	Traits:   unary(op.IfNil, 0),
}, {
	Name: "any?", Args: "[x]", Fn: valueTest(isAnything),
	Doc:      "Returns true, whatever x is.",
	Examples: examples{{Source: `(any? nil)`, Want: `true`}},
}, {
	Name: "not", Args: "[x]", Fn: valueTest(isFalsy),
	Doc:      "Tests whether x is nil or false.",
	Examples: examples{{Source: `(not nil)`, Want: `true`}},
	Traits:   unary(op.If, 0),
}, {
	Name: "boolean", Args: "[x]", Fn: valueTest(value.Value.Truthy),
	Doc:      "Returns false for nil and false, and true for all else.",
	Examples: examples{{Source: `(boolean 0)`, Want: `true`}},
	Traits:   inspects,
}, {
	Name: "true?", Args: "[x]", Fn: valueTest(isTrue),
	Doc:      "Tests whether x is true itself.",
	Examples: examples{{Source: `(true? 1)`, Want: `false`}},
}, {
	Name: "false?", Args: "[x]", Fn: valueTest(isFalse),
	Doc:      "Tests whether x is false itself.",
	Examples: examples{{Source: `(false? nil)`, Want: `false`}},
}, {
	Name: "boolean?", Args: "[x]", Fn: kindTest(value.KindBool),
	Doc:      "Tests whether x is true or false.",
	Examples: examples{{Source: `(boolean? false)`, Want: `true`}},
}, {
	Name: "number?", Args: "[x]", Fn: valueTest(value.Value.IsNumber),
	Doc:      "Tests whether x is an integer, a float or a decimal.",
	Examples: examples{{Source: `(number? 1.5)`, Want: `true`}},
	Traits:   inspects,
}, {
	Name: "int?", Args: "[x]", Fn: valueTest(isInteger),
	Doc:      "Tests whether x is an integer, of any size.",
	Examples: examples{{Source: `(int? 1.0)`, Want: `false`}},
}, {
	Name: "integer?", Args: "[x]", Fn: valueTest(isInteger),
	Doc:      "The same as int?.",
	Examples: examples{{Source: `(integer? 100000000000000000000)`, Want: `true`}},
}, {
	Name: "rational?", Args: "[x]", Fn: valueTest(isRational),
	Doc:      "Tests whether x is an integer or a decimal.",
	Examples: examples{{Source: `(rational? 1)`, Want: `true`}},
}, {
	Name: "nat-int?", Args: "[x]", Fn: valueTest(isNaturalInteger),
	Doc:      "Tests whether x is an integer that is not negative.",
	Examples: examples{{Source: `(nat-int? 0)`, Want: `true`}},
}, {
	Name: "pos-int?", Args: "[x]", Fn: valueTest(isPositiveInteger),
	Doc:      "Tests whether x is an integer above zero.",
	Examples: examples{{Source: `(pos-int? 0)`, Want: `false`}},
}, {
	Name: "neg-int?", Args: "[x]", Fn: valueTest(isNegativeInteger),
	Doc:      "Tests whether x is an integer below zero.",
	Examples: examples{{Source: `(neg-int? -1)`, Want: `true`}},
}, {
	Name: "float?", Args: "[x]", Fn: valueTest(value.Value.IsFloat),
	Doc:      "Tests whether x is a float.",
	Examples: examples{{Source: `(float? 1)`, Want: `false`}},
}, {
	Name: "double?", Args: "[x]", Fn: valueTest(value.Value.IsFloat),
	Doc:      "The same as float?.",
	Examples: examples{{Source: `(double? 1.5)`, Want: `true`}},
}, {
	Name: "ratio?", Args: "[x]", Fn: valueTest(isNothing),
	Doc:      "Returns false, since a ratio is read as a float.",
	Examples: examples{{Source: `(ratio? 1/2)`, Want: `false`}},
}, {
	Name: "decimal?", Args: "[x]", Fn: valueTest(value.Value.IsDecimal),
	Doc:      "Tests whether x is a decimal.",
	Examples: examples{{Source: `(decimal? 1.5M)`, Want: `true`}},
}, {
	Name: "zero?", Args: "[x]", Fn: numberTest(isZero),
	Doc:      "Tests whether the number x is zero. Like pos?, even? and their kin, it is false for nil.",
	Examples: examples{{Source: `(zero? 0.0)`, Want: `true`}},
	Traits:   unary(op.UnlessZero, 0),
}, {
	Name: "pos?", Args: "[x]", Fn: numberTest(isPositive),
	Doc:      "Tests whether the number x is above zero.",
	Examples: examples{{Source: `(map pos? [1 0 nil])`, Want: `[true false false]`}},
	Traits:   unary(op.UnlessGreater, 0),
}, {
	Name: "neg?", Args: "[x]", Fn: numberTest(isNegative),
	Doc:      "Tests whether the number x is below zero.",
	Examples: examples{{Source: `(neg? -0.5)`, Want: `true`}},
	Traits:   unary(op.UnlessLess, 0),
}, {
	Name: "even?", Args: "[x]", Fn: parityTest(isEven),
	Doc:      "Tests whether the number x is whole and even.",
	Examples: examples{{Source: `(map even? [4 4.0 4.5])`, Want: `[true true false]`}},
	Traits:   unary(op.UnlessParity, 0),
}, {
	Name: "odd?", Args: "[x]", Fn: parityTest(isOdd),
	Doc:      "Tests whether the number x is whole and odd.",
	Examples: examples{{Source: `(odd? -3)`, Want: `true`}},
	Traits:   unary(op.UnlessParity, 1),
}, {
	Name: "NaN?", Args: "[x]", Fn: numberTest(isNaNValue),
	Doc:      "Tests whether the number x is NaN.",
	Examples: examples{{Source: `(NaN? (/ 0.0 0.0))`, Want: `true`}},
}, {
	Name: "infinite?", Args: "[x]", Fn: numberTest(isInfinite),
	Doc:      "Tests whether the number x is infinite.",
	Examples: examples{{Source: `(infinite? ##-Inf)`, Want: `true`}},
}, {
	Name: "string?", Args: "[x]", Fn: kindTest(value.KindString),
	Doc:      "Tests whether x is a string.",
	Examples: examples{{Source: `(string? "a")`, Want: `true`}},
	Traits:   inspects,
}, {
	Name: "char?", Args: "[x]", Fn: isOneCharacter,
	Doc:      "Tests whether x is a string of one character.",
	Examples: examples{{Source: `(map char? ["a" "ab"])`, Want: `[true false]`}},
}, {
	Name: "keyword?", Args: "[x]", Fn: kindTest(value.KindKeyword),
	Doc:      "Tests whether x is a keyword.",
	Examples: examples{{Source: `(keyword? :a)`, Want: `true`}},
}, {
	Name: "symbol?", Args: "[x]", Fn: kindTest(value.KindSymbol),
	Doc:      "Tests whether x is a symbol.",
	Examples: examples{{Source: `(symbol? 'a)`, Want: `true`}},
}, {
	Name: "fn?", Args: "[x]", Fn: valueTest(value.Value.IsFunction),
	Doc:      "Tests whether x is a function.",
	Examples: examples{{Source: `(map fn? [inc :a])`, Want: `[true false]`}},
}, {
	Name: "ifn?", Args: "[x]", Fn: valueTest(eval.Callable),
	Doc:      "Tests whether x can be called: a function, keyword or collection.",
	Examples: examples{{Source: `(ifn? :a)`, Want: `true`}},
}, {
	Name: "coll?", Args: "[x]", Fn: orStream(value.Value.IsCollection),
	Doc:      "Tests whether x is a vector, list, map, set or stream.",
	Examples: examples{{Source: `(map coll? [#{} "a"])`, Want: `[true false]`}},
	Traits:   inspects,
}, {
	Name: "counted?", Args: "[x]", Fn: valueTest(value.Value.IsCollection),
	Doc:      "Tests whether x is a collection other than a stream.",
	Examples: examples{{Source: `(counted? {})`, Want: `true`}},
}, {
	Name: "seqable?", Args: "[x]", Fn: orStream(value.Value.IsSeqable),
	Doc:      "Tests whether x can be used as a sequence: a collection, a string or nil.",
	Examples: examples{{Source: `(seqable? nil)`, Want: `true`}},
}, {
	Name: "vector?", Args: "[x]", Fn: valueTest(isVector),
	Doc:      "Tests whether x is a vector, as the result of a sequence function is. A list is not one.",
	Examples: examples{{Source: `(map vector? [(map inc [1]) '(1)])`, Want: `[true false]`}},
	Traits:   inspects,
}, {
	Name: "list?", Args: "[x]", Fn: valueTest(value.Value.IsList),
	Doc:      "Tests whether x is a list.",
	Examples: examples{{Source: `(map list? ['(1) [1]])`, Want: `[true false]`}},
}, {
	Name: "sequential?", Args: "[x]", Fn: valueTest(isSequential),
	Doc:      "Tests whether x is a vector, a list or a stream.",
	Examples: examples{{Source: `(sequential? #{})`, Want: `false`}},
	Traits:   inspects,
}, {
	Name: "seq?", Args: "[x]", Fn: valueTest(isSequential),
	Doc:      "The same as sequential?, since sequence functions return vectors.",
	Examples: examples{{Source: `(seq? (map inc [1]))`, Want: `true`}},
}, {
	Name: "indexed?", Args: "[x]", Fn: valueTest(isVector),
	Doc:      "The same as vector?.",
	Examples: examples{{Source: `(indexed? "ab")`, Want: `false`}},
}, {
	Name: "reversible?", Args: "[x]", Fn: valueTest(func(v value.Value) bool { return isVector(v) || v.IsSorted() }),
	Doc:      "Tests whether x is a vector, or a sorted map or set.",
	Examples: examples{{Source: `(reversible? [])`, Want: `true`}},
}, {
	Name: "map?", Args: "[x]", Fn: kindTest(value.KindMap),
	Doc:      "Tests whether x is a map.",
	Examples: examples{{Source: `(map? {})`, Want: `true`}},
	Traits:   inspects,
}, {
	Name: "set?", Args: "[x]", Fn: kindTest(value.KindSet),
	Doc:      "Tests whether x is a set.",
	Examples: examples{{Source: `(set? #{})`, Want: `true`}},
	Traits:   inspects,
}, {
	Name: "associative?", Args: "[x]", Fn: valueTest(isAssociative),
	Doc:      "Tests whether x is a map or a vector.",
	Examples: examples{{Source: `(associative? [])`, Want: `true`}},
}, {
	Name: "sorted?", Args: "[x]", Fn: valueTest(value.Value.IsSorted),
	Doc:      "Tests whether x comes from sorted-map, sorted-set or their -by forms.",
	Examples: examples{{Source: `(sorted? (sorted-map))`, Want: `true`}},
}, {
	Name: "map-entry?", Args: "[x]", Fn: valueTest(value.Value.IsEntry),
	Doc:      "Tests whether x is a [key value] pair that was taken from a map.",
	Examples: examples{{Source: `(map map-entry? [(first {:a 1}) [:a 1]])`, Want: `[true false]`}},
}, {
	Name: "type", Args: "[x]", Fn: typeKeyword,
	Doc:      "Returns a keyword for the type of x, or nil for nil.",
	Examples: examples{{Source: `(map type [1.5 "s" [] inc nil])`, Want: `[:number :string :vector :function nil]`}},
}}

func valueTest(test func(value.Value) bool) eval.Func {
	return func(_ *eval.Thread, a eval.Args) (value.Value, error) { return value.Bool(test(a[0])), nil }
}

// numberTest is valueTest for a number. It lets nil pass, as a missing field, and refuses all else.
func numberTest(test func(value.Value) bool) eval.Func {
	return func(_ *eval.Thread, a eval.Args) (value.Value, error) {
		if !a[0].IsNumber() && !a[0].IsNil() {
			return value.Nil, wantNumber(a, 0)
		}
		return value.Bool(test(a[0])), nil
	}
}

// parityTest is numberTest, but takes a whole decimal as its integer.
func parityTest(test func(value.Value) bool) eval.Func {
	ofOthers := numberTest(test)
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if !a[0].IsDecimal() {
			return ofOthers(t, a)
		}
		whole, err := decimalToInteger(t, a[0], roundDown)
		return value.Bool(test(whole) && t.Equal(whole, a[0])), err
	}
}

func kindTest(kind value.Kind) eval.Func {
	return func(_ *eval.Thread, a eval.Args) (value.Value, error) { return value.Bool(a[0].Is(kind)), nil }
}

func isAnything(value.Value) bool      { return true }
func isNothing(value.Value) bool       { return false }
func isSome(v value.Value) bool        { return !v.IsNil() }
func isFalsy(v value.Value) bool       { return !v.Truthy() }
func isBoolean(v value.Value) bool     { return v.Is(value.KindBool) }
func isVector(v value.Value) bool      { return v.Is(value.KindVector) && !v.IsList() }
func isTrue(v value.Value) bool        { return v.Is(value.KindBool) && v.Truthy() }
func isFalse(v value.Value) bool       { return v.Is(value.KindBool) && !v.Truthy() }
func isAssociative(v value.Value) bool { return v.Is(value.KindMap) || isVector(v) }

func isInteger(v value.Value) bool         { return v.IsInt() || v.Is(value.KindBigInt) }
func isRational(v value.Value) bool        { return isInteger(v) || v.IsDecimal() }
func isNaturalInteger(v value.Value) bool  { return isInteger(v) && !isNegative(v) }
func isPositiveInteger(v value.Value) bool { return isInteger(v) && isPositive(v) }
func isNegativeInteger(v value.Value) bool { return isInteger(v) && isNegative(v) }
func isNaNValue(v value.Value) bool        { return v.IsFloat() && math.IsNaN(v.Float()) }
func isInfinite(v value.Value) bool        { return v.IsFloat() && math.IsInf(v.Float(), 0) }

func isZero(v value.Value) bool     { return signed(v) == 0 }
func isPositive(v value.Value) bool { return signed(v) > 0 }
func isNegative(v value.Value) bool { return signed(v) < 0 }

// signed returns a float with the sign of v, or NaN if v is not a number.
func signed(v value.Value) float64 {
	switch {
	case v.IsInt():
		return float64(v.Int())
	case v.IsFloat():
		return v.Float()
	case v.IsNumber():
		unscaled, _ := v.Unscaled()
		return float64(unscaled.Sign())
	}
	return math.NaN()
}

func isEven(v value.Value) bool { return parity(v) == 0 }
func isOdd(v value.Value) bool  { return parity(v) == 1 }

// parity returns the last bit of a whole number, and -1 for any other value.
func parity(v value.Value) int {
	switch {
	case v.IsInt():
		return int(v.Int() & 1)
	case v.Is(value.KindBigInt):
		return int(v.BigInt().Bits()[0] & 1)
	case !v.IsFloat() || !isFiniteFloat(v.Float()) || v.Float() != math.Trunc(v.Float()):
		return -1
	case math.Abs(v.Float()) >= 1<<53:
		return 0
	}
	return int(int64(v.Float()) & 1)
}

func isOneCharacter(t *eval.Thread, a eval.Args) (value.Value, error) {
	return value.Bool(isCharacter(t, a[0])), nil
}

func isCharacter(t *eval.Thread, v value.Value) bool {
	return v.Is(value.KindString) && v.Len() > 0 && t.GraphemeLen(v.Text()) == v.Len()
}

func typeKeyword(_ *eval.Thread, a eval.Args) (value.Value, error) {
	switch name := a[0].TypeName(); name {
	case "nil":
		return value.Nil, nil
	case "integer", "float", "decimal":
		return value.FrozenKeyword("number"), nil
	case "boolean", "string", "keyword", "vector", "map", "set", "function", "regex", "stream", "queue", "atom":
		return value.FrozenKeyword(name), nil
	}
	if isDate(a[0]) {
		return value.FrozenKeyword("java_object"), nil
	}
	return value.FrozenKeyword("unknown"), nil
}
