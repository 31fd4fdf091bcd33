package value

import (
	"cmp"
	"math"
	"math/big"
	"strings"

	"github.com/ptc/ptc/internal/core/fault"
)

// CompareNumbers compares two numbers exactly. A NaN is not ordered.
func (h *Heap) CompareNumbers(a, b Value) (order int, ordered bool) {
	switch {
	case a.IsInt() && b.IsInt():
		return cmp.Compare(a.Int(), b.Int()), true
	case isNaN(a) || isNaN(b):
		return 0, false
	case fitsFloat(a) && fitsFloat(b):
		return cmp.Compare(a.ToFloat(), b.ToFloat()), true
	case a.IsDecimal() || b.IsDecimal():
		return h.compareWithDecimal(a, b), true
	case a.IsFloat():
		return -h.compareWithFloat(b, a.Float()), true
	case b.IsFloat():
		return h.compareWithFloat(a, b.Float()), true
	}
	x, y := a.BigInt(), b.BigInt()
	h.Tick(1 + min(len(x.Bits()), len(y.Bits()))/8)
	return x.Cmp(y), true
}

func isNaN(v Value) bool { return v.IsFloat() && math.IsNaN(v.Float()) }

func fitsFloat(v Value) bool {
	return v.IsFloat() || v.IsInt() && -1<<53 <= v.Int() && v.Int() <= 1<<53
}

// compareWithFloat compares an integer beyond 2^53, where every float is whole.
func (h *Heap) compareWithFloat(integer Value, f float64) int {
	if math.IsInf(f, 0) {
		return cmp.Compare(0, f)
	}
	h.Tick(8)
	whole, _ := big.NewFloat(f).Int(nil)
	return integer.BigInt().Cmp(whole)
}

// Compare is the language's compare, by which sort goes: -1, 0 or 1.
func (h *Heap) Compare(a, b Value) (int, error) {
	if !a.isTuple() || !b.isTuple() || a.Len() != b.Len() {
		return h.compare(a, b, 0)
	}
	// Rows often share their short strings. Passing over those takes 10% off a sort by several keys.
	for i, x := range a.Flat() {
		y := b.FlatAt(i)
		if Identical(x, y) && x.Kind() <= KindSymbol {
			continue
		}
		if order, err := h.compare(x, y, 1); order != 0 || err != nil {
			return order, err
		}
	}
	return 0, h.Step(1)
}

