package vm

import (
	"context"
	"slices"
	"strings"

	"github.com/ptc/ptc/compiler"
	"github.com/ptc/ptc/internal/bytecode"
	"github.com/ptc/ptc/internal/fault"
	"github.com/ptc/ptc/internal/meter"
	"github.com/ptc/ptc/internal/rt"
	"github.com/ptc/ptc/internal/value"
	"github.com/ptc/ptc/lang"
)

// A Session evaluates programs that share definitions and *1, *2 and *3. Each
// turn is a transaction: one that fails, or ends in an error, changes nothing.
// What the session keeps counts toward the heap quota of every turn.
// Turns from several goroutines run one after another.
type Session struct {
	options []Option
	busy    chan struct{} // a lock that a context can give up on

	names     []string // by slot; the history comes first
	slots     map[string]int
	nameBytes int
	table     table
	balance   meter.Balance
	epoch     uint32
}

const (
	history  = 3
	nameSize = 64 // a name's entries in names and slots
)

// NewSession returns a session with no definitions. Its options apply to every turn.
func NewSession(options ...Option) *Session {
	return &Session{
		options: slices.Clone(options),
		busy:    make(chan struct{}, 1),
		names:   []string{"*1", "*2", "*3"},
		slots:   map[string]int{"*1": 0, "*2": 1, "*3": 2},
		table:   table{slots: make([]value.Value, history), shared: true},
	}
}

// Eval compiles and runs one turn, both under its limits. The error is a *lang.Error.
func (s *Session) Eval(ctx context.Context, source string, data lang.Value, options ...Option) (Result, error) {
	select {
	case s.busy <- struct{}{}:
		defer func() { <-s.busy }()
	case <-ctx.Done():
		var r Result
		m := newMachine(ctx, data, nil, nil)
		return r, m.finish(&r, m.Err())
	}
	return s.evalOn(newMachine(ctx, data, s.options, options), source)
}

func (s *Session) evalOn(m *machine, source string) (r Result, _ error) {
	m.session, m.globals, m.Epoch = s, s.table, s.epoch
	m.Resume(s.balance)
	t := turn{Session: s, m: m, oldNames: len(s.names)}
	err := t.run(source, &r)
	if s.epoch = m.Epoch; !t.committed {
		t.rollBack()
	}
	return r, m.finish(&r, err)
}

// Names returns the sorted names that the session has defined.
func (s *Session) Names() []string {
	s.busy <- struct{}{}
	defer func() { <-s.busy }()
	var names []string
	for i := history; i < len(s.names); i++ {
		if !s.table.slots[i].IsUnbound() {
			names = append(names, s.names[i])
		}
	}
	slices.Sort(names)
	return names
}

func (s *Session) trace(w *value.Walker) {
	w.Add(s.nameBytes)
	w.Visit(s.table.vector)
}

// A turn records what must be undone if it does not commit.
type turn struct {
	*Session
	m         *machine
	oldNames  int
	replaced  []replacement
	committed bool
}

// A replacement is a function that has been compiled again, and its code before.
type replacement struct {
	proto *bytecode.Proto
	body  bytecode.Body
}

func (t *turn) run(source string, r *Result) (err error) {
	defer fault.Recover(&err)
	m := t.m
	if len(source) <= m.SourceBytes {
		source = strings.Clone(source) // so that it keeps no larger text of the caller's alive
	}
	parts, err := t.compile(m.Name, source)
	if r.Status = OK; err != nil || m.CheckOnly {
		return err
	}
	m.result = parts.Main
	for _, slot := range parts.Globals {
		m.Charge(nameSize + len(slot.Name))
		t.nameBytes += nameSize + len(slot.Name)
		name := strings.Clone(slot.Name)
		t.slots[name], t.names = len(t.names), append(t.names, name)
	}
	m.globals.extend(&m.Heap, parts.Globals)
	if err := t.uninline(parts.Globals); err != nil {
		return err
	}
	if err := m.evaluate(parts.Main, r); err != nil || r.Status == Failed {
		return err
	}
	return t.commit(r.Status)
}

