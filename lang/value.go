// Package lang holds what the language and its host have in common: values,
// errors, and the reader. To run a program, start with package ptc.
package lang

import (
	"iter"
	"math/big"

	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/goval"
	"github.com/ptc/ptc/internal/core/value"
)

// A Value is immutable, and any number of goroutines and programs may share it.
// The zero Value is nil.
type Value value.Value

// A Kind is the type of a Value.
type Kind string

// The kinds. A list is a vector, and a character is a string.
const (
	Nil     Kind = "nil"
	Boolean Kind = "boolean"
	Integer Kind = "integer"
	Float   Kind = "float"
	Decimal Kind = "decimal" // Decode it into a json.Number for its exact digits
	String  Kind = "string"
	Keyword Kind = "keyword"
	Symbol  Kind = "symbol"
	Vector  Kind = "vector"
	Map     Kind = "map"
	Set     Kind = "set"
	Other   Kind = "other" // a function, regex, date or exception, which can only be printed
)

// ValueOf converts Go data, as encoding/json would see it. Convert data that
// many runs read once, and give them the Value. The error is an *Error.
func ValueOf(x any) (Value, error) {
	v, err := new(goval.Inputs).Freeze(value.ScratchHeap(), nil, x)
	if err != nil {
		return Value{}, ErrorOf(err)
	}
	return Value(v), nil
}

// Kind returns the type of v.
func (v Value) Kind() Kind {
	if value.Value(v).Kind() > value.KindSet && !value.Value(v).IsDecimal() {
		return Other
	}
	return Kind(value.Value(v).TypeName())
}

// Truthy reports whether v is neither nil nor false.
func (v Value) Truthy() bool { return value.Value(v).Truthy() }

// Int64 returns v if it is an integer that fits.
func (v Value) Int64() (int64, bool) {
	if !value.Value(v).IsInt() {
		return 0, false
	}
	return value.Value(v).Int(), true
}

// BigInt returns a copy of v if it is an integer, or else nil.
func (v Value) BigInt() *big.Int {
	if v.Kind() != Integer {
		return nil
	}
	return new(big.Int).Set(value.Value(v).BigInt())
}

// Float64 returns the float nearest to v if it is a number.
func (v Value) Float64() (float64, bool) {
	if !value.Value(v).IsNumber() {
		return 0, false
	}
	return value.Value(v).ToFloat(), true
}

// Text returns v if it is a string, or its name if it is a keyword or symbol.
func (v Value) Text() (string, bool) {
	if x := value.Value(v); x.IsName() || x.Is(value.KindSymbol) {
		return x.Text(), true
	}
	return "", false
}

// Len returns the size of a vector, map or set, and 0 for anything else.
func (v Value) Len() int {
	if !value.Value(v).IsCollection() {
		return 0
	}
	return value.Value(v).Len()
}

// Get reads a map by name as a program would: a keyword or a string, and then with _ for -.
func (v Value) Get(name string) (Value, bool) {
	if v.Kind() != Map || len(name) > value.MaxLen {
		return Value{}, false
	}
	x, ok := value.ScratchHeap().Get(value.Value(v), value.FrozenKeyword(name))
	return Value(x), ok
}

// Items yields the items of a vector or the members of a set, in order.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if kind := v.Kind(); kind == Vector || kind == Set {
			value.ScratchHeap().All(value.Value(v))(func(x value.Value) bool { return yield(Value(x)) })
		}
	}
}

// Entries yields the keys and values of a map, in the map's order.
func (v Value) Entries() iter.Seq2[Value, Value] {
	return func(yield func(key, val Value) bool) {
		if v.Kind() != Map {
			return
		}
		keys, vals := value.ScratchHeap().Entries(value.Value(v))
		for i := 0; i < len(keys) && yield(Value(keys[i]), Value(vals[i])); i++ {
		}
	}
}

// Decode stores v in what out points to, as json.Unmarshal would. But integers keep
// their precision, and a key finds a struct's field whatever its - and _. It is an error
// if a key finds no field while a field gets no key, since the key is then likely to be misspelt.
func (v Value) Decode(out any) error { return goval.ToGo(value.Value(v), out) }

// MarshalJSON writes keywords as their names, sets as arrays, dates as text and decimals with their exact digits.
// It fails for a function, or another value that JSON has no form for.
func (v Value) MarshalJSON() ([]byte, error) {
	return codec.AppendJSON(value.ScratchHeap(), nil, value.Value(v), codec.Reply, value.MaxLen)
}

// String returns v as pr-str shows it, or a preview if that would pass a megabyte.
func (v Value) String() string {
	text, err := codec.Printed(value.ScratchHeap(), value.Value(v), 1<<20)
	if err != nil {
		text, _ = codec.Preview(value.ScratchHeap(), value.Value(v))
	}
	return text
}
