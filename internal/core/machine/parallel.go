package machine

import (
	"cmp"
	"errors"
	"iter"
	"slices"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

// Workers are coroutines. They take turns in a fixed order, and change only
// while one waits for a tool. So the meter needs no lock, the heap walk sees no
// moving stack, and a run takes the same steps however long its tools take.

// A worker holds the part of the machine that is not running: a coroutine's
// while it waits, and its parent's while it runs.
type worker struct {
	stack   stack
	held    []value.Value
	globals table
	lines   eval.Lines
	running *worker
	goStack int // the meter's StackBytes
	depth   int // the heap's Depth

	slack int // the bytes of the coroutine's Go stack that it has used, and is not using

	resume func() (struct{}, bool)
	yield  func(struct{}) bool
	stop   func()
}

const workerSegment = 128

// swap exchanges the machine's state with w's.
func (m *machine) swap(w *worker) {
	m.stack, w.stack = w.stack, m.stack
	m.Held, w.held = w.held, m.Held
	m.globals, w.globals = w.globals, m.globals
	m.Prints.Lines, w.lines = w.lines, m.Prints.Lines
	m.worker, w.running = w.running, m.worker
	m.StackBytes, w.goStack = w.goStack, m.StackBytes
	m.Depth, w.depth = w.depth, m.Depth
}

func (w *worker) trace(walk *value.Walker) {
	w.stack.trace(walk)
	walk.Add((workerSegment+len(w.held))*value.Size + w.slack)
	walk.VisitAll(w.held)
	walk.Visit(w.globals.vector)
}

// A batch is one call of Parallel.
type batch struct {
	m          *machine
	task       func(i int) (value.Value, error)
	results    []value.Value
	started    int
	globals    table
	printed    []taskLines
	isCaptured bool
	waiting    []*worker
	err        error
}

type taskLines struct {
	task  int
	lines eval.Lines
}

// errStopped ends a worker whose batch has failed.
var errStopped = errors.New("another task failed")

// Parallel implements eval.Engine.
func (m *machine) Parallel(n int, task func(i int) (value.Value, error)) (value.Value, error) {
	vector, results := m.MakeVector(n)
	m.Hold(vector)
	m.Hold(m.globals.vector)
	if m.ParallelTimeout > 0 && m.worker == nil {
		defer m.Narrow(m.ParallelTimeout)()
	}
	b := &batch{m: m, task: task, results: results, globals: m.globals, isCaptured: m.Prints.Lines.IsCaptured}
	defer b.close(m.Prints.Lines)
	for b.err == nil && (b.started < len(results) || len(b.waiting) > 0) {
		switch {
		case b.started < len(results) && m.Host != nil && m.workers < m.Workers:
			b.spawn()
		case len(b.waiting) == 0:
			b.runNext() // there is no tool to wait for, or no worker to spare
		case m.worker != nil && !m.worker.yield(struct{}{}):
			b.err = errStopped
		default:
			w := b.waiting[0]
			b.waiting = b.waiting[1:]
			b.turn(w)
		}
	}
	return vector, cmp.Or(b.err, m.Err())
}

// runNext runs one task, with definitions and prints of its own.
func (b *batch) runNext() {
	m, i := b.m, b.started
	b.started++
	m.globals, m.Prints.Lines = b.globals, eval.Lines{IsCaptured: b.isCaptured}
	m.globals.shared = true
	v, err := b.task(i)
	b.results[i], b.err = v, cmp.Or(b.err, err)
	if !m.Prints.Lines.Empty() {
		b.printed = append(b.printed, taskLines{i, m.Prints.Lines})
	}
}

// spawn starts a worker, which takes tasks until none is left.
func (b *batch) spawn() {
	m := b.m
	if b.err = m.Alloc(workerSegment * value.Size); b.err != nil {
		return
	}
	w := &worker{stack: stack{depth: m.depth, reentries: m.reentries, paidReentries: m.reentries, inherited: m.reentries}}
	w.running = w
	w.stack.use(&segment{slots: make([]value.Value, workerSegment)})
	w.resume, w.stop = iter.Pull(func(yield func(struct{}) bool) {
		for w.yield = yield; b.err == nil && b.started < len(b.results); {
			b.runNext()
		}
	})
	m.workers++
	m.parked = append(m.parked, w)
	b.turn(w)
}

// turn runs w until it waits or ends.
func (b *batch) turn(w *worker) {
	b.m.swap(w)
	_, waits := w.resume()
	b.m.swap(w)
	if waits {
		// One deep stack is a fixed cost of an evaluation, but one for each worker is not.
		billed := w.slack
		w.slack = max(w.goStack-(w.stack.reentries-w.stack.inherited)*reentryBytes, 0)
		b.m.Charge(max(w.slack-billed, 0))
		b.waiting = append(b.waiting, w)
	} else {
		b.m.retire(w)
	}
}

func (m *machine) retire(w *worker) {
	m.workers--
	m.parked = slices.DeleteFunc(m.parked, func(other *worker) bool { return other == w })
}

// close ends the workers that still wait, and puts the tasks' prints after the earlier ones, in order.
func (b *batch) close(earlier eval.Lines) {
	m := b.m
	b.err = cmp.Or(b.err, errStopped)
	for _, w := range b.waiting {
		m.swap(w)
		w.stop()
		m.swap(w)
		m.retire(w)
	}
	slices.SortFunc(b.printed, func(x, y taskLines) int { return x.task - y.task })
	for _, p := range b.printed {
		earlier.Join(p.lines)
	}
	m.globals, m.Prints.Lines = b.globals, earlier
}
