// Package value is the data of the language: representation, collections,
// equality, order, and the walk that measures what is live.
//
// A Value is two words, a pointer and 64 bits, and is passed by value.
//
//	kind            pointer               bits
//	nil, false      nil                   tag
//	int, float      one of two statics    the number
//	text            header, or raw bytes  tag, offset, length
//	vector, list    block                 tag, offset, length
//	map, set        block                 tag, order, count
//	function        block or static       tag
//	object, bigint  box                   tag
//
// So numbers need no allocation, a value is true when its pointer is not nil,
// and rest or subs is arithmetic on the bits. Collections and closures are all
// made of one kind of node, the block, which keeps the heap walk short.
//
// Whatever allocates or loops is a method of Heap, and pays its meter. Methods
// without an error result stay safe after the meter trips: they return early
// with a value of the right kind, which nobody will get to see.
//
// Values never change as far as a program can tell. Two tricks update them in
// place where nothing else can be looking: the tip of a vector (vector.go) and
// owned references (edit.go).
package value

import (
	"math"
	"unsafe"
)

// A Value is any value of the language. The zero Value is nil.
// Go's == on values is not the language's equality, so it does not compile.
type Value struct {
	_ [0]func()
	p unsafe.Pointer
	n uint64
}

// Size is the bytes of a Value, and of a block's header.
const Size = 16

// A Kind says how a value is represented.
type Kind uint8

// The kinds.
const (
	KindNil Kind = iota
	KindBool
	KindInt
	KindFloat
	KindString
	KindKeyword
	KindSymbol
	KindBigInt // only for what does not fit KindInt
	KindVector
	KindMap
	KindSet
	KindClosure
	KindBuiltin
	KindNative // a builtin with captured values, such as the result of partial
	KindObject
	kindNode // a block inside a collection
)

// The bits of anything but a number.
const (
	kindShift = 60
	kindMask  = 0xf << kindShift
	ownedBit  = 1 << 59 // collections and nodes; see edit.go
	formShift = 56      // three bits whose meaning depends on the kind
	formMask  = 7 << formShift
	offShift  = 28
	offMask   = 1<<28 - 1
	styleBit  = 1 << 27 // of a vector: it is a list. Of a map: it keeps its written order.
	lenMask   = styleBit - 1

	// MaxLen bounds the items of a collection and the bytes of a text.
	MaxLen = lenMask
)

// numbers holds the two addresses that tag an int and a float. They look like
// records of no shape, so a field lookup need not rule numbers out first.
var numbers = [2]block{{ref: unsafe.Pointer(&noKeys)}, {ref: unsafe.Pointer(&noKeys)}}

// The constants of the language.
var (
	Nil   Value
	False = Value{n: tag(KindBool)}
	True  = Value{p: unsafe.Pointer(&emptyBlock), n: tag(KindBool)}
)

func tag(k Kind) uint64 { return uint64(k) << kindShift }

// Int returns an integer.
func Int(i int64) Value { return Value{p: unsafe.Pointer(&numbers[0]), n: uint64(i)} }

// Float returns a float.
func Float(f float64) Value { return Value{p: unsafe.Pointer(&numbers[1]), n: math.Float64bits(f)} }

// Bool returns true or false.
func Bool(b bool) Value {
	v := Value{n: tag(KindBool)}
	if b {
		v.p = unsafe.Pointer(&emptyBlock)
	}
	return v
}

// Kind returns the kind of v.
func (v Value) Kind() Kind {
	if d := uintptr(v.p) - uintptr(unsafe.Pointer(&numbers)); d < 2*Size {
		return KindInt + Kind(d/Size)
	}
	return Kind(v.n >> kindShift)
}

func (v Value) immediate() bool { return uintptr(v.p)-uintptr(unsafe.Pointer(&numbers)) < 2*Size }

// Is reports whether v is of kind k, which must not be KindInt or KindFloat.
func (v Value) Is(k Kind) bool { return Kind(v.n>>kindShift) == k && !v.immediate() }

func (v Value) isAmong(first, last Kind) bool {
	return Kind(v.n>>kindShift)-first <= last-first && !v.immediate()
}