func (h *Heap) compare(a, b Value, depth int) (int, error) {
	if err := h.Descend(depth); err != nil {
		return 0, err
	}
	kind := a.Kind()
	switch {
	case a.IsNumber() && b.IsNumber():
		order, _ := h.CompareNumbers(a, b)
		return order, nil
	case a.IsNil() || b.IsNil():
		return compareBools(!a.IsNil(), !b.IsNil()), nil
	case kind != b.Kind():
	case kind == KindString && (a.IsPlain() || b.IsPlain()):
		return h.compareText(a, b), nil
	case kind == KindString:
		return h.compareUTF16(a.Text(), b.Text()), nil
	case kind == KindKeyword || kind == KindSymbol:
		return h.compareNames(a.Text(), b.Text()), nil
	case kind == KindBool:
		return compareBools(a.Truthy(), b.Truthy()), nil
	case kind == KindVector:
		order := cmp.Compare(a.Len(), b.Len())
		var err error
		for i := 0; order == 0 && err == nil && i < a.Len(); i++ {
			order, err = h.compare(a.At(i), b.At(i), depth+1)
		}
		return order, err
	case kind == KindObject:
		if order, ok := compareObjects(a, b); ok {
			return order, nil
		}
	}
	return 0, fault.New(fault.TypeError, "cannot compare %s with %s", a.TypeName(), b.TypeName())
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

func compareObjects(a, b Value) (int, bool) {
	if o, ok := a.Object().(Ordered); ok {
		return o.Compare(b.Object())
	}
	return 0, false
}

// compareNames puts names without a namespace first, and goes by namespace before name.
func (h *Heap) compareNames(a, b string) int {
	if h.Scan(len(a)+len(b)) != nil {
		return 0
	}
	spaceA, nameA, qualifiedA := strings.Cut(a, "/")
	spaceB, nameB, qualifiedB := strings.Cut(b, "/")
	return cmp.Or(compareBools(qualifiedA, qualifiedB), h.compareUTF16(spaceA, spaceB), h.compareUTF16(nameA, nameB))
}

// compareText goes by code point.
func (h *Heap) compareText(a, b Value) int {
	if n := min(a.Len(), b.Len()); n > MaxSiteKey && h.Scan(n) != nil {
		return 0
	}
	return strings.Compare(a.Text(), b.Text())
}

// compareUTF16 goes by UTF-16 unit, as Java does. That differs from byte order
// only in putting code points past U+FFFF before those from U+E000.
func (h *Heap) compareUTF16(a, b string) int {
	n := min(len(a), len(b))
	if h.Step(n/16) != nil {
		return 0
	}
	for i := range n {
		if x, y := a[i], b[i]; x != y {
			if x >= 0xee && y >= 0xee && (x >= 0xf0) != (y >= 0xf0) {
				x, y = y, x
			}
			return cmp.Compare(x, y)
		}
	}
	return cmp.Compare(len(a), len(b))
}

// KeyOrder is the order in which maps and sets iterate and print. It takes any
// two values. Functions, and objects without an order, tie.
func (h *Heap) KeyOrder(a, b Value) int { return h.keyOrder(a, b, 0) }

func rank(v Value) int {
	if v.Is(KindBool) && v.Truthy() {
		return 3
	}
	return int([16]int8{KindInt: 0, KindFloat: 0, KindBigInt: 0, KindBool: 1, KindNil: 2, KindMap: 4, KindSet: 5,
		KindKeyword: 6, KindVector: 7, KindString: 8, KindSymbol: 9, KindObject: 10,
		KindClosure: 11, KindBuiltin: 11, KindNative: 11}[v.Kind()])
}

func (h *Heap) keyOrder(a, b Value, depth int) int {
	if h.Descend(depth) != nil {
		return 0
	}
	if a.IsDecimal() || b.IsDecimal() {
		return h.orderWithDecimal(a, b)
	}
	if a.Kind() != b.Kind() || a.Is(KindBool) {
		if order := cmp.Compare(rank(a), rank(b)); order != 0 {
			return order
		}
	}
	switch a.Kind() {
	case KindInt, KindFloat, KindBigInt:
		order, ordered := h.CompareNumbers(a, b)
		if !ordered {
			return compareBools(isNaN(a), isNaN(b))
		}
		return cmp.Or(order, compareBools(a.IsFloat(), b.IsFloat()))
	case KindString, KindKeyword, KindSymbol:
		return h.compareText(a, b)
	case KindVector:
		return h.orderVectors(a, b, depth+1)
	case KindMap, KindSet:
		if a.Len() != b.Len() {
			return cmp.Compare(a.Len(), b.Len())
		}
		return h.orderMaps(a, b, depth+1)
	case KindObject:
		if order, ok := compareObjects(a, b); ok {
			return order
		}
		return strings.Compare(a.TypeName(), b.TypeName())
	}
	return 0
}

func (h *Heap) orderVectors(a, b Value, depth int) int {
	for i := 0; i < min(a.Len(), b.Len()) && h.Err() == nil; i++ {
		if order := h.keyOrder(a.At(i), b.At(i), depth); order != 0 {
			return order
		}
	}
	return cmp.Compare(a.Len(), b.Len())
}

// orderMaps compares maps or sets of one size: by their keys in key order, and then by the values of those.
func (h *Heap) orderMaps(a, b Value, depth int) int {
	if a.isRecord() && b.isRecord() && a.isMap() && a.shape() == b.shape() && a.IsWritten() {
		return h.orderRows(a, b, depth)
	}
	if !a.isRecord() || !b.isRecord() || a.IsWritten() || b.IsWritten() {
		defer h.Release(len(h.Held))
		h.keyDepth += depth
		a, _ = h.InKeyOrder(a)
		b, _ = h.InKeyOrder(b)
		h.keyDepth -= depth
	}
	if order := h.orderVectors(h.Keys(a), h.Keys(b), depth); order != 0 || !a.isMap() || !b.isMap() {
		return order
	}
	return h.orderVectors(h.Vals(a), h.Vals(b), depth)
}

// orderRows is orderMaps for records of one shape. It needs no sorted copies:
// of the keys whose values differ, the least decides.
func (h *Heap) orderRows(a, b Value, depth int) (order int) {
	keys, least := a.keys(), -1
	for i := 0; i < len(keys) && h.Err() == nil; i++ {
		if least >= 0 && h.keyOrder(keys[i], keys[least], depth) >= 0 {
			continue
		}
		if differs := h.keyOrder(a.vals()[i], b.vals()[i], depth); differs != 0 {
			order, least = differs, i
		}
	}
	return order
}
