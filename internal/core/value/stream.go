package value

import "github.com/ptc/ptc/internal/core/fault"

// A stream is a sequence that is computed on demand. Its cell holds the work that
// is pending; or, once that is done, a vector of some items, which may be empty, and the stream
// of the rest, or nil. A reference has an offset into those items, so rest is arithmetic here too.
//
// A queue is a stream that has all its items from the start. A delay is
// computed as a stream is, and then has no items and its value for the rest.

// IsStream reports whether v is a stream or a queue.
func (v Value) IsStream() bool {
	const role = uint64(Stream) << formShift
	return v.n&(cellMask|role) == cellBits|role && !v.immediate()
}

// EmptyQueue is PersistentQueue/EMPTY.
var EmptyQueue = (&cell{Box: Box{frozen, &cell{role: Queue}}, content: EmptyVector, role: Queue}).value()

// Chain returns the stream of the items of a vector, and then those of a stream or nil.
func (h *Heap) Chain(items, rest Value) Value {
	return h.newCell(Stream, items.AsVector().Shared(), rest).value()
}

// Cycle returns the stream that repeats the items of a vector, which must have some.
func (h *Heap) Cycle(items Value) Value {
	s := h.Chain(items, Nil)
	s.cell().rest = s
	return s
}

func (c *cell) isPending() bool { return !c.content.Is(KindVector) }

// IsRealized reports whether a stream or a delay has no work pending at its start.
func (h *Heap) IsRealized(v Value) bool { return !h.read(v).isPending() }

// Open returns a stream, which the caller holds, as one that has an item at hand; or nil if it has no more.
func (h *Heap) Open(s Value) (Value, error) {
	for head := s; !s.IsNil(); {
		h.StreamedAt = h.Steps()
		switch c := h.read(s); {
		case c.isPending():
			if err := h.compute(s); err != nil {
				return Nil, err
			}
		case c.content.Len() > 0:
			return s, nil
		default:
			if err := h.Step(1); err != nil {
				return Nil, err
			}
			// The head skips the empty links, or a long search would keep them all.
			if !Identical(s, head) && h.read(head).content.Len() == 0 {
				h.write(head).rest = c.rest
			}
			s = c.rest
		}
	}
	return Nil, nil
}

// Ready returns the items that an open stream has at hand, and the stream after them or nil.
func (h *Heap) Ready(s Value) (items, rest Value) {
	c, skipped := h.read(s), s.offset()
	return c.content.window(c.content.offset()+skipped, c.content.Len()-skipped), c.rest
}

// Uncons returns the first item of an open stream, and the stream after it or nil.
func (h *Heap) Uncons(s Value) (first, rest Value) {
	rest, _ = h.Skip(s, 1)
	return h.read(s).content.At(s.offset()), rest
}

// Skip passes over up to n of the items that an open stream has at hand. It returns the stream after them or nil, and their number.
func (h *Heap) Skip(s Value, n int) (rest Value, skipped int) {
	if s.IsNil() {
		return Nil, 0
	}
	c := h.read(s)
	if left := c.content.Len() - s.offset(); n >= left {
		return c.rest, left
	}
	s.n += uint64(n) << offShift
	return s, n
}

// Force returns the value of a delay.
func (h *Heap) Force(delay Value) (Value, error) {
	if h.read(delay).isPending() {
		if err := h.compute(delay); err != nil {
			return Nil, err
		}
	}
	return h.read(delay).rest, nil
}

// compute does the work that is pending in a cell. After an error it is still pending.
func (h *Heap) compute(v Value) error {
	if h.Runner == nil {
		return fault.New(fault.TypeError, "a stream can be computed only by a running program")
	}
	defer h.Release(h.Hold(v))
	unlock, err := h.Runner.Lock(v)
	if err != nil {
		return err
	}
	defer unlock()
	if !h.read(v).isPending() { // another task has done it
		return nil
	}
	result, err := h.Runner.Compute(h.read(v).content)
	if err != nil {
		return err
	}
	items, rest := EmptyVector, result.Shared()
	if v.Role() != Delay {
		h.Hold(result)
		items, rest, err = h.asLink(result)
	}
	if err == nil && h.read(v).isPending() { // the work may have needed its own result
		c := h.write(v)
		c.content, c.rest = items, rest
	}
	return err
}

// asLink returns the items that any sequence has at hand, and the stream after them or nil.
func (h *Heap) asLink(v Value) (items, rest Value, err error) {
	switch v = h.Snapshot(v); {
	case v.IsStream() && h.IsRealized(v):
		items, rest = h.Ready(v)
		return items, rest, nil
	case v.IsStream():
		return EmptyVector, v, nil
	case v.IsSeqable():
		return h.Vec(v).Shared(), Nil, h.Err()
	}
	return Nil, Nil, fault.New(fault.TypeError, "the body of a lazy-seq must give a collection, got %s", v.TypeName()).
		WithClass(fault.IllegalArgument).WithHint("write (lazy-seq (cons item more))")
}

// Realize returns the items of a stream as a list, or at least the first so many.
// It gathers them in the first cell, so the links between them are freed, and a second call is free.
func (h *Heap) Realize(s Value, enough int) (Value, error) {
	defer h.Metered()()
	defer func() { h.StreamedAt = h.Steps() }()
	defer h.Release(h.Hold(s))
	s, err := h.Open(s)
	if s.IsNil() {
		return EmptyList, err
	}
	h.Hold(s)
	grown := h.Hold(Nil)
	for {
		items, rest := h.Ready(s)
		if rest.IsNil() || items.Len() >= enough {
			return items.AsList(), nil
		}
		next, err := h.Open(rest)
		if err != nil {
			return EmptyList, err
		}
		c := h.write(s)
		if !Identical(c.rest, rest) { // the work has gathered some itself
			continue
		}
		more, after := EmptyVector, Nil
		if !next.IsNil() {
			more, after = h.Ready(next)
		}
		h.Held[grown] = c.content
		for x := range h.All(more) {
			h.Held[grown] = h.Append(h.Held[grown], x)
		}
		if err := h.Step(1); err != nil {
			return EmptyList, err
		}
		c.content, c.rest = h.Held[grown].Shared(), after
	}
}

// Whole returns a stream as a list, and anything else as it is, for a traversal that has come to that depth.
// An error aborts the traversal.
func (h *Heap) Whole(v Value, depth int) Value {
	if !v.IsStream() {
		return v
	}
	return h.Prefix(v, MaxLen+1, depth)
}

// Prefix is Whole for a stream of which so many items are enough.
func (h *Heap) Prefix(s Value, enough, depth int) Value {
	h.Depth += depth
	items, err := h.Realize(s, enough)
	h.Depth -= depth
	h.abort(err)
	return items
}

// equalStreams is equal where either may be a stream. It computes no more than it must to find a difference.
func (h *Heap) equalStreams(a, b Value, strict bool, depth int) bool {
	if !a.IsStream() && !a.Is(KindVector) || !b.IsStream() && !b.Is(KindVector) {
		return false
	}
	for i := 0; h.Descend(depth) == nil; i++ {
		x, inA := h.itemOf(a, i, depth)
		y, inB := h.itemOf(b, i, depth)
		if !inA || !inB {
			return inA == inB
		}
		if !h.equal(x, y, strict, depth) {
			break
		}
	}
	return false
}

func (h *Heap) itemOf(v Value, i, depth int) (Value, bool) {
	if v.IsStream() {
		v = h.Prefix(v, i+1, depth)
	}
	return v.At(i), i < v.Len()
}
