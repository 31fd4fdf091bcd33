package machine

import (
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// A history is *1, *2 and *3. They are kept only in case they are wanted, so
// they stop no turn: the oldest is forgotten first, and is then Unbound.
type history [3]value.Value

func (h *history) push(v value.Value) { h[2], h[1], h[0] = h[1], h[0], v }

func (h *history) read(age int) (value.Value, error) {
	if h[age].IsUnbound() {
		return value.Nil, fault.New(fault.RuntimeError, "*%d was forgotten, since there was no room to keep it", age+1).
			WithHint("compute it again, and keep what you will need with def")
	}
	return h[age], nil
}

// forgetOldest forgets the oldest value that takes any room, but none of the newest few. It reports whether there was one.
func (h *history) forgetOldest(spared int) bool {
	for age := len(h) - 1; age >= spared; age-- {
		if !h[age].IsScalar() {
			h[age] = value.Unbound()
			return true
		}
	}
	return false
}

// size returns how many values h holds, and their bytes.
func (h *history) size(heap *value.Heap) (count, bytes int64) {
	for _, v := range h {
		if !v.IsNil() && !v.IsUnbound() {
			count++
		}
	}
	return count, count*value.Size + heap.Measure(func(w *value.Walker) { w.VisitAll(h[:]) })
}
