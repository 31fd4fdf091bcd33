package value

import "github.com/ptc/ptc/internal/core/fault"

// Export returns a frozen copy of v for use outside its evaluation. It copies
// because the original may stay in a session, and must go on being billed
// there. Functions become labels. It refuses a value that would print to more
// than limit bytes for certain, so the copy, and any traversal of it, is bounded.
func (h *Heap) Export(v Value, limit int64) (Value, error) {
	if v.IsScalar() {
		return v, h.Err()
	}
	defer h.Unmetered()()
	h.forget() // a remembered shape belongs to the session
	e := exporter{h: h, left: limit, limit: limit}
	v = e.export(v, 0)
	h.forget()
	if h.Err() != nil {
		return Nil, h.Err()
	}
	return v, h.Freeze(v)
}

// TooLarge is the error for a result of more than limit bytes.
func TooLarge(limit int64) *fault.Error {
	return fault.New(fault.ResultTooLarge, "the result is larger than %d bytes", limit).
		WithHint("return a summary, a count or the first few items")
}

type exporter struct {
	h           *Heap
	left, limit int64
	shapes      map[*block]*block
}

func (e *exporter) spend(bytes int) bool {
	e.left -= int64(bytes)
	if e.left < 0 {
		_ = e.h.Trip(TooLarge(e.limit))
	}
	return e.h.Err() == nil
}

func (e *exporter) export(v Value, depth int) Value {
	h := e.h
	if h.Descend(depth) != nil || !e.spend(1) {
		return Nil
	}
	switch kind := v.Kind(); kind {
	case KindString, KindKeyword, KindSymbol:
		// A piece of the host's data is copied too, or the result would keep all of that alive.
		if !e.spend(v.Len()) || v.offset() != 0 && v.header().mark == frozen && textSize(v.Len()) == int(v.header().size) {
			return v
		}
		return h.NewString(v.Text()).As(kind)
	case KindBigInt:
		x := *v.BigInt()
		e.spend(x.BitLen() / 4)
		return BigInt(&x)
	case KindVector:
		if !e.spend(v.Len()) { // the separators
			return Nil
		}
		out, slots := h.MakeVector(v.Len())
		for i := 0; i < len(slots) && h.Err() == nil; i++ {
			slots[i] = e.export(v.At(i), depth+1)
		}
		return out
	case KindMap, KindSet:
		return e.exportMap(v, depth+1)
	case KindClosure, KindBuiltin, KindNative:
		e.spend(len(v.FunctionText()) - 1)
		return h.NewLabel("function", v.FunctionText())
	case KindObject:
		if v.IsDecimal() {
			return e.exportDecimal(v)
		}
		return e.exportObject(v.Object(), depth+1)
	}
	return v
}

func (e *exporter) exportMap(m Value, depth int) Value {
	h := e.h
	if !m.isRecord() {
		out := m.Emptied()
		for key, val := range h.EntriesFor(out, m) {
			key = e.export(key, depth)
			if m.isMap() {
				val = e.export(val, depth)
			}
			out = h.Put(out, key, val)
		}
		return out.Shared()
	}
	shape, seen := e.shapes[m.shape()]
	if !seen {
		// The keys are filled in first: a row inside this one may share them, and be hashed.
		shape = h.smallBlock(1 + m.Len())
		for i, key := range m.keys() {
			*shape.slot(1 + i) = e.export(key, depth)
		}
		if e.shapes == nil {
			e.shapes = map[*block]*block{}
		}
		e.shapes[m.shape()] = shape
	}
	out := h.newRecord(m, shape, 0).Shared()
	for i, key := range m.keys() {
		if seen && key.IsName() {
			e.spend(1 + key.Len())
		} else if seen {
			e.export(key, depth) // for its size
		}
		if m.isMap() {
			out.vals()[i] = e.export(m.vals()[i], depth)
		}
	}
	return out
}

func (e *exporter) exportObject(o Object, depth int) Value {
	prefix, text, suffix := o.Print()
	if !e.spend(len(text) - 1) { // export has counted one byte
		return Nil
	}
	if ex, ok := o.(*Exception); ok {
		e.left += int64(len(text) - 1)
		o = &Exception{Message: e.export(ex.Message, depth), Data: e.export(ex.Data, depth), Cause: e.export(ex.Cause, depth), Class: ex.Class, Fault: ex.Fault}
	} else if _, ok := o.(Container); ok {
		o = &Label{o.TypeName(), prefix + text + suffix}
	}
	return e.h.NewObject(o, 0)
}

// A Container is an object whose Trace visits values. It leaves its evaluation as a Label.
type Container interface {
	Object
	HoldsValues()
}
