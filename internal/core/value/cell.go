package value

import "unsafe"

// A cell is the one thing that changes: an atom, the table of a memoized function, or a
// stream whose items are yet to come. A change belongs to the evaluation that makes it.
// A session can undo it, and a frozen cell is never written: each run or session gets its own.
type cell struct {
	Box
	content Value
	rest    Value  // see stream.go
	writer  uint64 // the evaluation whose changes need no further note
	role    Role
}

const cellSize = 56 // without its box

// A Role says what a cell is to the program.
type Role uint8

// The roles. The last two differ only in their lowest bit.
const (
	NoCell Role = iota
	Table
	Atom
	Volatile
	Delay
	Transient
	Stream
	Queue
)

// The bits of a cell have its role for their form.
const (
	cellBits = uint64(KindObject)<<kindShift | styleBit
	cellMask = kindMask | styleBit
)

// Role returns the role of v.
func (v Value) Role() Role {
	if v.n&cellMask != cellBits || v.immediate() {
		return NoCell
	}
	return Role(v.form())
}

func (v Value) cell() *cell { return (*cell)(v.p) }

func (c *cell) value() Value {
	return Value{p: unsafe.Pointer(c), n: cellBits | uint64(c.role)<<formShift}
}

// TypeName implements Object.
func (c *cell) TypeName() string {
	return [...]string{"", "table", "atom", "volatile", "delay", "transient", "stream", "queue"}[c.role]
}

// Print implements Object. It shows no content, which may lead back to c.
func (c *cell) Print() (prefix, text, suffix string) { return "", "#<" + c.TypeName() + ">", "" }

// Trace implements Object.
func (c *cell) Trace(w *Walker) {
	w.Add(cellSize)
	w.VisitField(&c.content)
	w.VisitField(&c.rest)
}

// HoldsValues implements Container.
func (*cell) HoldsValues() {}

// NewCell returns a cell that holds v.
func (h *Heap) NewCell(role Role, v Value) Value { return h.newCell(role, v.Shared(), Nil).value() }

func (h *Heap) newCell(role Role, content, rest Value) *cell {
	h.Charge(boxSize + cellSize)
	c := &cell{content: content, rest: rest, writer: h.changes.evaluation(), role: role}
	c.Object = c
	if role == Stream {
		h.StreamedAt = h.Steps()
	}
	return c
}

// Content returns the value in a cell. Its claim cannot be believed.
func (h *Heap) Content(v Value) Value { return h.read(v).content }

// Edit returns the place of a cell's value, to read or to write. The value's claim can be believed.
func (h *Heap) Edit(v Value) *Value { return &h.write(v).content }

// Snapshot returns the collection in a transient, which later edits leave alone; or any other value as it is.
func (h *Heap) Snapshot(v Value) Value {
	if v.Role() != Transient {
		return v
	}
	coll := h.Content(v)
	if coll.IsOwned() {
		*h.Edit(v) = coll.Shared()
	}
	return coll.Shared()
}

// read returns the state of a cell.
func (h *Heap) read(v Value) *cell {
	c := v.cell()
	if c.mark == frozen {
		if own := h.StandIns[c]; own != nil {
			return own
		}
	}
	return c
}

// write is read for a change.
func (h *Heap) write(v Value) *cell {
	c := h.read(v)
	if c.mark == frozen {
		c = h.standIn(c)
	}
	if now := h.changes.evaluation(); c.writer != now {
		h.Charge(3 * Size)
		c.writer, c.content = now, c.content.Shared()
		h.changes.undo = append(h.changes.undo, c.value(), c.content, c.rest)
	}
	return c
}

// StandIns are the cells that take the place of frozen ones. A session carries them from turn to turn.
type StandIns map[*cell]*cell

func (h *Heap) standIn(c *cell) *cell {
	if h.StandIns == nil {
		h.StandIns = StandIns{}
	}
	own := h.newCell(c.role, c.content.Shared(), c.rest)
	own.writer = 0 // so that its first change can be undone too
	h.StandIns[c] = own
	return own
}

// Cells returns the stand-ins as values, in no order.
func (s StandIns) Cells() []Value {
	var cells []Value
	for _, own := range s {
		cells = append(cells, own.value())
	}
	return cells
}

// HasState reports whether one of them is more than a cache of what can be computed again.
func (s StandIns) HasState() bool {
	for c := range s {
		if c.role == Atom || c.role == Volatile || c.role == Transient {
			return true
		}
	}
	return false
}

// ForgetTables drops what components' functions have memoized, which a session has no other way to free.
func (s StandIns) ForgetTables() {
	for c := range s {
		if c.role == Table {
			delete(s, c)
		}
	}
}

// changes is what an evaluation has done to the cells that it did not make.
type changes struct {
	number uint64
	undo   []Value // each cell, and then its content and its rest before
}

func (c *changes) evaluation() uint64 {
	if c.number == 0 {
		c.number = serial.Add(1)
	}
	return c.number
}

// UndoChanges gives each cell the state that it had before this evaluation.
func (h *Heap) UndoChanges() {
	for undo := h.changes.undo; len(undo) > 0; undo = undo[3:] {
		c := undo[0].cell()
		c.content, c.rest = undo[1], undo[2]
	}
	h.changes.undo = nil
}

func (h *Heap) traceCells(w *Walker) {
	w.Add(len(h.changes.undo) * Size)
	w.VisitAll(h.changes.undo)
	w.VisitAll(h.StandIns.Cells())
}
