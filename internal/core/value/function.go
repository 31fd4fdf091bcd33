package value

import "unsafe"

// MakeClosure returns a function of the code in a box, and its captures for the caller to fill.
func (h *Heap) MakeClosure(code *Box, captures int) (Value, []Value) {
	b := h.smallBlock(captures)
	b.ref = unsafe.Pointer(code)
	return b.value(KindClosure, 0), b.slots()
}

// Code returns the box of a closure's code.
func (v Value) Code() *Box { return (*Box)(v.block().ref) }

// Capture returns capture i of a closure, which the compiler knows to exist.
func (v Value) Capture(i int) Value { return *v.block().slot(i) }

// Captures returns what a closure or native function holds.
func (v Value) Captures() []Value { return v.block().slots() }

// Static returns a pointer to Go data that is not billed as a value of KindBuiltin.
func Static[T any](p *T) Value { return Value{p: unsafe.Pointer(p), n: tag(KindBuiltin)} }

// StaticOf returns the pointer given to Static. The caller must name the same T.
func StaticOf[T any](v Value) *T { return (*T)(v.p) }

// BuiltinOf returns the pointer given to Static, for a builtin or for a function that NewNative made of one.
func BuiltinOf[T any](v Value) *T {
	if Kind(v.n>>kindShift) == KindNative {
		return (*T)(v.block().ref)
	}
	return (*T)(v.p)
}

// NewNative returns a function that is a builtin with captured values.
func (h *Heap) NewNative(builtin Value, captures []Value) (Value, error) {
	b := h.newBlock(len(captures))
	if b == nil {
		return Nil, h.Err()
	}
	b.ref = builtin.p
	for i, x := range captures {
		*b.slot(i) = x
	}
	return b.value(KindNative, 0), nil
}

// FunctionText returns how a function prints.
func (v Value) FunctionText() string {
	switch v.Kind() {
	case KindClosure:
		_, text, _ := v.Code().Object.Print()
		return text
	case KindNative:
		return "#fn[...]"
	}
	return "#<builtin>"
}
