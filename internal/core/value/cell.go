package value

// A cell is the one thing that changes: a place for a value, such as the table of a
// memoized function. A change belongs to the evaluation that makes it. A session
// can undo it, and a frozen cell is never written: each evaluation gets its own.
type cell struct {
	content Value
	writer  uint64 // the evaluation whose changes need no further note
}

const cellSize = 24

// TypeName implements Object.
func (*cell) TypeName() string { return "cell" }

// Print implements Object.
func (*cell) Print() (prefix, text, suffix string) { return "", "#<cell>", "" }

// Trace implements Object.
func (c *cell) Trace(w *Walker) {
	w.Add(cellSize)
	w.VisitField(&c.content)
}

// HoldsValues implements Container.
func (*cell) HoldsValues() {}

// changes is what an evaluation has done to the cells that it did not make.
type changes struct {
	undo     []Value // each cell, and then its content before
	standIns map[*Box]Value
}

// NewCell returns a cell that holds v.
func (h *Heap) NewCell(v Value) Value {
	return h.NewObject(&cell{content: v.Shared(), writer: h.newTip().n}, cellSize)
}

// Content returns the place of a cell's value, to read or to write. The value's claim can be believed.
func (h *Heap) Content(v Value) *Value {
	if v.Box().mark == frozen {
		v = h.standIn(v)
	}
	c := v.Object().(*cell)
	if tip := h.newTip().n; c.writer != tip {
		h.Charge(2 * Size)
		c.writer, c.content = tip, c.content.Shared()
		h.changes.undo = append(h.changes.undo, v, c.content)
	}
	return &c.content
}

func (h *Heap) standIn(v Value) Value {
	own, ok := h.changes.standIns[v.Box()]
	if !ok {
		if h.changes.standIns == nil {
			h.changes.standIns = map[*Box]Value{}
		}
		own = h.NewCell(v.Object().(*cell).content)
		h.changes.standIns[v.Box()] = own
	}
	return own
}

// UndoChanges gives each cell the content that it had before this evaluation.
func (h *Heap) UndoChanges() {
	for undo := h.changes.undo; len(undo) > 0; undo = undo[:len(undo)-2] {
		undo[len(undo)-2].Object().(*cell).content = undo[len(undo)-1]
	}
	h.changes.undo = nil
}

func (c *changes) trace(w *Walker) {
	w.Add(len(c.undo) * Size)
	w.VisitAll(c.undo)
	for _, own := range c.standIns {
		w.Visit(own)
	}
}
