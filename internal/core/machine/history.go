package machine

import (
	"slices"

	"github.com/ptc/ptc/internal/core/eval"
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

// maxPins is more than the programs that a gateway lets wait. Nothing says when one is given up.
const maxPins = 32

// updatePin keeps the history for a turn that has paused, and lets go of it when the turn has ended.
func (s *Session) updatePin(pin *eval.Pin, ending error) {
	switch {
	case pin == nil:
	case ending == nil || fault.From(ending).Reason != fault.Suspended:
		s.pins = slices.DeleteFunc(s.pins, func(other *eval.Pin) bool { return other == pin })
		pin.Forget()
	case !pin.IsSet:
		if len(s.pins) == maxPins {
			s.pins[0].Forget()
			s.pins = slices.Delete(s.pins, 0, 1)
		}
		pin.Values, pin.IsSet = s.history, true
		s.pins = append(s.pins, pin)
	}
}

// recent returns the history that the turn reads.
func (t *turn) recent() *history {
	if pin := t.m.Pin; pin != nil && pin.IsSet {
		return (*history)(&pin.Values)
	}
	return &t.history
}

// shed forgets one value, and reports whether there was any. Those that the turn reads go last.
func (t *turn) shed() bool {
	for _, pin := range t.pins {
		if pin != t.m.Pin && (*history)(&pin.Values).forgetOldest(0) {
			return true
		}
	}
	return t.history.forgetOldest(0) || t.recent().forgetOldest(0)
}