// Truthy reports whether v is neither nil nor false.
func (v Value) Truthy() bool { return v.p != nil }

// IsNil reports whether v is nil.
func (v Value) IsNil() bool { return v.p == nil && v.n == 0 }

// IsInt reports whether v is an integer that fits 64 bits.
func (v Value) IsInt() bool { return v.p == unsafe.Pointer(&numbers[0]) }

// IsFloat reports whether v is a float.
func (v Value) IsFloat() bool { return v.p == unsafe.Pointer(&numbers[1]) }

// IsNumber reports whether v is an integer of any size, a float or a decimal.
func (v Value) IsNumber() bool {
	return v.immediate() || Kind(v.n>>kindShift) == KindBigInt || v.n == decimalBits
}

// IsScalar reports whether v is nil, a boolean or a small number, and so belongs to no heap.
func (v Value) IsScalar() bool { return Kind(v.n>>kindShift) <= KindBool || v.immediate() }

// IsName reports whether v is a string or a keyword: a flexible key.
func (v Value) IsName() bool { return v.n>>(kindShift+1) == uint64(KindString>>1) && !v.immediate() }

// IsCollection reports whether v is a vector, map or set.
func (v Value) IsCollection() bool { return v.isAmong(KindVector, KindSet) }

// IsFunction reports whether v is a function of any kind.
func (v Value) IsFunction() bool { return v.isAmong(KindClosure, KindNative) }

// IsSeqable reports whether v is a collection, a string or nil.
func (v Value) IsSeqable() bool { return v.IsCollection() || v.Is(KindString) || v.IsNil() }

// Int returns the integer of a KindInt value.
func (v Value) Int() int64 { return int64(v.n) }

// SetInt changes an integer. It writes no pointer, which spares the collector's barrier.
func (v *Value) SetInt(i int64) { v.n = uint64(i) }

// Float returns the float of a KindFloat value.
func (v Value) Float() float64 { return math.Float64frombits(v.n) }

// IsSmallNumber reports whether v is of KindInt or KindFloat.
func (v Value) IsSmallNumber() bool { return v.immediate() }

// Widen returns a small number as a float.
func (v Value) Widen() float64 {
	if v.p == unsafe.Pointer(&numbers[0]) {
		return float64(int64(v.n))
	}
	return math.Float64frombits(v.n)
}

// Len returns the items of a collection, the bytes of a text, or 0 for nil.
func (v Value) Len() int { return int(v.n & lenMask) }

func (v Value) offset() int { return int(v.n >> offShift & offMask) }
func (v Value) form() int   { return int(v.n >> formShift & 7) }

// Identical reports whether a and b are the very same value.
func Identical(a, b Value) bool {
	return a.p == b.p && (a.n == b.n || a.n^b.n == ownedBit && !a.immediate())
}

// TypeName names v's type for a message.
func (v Value) TypeName() string {
	if v.Is(KindObject) {
		return v.Object().TypeName()
	}
	return [...]string{"nil", "boolean", "integer", "float", "string", "keyword", "symbol", "integer",
		"vector", "map", "set", "function", "function", "function", "", "node"}[v.Kind()]
}

// Link returns a register that holds the address of a call and the distance to
// its frame. It is not a value of the language, and the heap walk passes over it.
func Link(pc unsafe.Pointer, distance int) Value { return Value{p: pc, n: uint64(distance)} }

// Link takes a Link apart.
func (v Value) Link() (pc unsafe.Pointer, distance int) { return v.p, int(v.n) }

// IsLink reports whether v is a Link.
func (v Value) IsLink() bool { return v.p != nil && v.Is(KindNil) }

// Unbound returns the content of a definition that has not run yet.
func Unbound() Value { return Value{n: markUnbound} }

// IsUnbound reports whether v is Unbound.
func (v Value) IsUnbound() bool { return v.p == nil && v.n == markUnbound }

// Markers are of KindNil, with a form that nil does not have.
const (
	markUnbound  = 1 << formShift
	markTip      = 2 << formShift // with the number of the evaluation that may append there
	markReserved = 3 << formShift // with a number of bytes
)
