package machine

import (
	"context"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/compile"
	"github.com/ptc/ptc/internal/core/compile/check"
	"github.com/ptc/ptc/internal/core/compile/expand"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
)

// A Session evaluates programs that share definitions and *1, *2 and *3. Each
// turn is a transaction: one that fails, or ends in an error, changes nothing.
// What the session keeps counts toward the heap quota of every turn.
// Turns from several goroutines run one after another.
type Session struct {
	busy chan struct{} // a lock that a context can give up on

	names      []string // by slot
	slots      map[string]int
	nameBytes  int
	table      table
	history    history
	values     int64       // that have entered the history
	pins       []*eval.Pin // oldest first
	standIns   value.StandIns
	loans      loanAudit
	balance    meter.Balance
	epoch      uint32
	hasEffects bool // see expand.Session

	scope       *eval.Scope // of the last turn
	hasNewScope bool        // some turn has had another than the one before it
}

// nameSize is the bytes of a name's entries in names and slots.
const nameSize = 64

// NewSession returns a session with no definitions.
func NewSession() *Session {
	return &Session{busy: make(chan struct{}, 1), slots: map[string]int{}}
}

// lock waits for the turn that is under way. It reports false if ctx ends first.
func (s *Session) lock(ctx context.Context) bool {
	select {
	case s.busy <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func (s *Session) unlock() { <-s.busy }

// Eval compiles and runs one turn, both under its limits. The error is a *fault.Error.
func (s *Session) Eval(ctx context.Context, source string, data value.Value, settings *eval.Settings) (Result, error) {
	return s.takeTurn(ctx, source, data, settings, (*turn).run)
}

// Check compiles a turn against the session's definitions, and runs nothing.
func (s *Session) Check(ctx context.Context, source string, settings *eval.Settings) (Result, error) {
	return s.takeTurn(ctx, source, value.Nil, settings, nil)
}

// Findings returns what the checker finds in a turn. It knows the session's definitions only by name.
func (s *Session) Findings(ctx context.Context, source string, settings *eval.Settings, world check.World) []*fault.Error {
	if !s.lock(ctx) {
		h := value.NewHeap(ctx, meter.Limits{})
		return []*fault.Error{fault.From(h.Poll())}
	}
	defer s.unlock()
	return compile.CheckTurn(ctx, source, &expand.Session{Names: s.names, Slots: s.slots}, settings, world)
}

// An action is what a turn does with its code. Nil does nothing.
type action func(t *turn, code *bytecode.Parts, r *Result) error

func (s *Session) takeTurn(ctx context.Context, source string, data value.Value, settings *eval.Settings, act action) (Result, error) {
	if !s.lock(ctx) {
		var r Result
		m := newMachine(ctx, data, settings)
		return r, m.finish(&r, m.Err())
	}
	defer s.unlock()
	return s.turnOn(newMachine(ctx, data, settings), source, act)
}

func (s *Session) turnOn(m *machine, source string, act action) (r Result, _ error) {
	t := &turn{Session: s, m: m, history: s.history, oldNames: len(s.names)}
	m.turn, m.globals, m.Epoch, m.StandIns = t, s.table, s.epoch, s.standIns
	m.Resume(s.balance)
	s.hasNewScope = s.hasNewScope || s.scope != nil && s.scope != m.Scope
	s.scope = m.Scope
	err := t.take(source, act, &r)
	m.StandIns.ForgetTables()
	s.epoch, s.standIns = m.Epoch, m.StandIns
	if !t.committed {
		t.rollBack()
	}
	s.updatePin(m.Pin, err)
	return r, m.finish(&r, err)
}

// latest returns what has taken the place of an export, for the functions of a session whose library has changed.
func (m *machine) latest(d *eval.Definition) *eval.Definition {
	if m.turn == nil || !m.turn.hasNewScope || d.Private {
		return d
	}
	if ns := m.Scope.Namespace(d.Namespace); ns != nil {
		if now := ns.Definitions[d.Name]; now != nil && !now.Private {
			return now
		}
	}
	return d
}

// Names returns the sorted names that the session has defined.
func (s *Session) Names() []string {
	s.busy <- struct{}{}
	defer s.unlock()
	var names []string
	for i := range s.names {
		if !s.table.slots[i].IsUnbound() {
			names = append(names, s.names[i])
		}
	}
	slices.Sort(names)
	return names
}

// A turn records what must be undone if it does not commit.
type turn struct {
	*Session
	m         *machine
	history   history // which the session's becomes
	oldNames  int
	replaced  []replacement
	committed bool
}

// A replacement is a function that has been compiled again, and its code before.
type replacement struct {
	proto *bytecode.Proto
	body  bytecode.Body
}

func (t *turn) trace(w *value.Walker) {
	w.Add(t.nameBytes)
	w.Visit(t.table.vector)
	w.VisitAll(t.history[:])
	for _, pin := range t.pins {
		w.VisitAll(pin.Values[:])
	}
}

func (t *turn) take(source string, act action, r *Result) (err error) {
	defer fault.Recover(&err)
	m := t.m
	if len(source) <= m.SourceBytes {
		source = strings.Clone(source) // so that it keeps no larger text of the caller's alive
	}
	parts, err := t.compile(source, *m.Settings)
	r.Status = eval.OK
	if err != nil || act == nil {
		return err
	}
	return act(t, parts, r)
}

func (t *turn) run(parts *bytecode.Parts, r *Result) error {
	m := t.m
	if parts.ReadsHistory && m.OnHistory != nil {
		if err := m.OnHistory(t.values); err != nil {
			return err
		}
	}
	m.result, r.Compiled = parts.Main, true
	t.hasEffects = t.hasEffects || parts.HasEffects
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
	if err := m.evaluate(parts.Main, r); err != nil || r.Status == eval.Failed {
		return err
	}
	return t.commit(r.Status)
}

func (t *turn) compile(source string, settings eval.Settings) (*bytecode.Parts, error) {
	unit, err := compile.Turn(&t.m.Heap, source, &expand.Session{Names: t.names, Slots: t.slots, HasEffects: t.hasEffects}, &settings)
	if err != nil {
		return nil, err
	}
	return unit.Parts(), nil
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
	var suspended []*suspension
	t.m.Measure(func(w *value.Walker) {
		w.OnObject = func(o value.Object) {
			if s, ok := o.(*suspension); ok {
				suspended = append(suspended, s)
			}
			if p, ok := o.(*bytecode.Proto); ok && p.Origin.Source.Billed { // a pinned copy may be of a component's
				alive[p.Origin] = append(alive[p.Origin], p)
				if len(alive[p.Origin]) == 1 {
					origins = append(origins, p.Origin)
				}
			}
		}
		t.trace(w)
		w.VisitAll(t.m.StandIns.Cells())
	})
	for _, s := range suspended {
		t.m.pin(s)
	}
	for _, origin := range origins {
		text := origin.Source.Text
		if !slices.ContainsFunc(added, func(slot bytecode.Slot) bool { return t.m.Scan(len(text)) == nil && strings.Contains(text, slot.Name) }) {
			continue
		}
		settings := *t.m.Settings
		settings.Name, settings.Plain = origin.Source.Name, true // so that every function has code of its own
		parts, err := t.compile(text, settings)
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

func (t *turn) commit(status eval.Status) error {
	m := t.m
	if status == eval.OK {
		t.history.push(m.result)
	}
	// Only what is kept has to fit now.
	before := t.table
	t.table, m.result = m.globals, value.Nil
	m.StandIns.ForgetTables()
	if err := t.checkKept(before); err != nil {
		t.table = before
		return err
	}
	if status == eval.OK {
		t.values++
	}
	t.Session.history = t.history
	t.table.shared, t.balance, t.committed = true, m.Balance(), true
	return nil
}

func (t *turn) checkKept(before table) error {
	m := t.m
	if err := m.Settle(); err != nil {
		return err
	}
	if err := t.loans.check(&m.Heap, m.data, t.table.slots, t.history[:], m.StandIns.Cells()); err != nil {
		return err
	}
	if m.Commit == nil {
		return nil
	}
	isDefined := t.defines(before)
	if m.Commit(t.kept(isDefined)) == nil {
		return m.Err()
	}
	m.TrimWindows() // spare room must not be why it is refused
	return m.Commit(t.kept(isDefined))
}

// defines reports whether the turn gave some name a new value.
func (t *turn) defines(before table) bool {
	for i, v := range t.table.slots {
		if !v.IsUnbound() && (i >= len(before.slots) || !value.Identical(v.Shared(), before.slots[i].Shared())) {
			return true
		}
	}
	return false
}

func (t *turn) kept(isDefined bool) eval.Kept {
	m, kept := t.m, eval.Kept{Defined: isDefined}
	for _, v := range t.table.slots {
		if !v.IsUnbound() {
			kept.Definitions++
		}
	}
	kept.DefinitionBytes = int64(t.nameBytes) + m.Measure(func(w *value.Walker) {
		w.VisitAll(t.table.slots)
		w.VisitAll(m.StandIns.Cells())
	})
	kept.History, kept.HistoryBytes = t.history.size(&m.Heap)
	for m.HistoryBytes > 0 && kept.HistoryBytes > m.HistoryBytes && t.history.forgetOldest(1) {
		kept.History, kept.HistoryBytes = t.history.size(&m.Heap)
	}
	return kept
}

func (t *turn) rollBack() {
	t.m.UndoChanges()
	for _, r := range t.replaced {
		r.proto.Body = r.body
	}
	if len(t.names) == t.oldNames {
		return
	}
	// The tables are made again, since Go's would keep the room that the turn added.
	t.names, t.slots, t.nameBytes = slices.Clone(t.names[:t.oldNames]), make(map[string]int, t.oldNames), 0
	for i, name := range t.names {
		t.slots[name] = i
		t.nameBytes += nameSize + len(name)
	}
}
