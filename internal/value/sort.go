package value

// Sort orders keys stably by before, and moves vals, if there are any, along
// with them. It stops at the first error. It is a merge sort of indexes, so it
// makes the fewest calls, survives an order that contradicts itself, and moves
// no pointer until the end.
func (h *Heap) Sort(keys, vals []Value, before func(a, b Value) (bool, error)) error {
	n := len(keys)
	if n < 2 {
		return h.Err()
	}
	defer h.Release(len(h.Held))
	if err := h.Reserve(n+n/2, 4); err != nil {
		return err
	}
	buf := make([]int32, n+n/2)
	s := sorter{h: h, keys: keys, before: before, spare: buf[n:]}
	order := buf[:n]
	for i := range order {
		order[i] = int32(i)
	}
	if s.sort(order); s.err != nil {
		return s.err
	}
	permute(order, keys, vals)
	return h.Err()
}

// SortByKeyOrder is Sort by KeyOrder.
func (h *Heap) SortByKeyOrder(keys, vals []Value) error {
	return h.Sort(keys, vals, func(a, b Value) (bool, error) {
		if a.IsInt() && b.IsInt() {
			return a.Int() < b.Int(), nil
		}
		return h.KeyOrder(a, b) < 0, nil
	})
}

type sorter struct {
	h      *Heap
	keys   []Value
	before func(a, b Value) (bool, error)
	spare  []int32
	err    error
}

func (s *sorter) less(i, j int32) (less bool) {
	if s.err == nil {
		if s.err = s.h.Step(1); s.err == nil {
			less, s.err = s.before(s.keys[i], s.keys[j])
		}
	}
	return less
}

func (s *sorter) sort(order []int32) {
	half := len(order) / 2
	if half == 0 || s.err != nil {
		return
	}
	s.sort(order[:half])
	s.sort(order[half:])
	if half > 4 && !s.less(order[half], order[half-1]) {
		return
	}
	left, right, out := s.spare[:copy(s.spare, order[:half])], order[half:], order
	for len(left) > 0 && len(right) > 0 {
		if s.less(right[0], left[0]) {
			out[0], right = right[0], right[1:]
		} else {
			out[0], left = left[0], left[1:]
		}
		out = out[1:]
	}
	copy(out, left)
}

// permute puts item order[i] at i, cycle by cycle.
func permute(order []int32, keys, vals []Value) {
	for start := range order {
		for i := int32(start); ; {
			from := order[i]
			order[i] = i
			if from == int32(start) || from == i {
				break
			}
			keys[i], keys[from] = keys[from], keys[i]
			if len(vals) > 0 {
				vals[i], vals[from] = vals[from], vals[i]
			}
			i = from
		}
	}
}
