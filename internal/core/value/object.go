package value

import (
	"math"
	"math/big"
	"unsafe"

	"github.com/ptc/ptc/internal/core/fault"
)

// An Object is an immutable value of a type defined elsewhere: a regex, a date, compiled code.
type Object interface {
	TypeName() string
	// Print returns the object's str, and what pr-str puts around it.
	Print() (prefix, text, suffix string)
	// Trace adds the object's own bytes to w, and visits the values it holds.
	Trace(w *Walker)
}

// An Ordered object is equal to others by value, not by identity.
type Ordered interface {
	Object
	Compare(other Object) (order int, comparable bool)
	Hash() uint64
}

// A Box gives an object its place in the heap.
type Box struct {
	mark   uint32
	Object Object
}

const boxSize = 24

// Value returns the object in b as a value.
func (b *Box) Value() Value { return Value{p: unsafe.Pointer(b), n: tag(KindObject)} }

// NewObject returns o as a value, and charges for size bytes: what its Trace
// adds, less any large part that the caller paid for before making it.
func (h *Heap) NewObject(o Object, size int) Value {
	h.Charge(boxSize + size)
	return (&Box{Object: o}).Value()
}

// Box returns the box of a KindObject value.
func (v Value) Box() *Box { return (*Box)(v.p) }

// Object returns the object that v is, or nil.
func (v Value) Object() Object {
	if !v.Is(KindObject) {
		return nil
	}
	return v.Box().Object
}

// MaxIntBits bounds an integer, since math/big cannot be interrupted.
const MaxIntBits = 1 << 20

type bigBox struct {
	mark uint32
	big.Int
}

func (b *bigBox) bytes() int { return 48 + 8*cap(b.Bits()) }

// AdmitInt pays for an integer of up to the given bits, before it is computed.
func (h *Heap) AdmitInt(bits int) error {
	if bits > MaxIntBits || bits < 0 {
		return h.Trip(fault.New(fault.MemoryExceeded, "an integer would have more than %d bits", MaxIntBits))
	}
	return h.Alloc(96 + bits/7) // with the spare room that BigInt allows
}

// BigInt returns x as an integer, taking it over. Its size has been paid for with AdmitInt.
func BigInt(x *big.Int) Value {
	if x.IsInt64() {
		return Int(x.Int64())
	}
	b := new(bigBox)
	if words := x.Bits(); cap(words) > len(words)+len(words)/8+4 {
		b.Set(x) // a small difference or remainder must not keep its operands' room
	} else {
		b.Int = *x
	}
	return Value{p: unsafe.Pointer(b), n: tag(KindBigInt)}
}

// BigInt returns an integer of either kind. It must not be written.
func (v Value) BigInt() *big.Int {
	if v.IsInt() {
		return big.NewInt(v.Int())
	}
	return &(*bigBox)(v.p).Int
}

// ToFloat returns the float nearest to a number of any kind.
func (v Value) ToFloat() float64 {
	switch {
	case v.IsFloat():
		return v.Float()
	case v.IsInt():
		return float64(v.Int())
	case v.IsDecimal():
		return v.decimal().float()
	}
	return bigToFloat(v.BigInt())
}

func bigToFloat(x *big.Int) float64 {
	if x.BitLen() > 1024 {
		return math.Inf(x.Sign())
	}
	f, _ := x.Float64()
	return f
}

// An Exception is what try catches and throw raises.
type Exception struct {
	Message Value // a string, or nil
	Data    Value // a map if ex-info made it, else nil
	Cause   Value
	Class   fault.Class
	Fault   *fault.Error // set if it is a built-in error

	// What Fault keeps alive.
	faultBytes int
	carried    Value
}

// A Carrier is a cause of a fault that holds a value of the program's.
type Carrier interface {
	error
	Carried() Value
}

// ExceptionSize is the bytes of an Exception, and faultSize those of a caught error with its stack.
const (
	ExceptionSize = 96
	faultSize     = 1024
)

// TypeName implements Object.
func (*Exception) TypeName() string { return "exception" }

// Print implements Object. The printer adds the data.
func (e *Exception) Print() (prefix, text, suffix string) {
	if e.Message.IsNil() {
		return "", "", ""
	}
	return "", e.Message.Text(), ""
}

// Trace implements Object.
func (e *Exception) Trace(w *Walker) {
	w.Add(ExceptionSize)
	if e.Fault != nil {
		w.Add(e.faultBytes)
		w.VisitField(&e.carried)
		w.VisitSource(e.Fault.Place.Source)
		for _, frame := range e.Fault.Stack {
			w.VisitSource(frame.Place.Source)
		}
	}
	w.VisitField(&e.Message)
	w.Visit(e.Data)
	w.Visit(e.Cause)
}

// Caught returns a built-in error as an exception.
func (h *Heap) Caught(e *fault.Error) Value {
	caught := &Exception{Message: h.NewString(e.CaughtText()), Class: e.Class(), Fault: e}
	caught.faultBytes = faultSize + len(e.Message) + len(e.Detail) + len(e.Hint) + len(e.Clue) + caught.Message.Len()
	if carrier, ok := e.Cause.(Carrier); ok { //nolint:errorlint // it is never wrapped
		caught.carried = carrier.Carried()
	} else if e.Cause != nil {
		caught.faultBytes += len(e.Cause.Error()) // a tool's error may quote all of its arguments
	}
	_ = h.Scan(caught.faultBytes)
	return h.NewObject(caught, ExceptionSize+caught.faultBytes)
}

// A Label is an object that can only be printed: the result of def, or a
// function that has left its evaluation.
type Label struct{ Type, Text string }

// TypeName implements Object.
func (l *Label) TypeName() string { return l.Type }

// Print implements Object.
func (l *Label) Print() (prefix, text, suffix string) { return "", l.Text, "" }

// Trace implements Object.
func (l *Label) Trace(w *Walker) { w.Add(32 + len(l.Text)) }

// NewLabel returns a Label as a value.
func (h *Heap) NewLabel(typeName, text string) Value {
	return h.NewObject(&Label{typeName, text}, 32+len(text))
}
