package value

import "unsafe"

// FrozenObject returns o, which holds no values, as a constant that all evaluations may share.
func FrozenObject(o Object) Value { return (&Box{mark: frozen, Object: o}).Value() }

// A Tray is room for the small frozen records of one run's data, and can be used again. With it a rule allocates nothing.
type Tray struct {
	slots [64]Value
	used  int
}

// Record is MakeRecord for a frozen template and frozen values. It spares the host's data the walk of Freeze.
func (t *Tray) Record(template Value) (Value, []Value) {
	var b *block
	if n := template.Len(); n < len(t.slots)-t.used {
		b = (*block)(unsafe.Pointer(&t.slots[t.used]))
		b.size = uint32(n)
		t.used += 1 + n
	} else {
		b = allocBlock(n)
	}
	b.ref, b.mark = template.block().ref, frozen
	return b.value(KindMap, template.n), b.slots()
}

// Clear empties t, once nothing can read its records.
func (t *Tray) Clear() {
	clear(t.slots[:t.used])
	t.used = 0
}

// IsFrozenLeaf reports whether v is a scalar, or a text that Freeze would leave as it is.
func (v Value) IsFrozenLeaf() bool { return v.IsScalar() || v.IsName() && v.offset() == 0 }
