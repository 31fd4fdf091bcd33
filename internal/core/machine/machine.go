package machine

import (
	"context"
	"sync"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/value"
)

// A machine carries out one evaluation at a time.
type machine struct {
	eval.Thread
	stack
	globals table
	data    value.Value
	result  value.Value

	turn    *turn     // of a session, if it is one
	worker  *worker   // that is running, if any
	parked  []*worker // that are not, with the evaluation's own state among them
	workers int
	locks   map[*value.Box]*worker

	sweptAt int64         // the charged bytes at the last sweep
	copied  eval.Settings // unless the evaluation's are fixed
}

// machines keeps the fixed cost of a run to a few stores.
var machines sync.Pool

func idleMachine() *machine {
	if m, ok := machines.Get().(*machine); ok {
		return m
	}
	m := new(machine)
	m.Engine, m.Runner, m.Builtins = m, m, stdlib.Table()
	m.segment = &segment{slots: make([]value.Value, firstSegment)}
	return m
}

func newMachine(ctx context.Context, data value.Value, settings *eval.Settings) *machine {
	m := idleMachine()
	if m.Settings = settings.Fixed(); m.Settings == nil {
		m.copied, m.Settings = *settings, &m.copied
		m.FillDefaults()
	}
	m.Start(ctx, m.Limits, m)
	m.ShareCores(m.Delays)
	m.use(m.segment)
	if m.data = data; !m.data.Is(value.KindMap) && !m.data.IsNil() {
		_ = m.Trip(fault.New(fault.InvalidData, "the data must be a map, got %s", m.data.TypeName()))
	}
	return m
}

// evaluate calls a program's main function, and hands its result over.
func (m *machine) evaluate(main value.Value, r *Result) (err error) {
	r.Status = eval.OK
	m.result, err = m.callMain(main)
	for {
		if err != nil {
			exit, ok := err.(*eval.Exit) //nolint:errorlint // it is never wrapped
			if !ok {
				return err
			}
			m.Exit, m.result, r.Status = exit, exit.Value, eval.Returned
			if exit.Failed {
				r.Status, r.Stack = eval.Failed, exit.Stack
			}
		}
		outcome := m.handOver(r)
		if err = m.Recover(); err == nil { // or else a stream in the result has ended the program anew
			return outcome
		}
	}
}

func (m *machine) handOver(r *Result) error {
	switch {
	case m.Err() != nil:
		return m.Err()
	case m.Deliver != nil:
		return m.Deliver(&m.Thread, m.result, r.Status)
	case m.result.IsScalar(): // as a predicate's is, whose whole run this shortens by 3%
		r.Value = m.result
		return nil
	}
	v, err := m.Export(m.result, m.ResultBytes)
	r.Value = v
	return err
}

// finish completes r, puts m back in the pool, and returns err as a *fault.Error.
func (m *machine) finish(r *Result, err error) error {
	r.Usage = Usage{Steps: m.Steps(), PeakHeapBytes: m.PeakBytes(), ToolCalls: m.ToolCalls}
	r.Prints = m.Prints.All()
	m.LeaveCore()
	if err != nil {
		e := fault.From(err)
		r.Value, r.Status, err = value.Nil, eval.Errored, e
		m.hintAtTake(e)
		if e.Reason == fault.Internal {
			return err // after a panic, m's state is anyone's guess
		}
	}
	m.Stop()
	m.segment.clearFrom(0)
	m.segment.reach, m.segment.spare, m.paidReentries = 0, nil, 0
	if m.Settings == &m.copied {
		m.copied = eval.Settings{}
	}
	m.Settings, m.Prints, m.ToolCalls, m.Exit = nil, eval.Prints{}, 0, nil
	m.Unread, m.SkippedUnread, m.Chance = "", false, nil
	m.globals, m.data, m.result, m.turn = table{}, value.Nil, value.Nil, nil
	if m.walks != nil || m.StreamedAt != 0 {
		m.walks, m.StreamedAt, m.sweptAt = nil, 0, 0
	}
	machines.Put(m)
	return err
}

// Trace implements value.Roots.
func (m *machine) Trace(w *value.Walker) {
	m.stack.trace(w)
	w.Visit(m.globals.vector)
	w.Visit(m.result)
	w.Add(m.Prints.Bytes)
	for _, parked := range m.parked {
		parked.trace(w)
	}
	if m.turn != nil {
		m.turn.trace(w)
	}
}

// Shed implements value.Roots.
func (m *machine) Shed() bool { return m.turn != nil && m.turn.shed() }

// A table holds the definitions, by slot. Turns and workers start from another's, and copy it to write.
type table struct {
	slots  []value.Value
	vector value.Value // the same, for the heap walk
	shared bool
}

// resize gives t slots of its own, with room for more.
func (t *table) resize(h *value.Heap, more int) bool {
	vector, slots := h.MakeVector(len(t.slots) + more)
	if slots == nil {
		return false
	}
	copy(slots, t.slots)
	*t = table{slots: slots, vector: vector}
	return true
}

func (t *table) extend(h *value.Heap, added []bytecode.Slot) {
	old := len(t.slots)
	if len(added) > 0 && t.resize(h, len(added)) {
		for i := range added {
			t.slots[old+i] = added[i].Initial
		}
	}
}

func (t *table) set(h *value.Heap, slot int, v value.Value) {
	if !t.shared || t.resize(h, 0) {
		t.slots[slot] = v
	}
}