func (t *turn) compile(name, source string) (*bytecode.Parts, error) {
	program, err := compiler.Compile(t.m.Context(), source, compiler.Option(rt.With(func(c *rt.Config) {
		*c = t.m.Config
		c.Name, c.Turn = name, &rt.Turn{Heap: &t.m.Heap, Names: t.names, Slots: t.slots}
	})))
	if err != nil {
		return nil, err
	}
	return (*bytecode.Unit)(program).Parts(), nil
}

// uninline prepares for definitions that shadow builtins. Earlier functions must
// see them too, but have the builtins compiled in. Those still alive are found
// by a heap walk, and compiled again from their sources.
func (t *turn) uninline(added []bytecode.Slot) error {
	added = slices.DeleteFunc(added, func(slot bytecode.Slot) bool { return slot.Initial.IsUnbound() })
	if len(added) == 0 {
		return nil
	}
	var origins []*bytecode.Origin
	alive := map[*bytecode.Origin][]*bytecode.Proto{}
	t.m.Measure(func(w *value.Walker) {
		w.OnObject = func(o value.Object) {
			if p, ok := o.(*bytecode.Proto); ok {
				if alive[p.Origin] = append(alive[p.Origin], p); len(alive[p.Origin]) == 1 {
					origins = append(origins, p.Origin)
				}
			}
		}
		w.Visit(t.table.vector)
	})
	for _, origin := range origins {
		text := origin.Source.Text
		if !slices.ContainsFunc(added, func(slot bytecode.Slot) bool { return t.m.Scan(len(text)) == nil && strings.Contains(text, slot.Name) }) {
			continue
		}
		parts, err := t.compile(origin.Source.Name, text)
		if err != nil {
			return err
		}
		for _, p := range alive[origin] {
			if len(parts.Globals) > 0 || p.Index >= len(parts.Protos) || parts.Protos[p.Index] == nil || parts.Protos[p.Index].Captures != p.Captures {
				return fault.New(fault.InvalidForm, "an earlier function relies on the builtin %s", added[0].Name).WithHint("choose another name")
			}
			t.replaced = append(t.replaced, replacement{p, p.Body})
			p.Body = parts.Protos[p.Index].Body
		}
	}
	return t.m.Err()
}

func (t *turn) commit(status Status) error {
	m := t.m
	if status == OK {
		for i := history - 1; i > 0; i-- {
			m.globals.set(&m.Heap, i, m.globals.slots[i-1])
		}
		m.globals.set(&m.Heap, 0, m.result)
	}
	// Only what is kept has to fit now.
	before := t.table
	t.table, m.result = m.globals, value.Nil
	err := m.Settle()
	if err == nil && m.Commit != nil {
		err = m.Commit(t.kept(before))
	}
	if err != nil {
		t.table = before
		return err
	}
	t.table.shared, t.balance, t.committed = true, m.Balance(), true
	return nil
}

func (t *turn) kept(before table) (kept rt.Kept) {
	recent, defined := t.table.slots[:history], t.table.slots[history:]
	for _, v := range recent {
		if !v.IsNil() {
			kept.History++
		}
	}
	for i, v := range defined {
		if !v.IsUnbound() {
			kept.Definitions++
			kept.Defined = kept.Defined || history+i >= len(before.slots) || !value.Identical(v.Shared(), before.slots[history+i].Shared())
		}
	}
	kept.HistoryBytes = kept.History*value.Size + t.m.Measure(func(w *value.Walker) { w.VisitAll(recent) })
	kept.DefinitionBytes = int64(t.nameBytes) + t.m.Measure(func(w *value.Walker) { w.VisitAll(defined) })
	return kept
}

func (t *turn) rollBack() {
	for _, r := range t.replaced {
		r.proto.Body = r.body
	}
	if len(t.names) == t.oldNames {
		return
	}
	// The tables are made again, since Go's would keep the room that the turn added.
	t.names, t.slots, t.nameBytes = slices.Clone(t.names[:t.oldNames]), make(map[string]int, t.oldNames), 0
	for i, name := range t.names {
		if t.slots[name] = i; i >= history {
			t.nameBytes += nameSize + len(name)
		}
	}
}
