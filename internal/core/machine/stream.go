package machine

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/ptc/ptc/internal/core/compile"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/value"
)

// Few builtins know of streams, so a program that has none pays nothing for them. The rest
// refuse one as they would any wrong argument, and the machine then steps in. It calls the builtin's
// lazy twin, if there is one; or else it computes the whole stream, and tries the builtin again.

var twins struct {
	once   sync.Once
	byName map[string]value.Value
}

// twinOf returns the lazy twin of a builtin, or nil. They are compiled when the first is needed.
func twinOf(name string) value.Value {
	twins.once.Do(func() {
		if err := compileTwins(); err != nil {
			panic(err)
		}
	})
	return twins.byName[name]
}

func compileTwins() error {
	ctx, settings := context.Background(), eval.Settings{Deliver: keepTwins}
	settings.Limits.Timeout = time.Hour
	program, err := compile.Program(ctx, stdlib.Twins, &settings)
	if err != nil {
		return err
	}
	program.Parts().Protos[0].Origin.IsOurs = true
	_, err = Run(ctx, program, value.Nil, &settings)
	return err
}

func keepTwins(t *eval.Thread, maker value.Value, _ eval.Status) error {
	table, err := t.Apply(maker, stdlib.TwinHelpers(), nil)
	if err != nil {
		return err
	}
	twins.byName = map[string]value.Value{}
	for name, f := range t.InTurn(table) {
		twins.byName[name.Text()] = f
	}
	return t.Freeze(table)
}

// Lazily implements eval.Engine.
func (m *machine) Lazily(name string, args eval.Args) (value.Value, error) {
	// The twin gets the only references, so that it can let go of what it has passed.
	moved := slices.Clone(args)
	clear(args)
	v, err := m.apply(twinOf(name), moved, nil, false)
	return v.Shared(), err
}

// retry goes on after b has failed. It may yet have a result, if it only refused a stream or a transient.
func (m *machine) retry(b *eval.Builtin, args eval.Args, err error) (v value.Value, _ error) {
	const errorSize = 256
	for m.Err() == nil {
		refused, ok := eval.Refused(err)
		i := len(args) - 1
		for i >= 0 && (!ok || !value.Identical(args[i], refused)) {
			i--
		}
		if ok {
			m.Tick(len(args))
			m.Charge(errorSize)
		}
		switch {
		case i < 0:
			return value.Nil, m.blame(b, err)
		case refused.Role() == value.Transient:
			args[i] = stdlib.ReadTransient(&m.Thread, refused, b.Use)
		case !twinOf(b.Name).IsNil() && m.Builtins.Lookup(b.Name) == b:
			return m.Lazily(b.Name, args)
		default:
			if args[i], err = m.Realize(refused, value.MaxLen+1); err != nil {
				return value.Nil, err
			}
		}
		held := len(m.Held)
		v, err = b.Func()(&m.Thread, args)
		m.Release(held)
		if err == nil && m.Err() == nil {
			return v, nil
		}
	}
	return value.Nil, m.blame(b, err)
}

// Compute implements value.Runner.
func (m *machine) Compute(work value.Value) (value.Value, error) {
	m.sweep()
	if s, ok := work.Object().(*suspension); ok {
		return m.resume(s)
	}
	return m.apply(work, nil, nil, false)
}

// Rank implements value.Runner.
func (m *machine) Rank(comparator, a, b value.Value) (int, error) {
	return stdlib.Rank(&m.Thread, comparator, a, b)
}

// Lock implements value.Runner. Tasks change only while one waits for a tool, so only workers need locks.
func (m *machine) Lock(cell value.Value) (unlock func(), _ error) {
	w, box := m.worker, cell.Box()
	if w == nil || m.locks[box] == w {
		return func() {}, nil
	}
	for m.locks[box] != nil {
		if err := m.Step(1); err != nil {
			return nil, err
		}
		if !w.yield(struct{}{}) {
			return nil, errStopped
		}
	}
	if m.locks == nil {
		m.locks = map[*value.Box]*worker{}
	}
	m.locks[box] = w
	return func() { delete(m.locks, box) }, nil
}

// hintAtTake explains a limit that was reached in a stream.
func (m *machine) hintAtTake(e *fault.Error) {
	const lately = 1000 // steps
	if m.StreamedAt == 0 || m.Steps()-m.StreamedAt > lately {
		return
	}
	switch e.Reason {
	case fault.Timeout, fault.MemoryExceeded, fault.StepsExceeded, fault.ResultTooLarge:
		e.Hint = "the sequence may be endless: cut it short with take or take-while"
	}
}
