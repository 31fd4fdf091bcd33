package machine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/compile"
	"github.com/ptc/ptc/internal/core/compile/expand"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/image"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/op"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/value"
)

// Restore returns the session that Save made an image of. It runs none of its code. The error is a *fault.Error.
func Restore(ctx context.Context, saved []byte, settings *eval.Settings) (*Session, error) {
	s, quota := NewSession(), quotaOf(*settings)
	m := newMachine(ctx, value.Nil, withHeap(*settings, workQuotas*quota))
	m.turn = &turn{Session: s, m: m}
	r := restorer{
		turn: m.turn, directories: newDirectories(&m.Heap, m.Scope),
		sources: map[value.Identity]*fault.Source{}, turns: map[*bytecode.Origin]*bytecode.Parts{},
		constants: map[*bytecode.Proto]value.Value{}, bodies: map[*bytecode.Proto]bytecode.Body{}, prints: map[*instr]int64{},
		literals: map[*bytecode.Proto][]value.Value{},
	}
	err := cmp.Or(r.restore(saved), m.Err())
	if errors.Is(err, image.ErrDamaged) {
		err = cannotRestore("it is damaged")
	}
	s.table, s.history, s.standIns, s.epoch = m.globals, r.history, m.StandIns, m.Epoch
	if err = m.finish(new(Result), err); err == nil {
		err = s.settle(newMachine(ctx, value.Nil, withHeap(*settings, quota)))
	}
	if err == nil {
		return s, nil
	}
	if e := fault.From(err); e.Reason == fault.MemoryExceeded {
		return nil, fault.New(e.Reason, "the session cannot be restored: it keeps more than the heap quota of %d bytes", quota)
	}
	return nil, err
}

// settle measures a restored session, as a turn does before it commits.
func (s *Session) settle(m *machine) error {
	t := &turn{Session: s, m: m, history: s.history}
	s.table.shared = true
	m.turn, m.globals, m.Epoch, m.StandIns = t, s.table, s.epoch, s.standIns
	m.Resume(meter.Balance{InUse: int64(m.Quota()) + 1})
	err := m.Settle()
	s.history, s.balance, s.epoch = t.history, m.Balance(), m.Epoch
	return m.finish(new(Result), err)
}

func cannotRestore(format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidData, "the session cannot be restored: "+format, args...)
}

func otherRelease(format string, args ...any) error {
	return cannotRestore(format, args...).WithHint("restore it with the release of ptc that saved it")
}

// A restorer reads one image.
type restorer struct {
	*turn
	directories
	sources   map[value.Identity]*fault.Source
	turns     map[*bytecode.Origin]*bytecode.Parts
	constants map[*bytecode.Proto]value.Value   // the closures that code holds ready made, until they are taken
	bodies    map[*bytecode.Proto]bytecode.Body // as they were compiled, of those that have got another
	prints    map[*instr]int64
	literals  map[*bytecode.Proto][]value.Value
	loops     []restoredLoop
}

// A restoredLoop is a suspension whose registers are yet to be read.
type restoredLoop struct {
	*suspension
	code  *bytecode.Proto
	views value.Value
}

func (r *restorer) restore(saved []byte) (err error) {
	defer fault.Recover(&err)
	m := r.m
	if !bytes.HasPrefix(saved, []byte(imageMagic)) {
		return cannotRestore("these bytes are not a saved session")
	}
	if err := m.Scan(len(saved)); err != nil {
		return err
	}
	body, ok := image.Unseal(saved)
	switch {
	case !ok || len(body) <= len(imageMagic):
		return image.ErrDamaged
	case body[len(imageMagic)] != imageVersion:
		return otherRelease("its format is version %d, and this release reads version %d", body[len(imageMagic)], imageVersion)
	}
	in := image.NewReader(&m.Heap, body[len(imageMagic)+1:])
	in.Build = r.build
	if err := r.readHead(in); err != nil {
		return err
	}
	if err := r.readAll(in, m.globals.slots); err != nil {
		return err
	}
	if err := r.readStandIns(in); err != nil {
		return err
	}
	if err := r.readAll(in, r.history[:]); err != nil {
		return err
	}
	if !in.IsDone() {
		return image.ErrDamaged
	}
	return r.finishLoops()
}

func (r *restorer) readAll(in *image.Reader, places []value.Value) (err error) {
	for i := 0; i < len(places) && err == nil; i++ {
		places[i], err = in.Read()
	}
	return err
}

// partsOf returns the items of a vector that was just read, if they match a pattern; or else nil.
func partsOf(v value.Value, pattern string) []value.Value {
	if !v.IsFlat() || !image.Match(v.Flat(), pattern) {
		return nil
	}
	return v.Flat()
}

func textsOf(v value.Value) (texts []string, ok bool) {
	for _, x := range v.Flat() {
		if !x.Is(value.KindString) {
			return nil, false
		}
		texts = append(texts, x.Text())
	}
	return texts, true
}

func (r *restorer) readHead(in *image.Reader) error {
	m := r.m
	v, err := in.Read()
	head := partsOf(v, "svv.ii")
	if head != nil {
		r.values = head[5].Int()
	} else {
		head = partsOf(v, "svv.i") // as the first images have it
	}
	if head == nil {
		return cmp.Or(err, image.ErrDamaged)
	}
	funcs, _ := textsOf(head[1])
	names, ok := textsOf(head[2])
	switch {
	case !ok:
		return image.ErrDamaged
	case head[0].Text() != hashOf(m.Scope):
		return cannotRestore("it was saved with other components")
	case !slices.Equal(funcs, slices.Sorted(maps.Keys(m.Funcs))):
		return cannotRestore("it was saved with other funcs: [%s]", value.Clip(strings.Join(funcs, " "), 200))
	}
	r.names, r.hasEffects, r.loans.largestData = names, head[3].Truthy(), head[4].Int()
	for slot, name := range names {
		r.slots[name] = slot
		r.nameBytes += nameSize + len(name)
	}
	m.globals.resize(&m.Heap, len(names))
	return m.Alloc(r.nameBytes)
}

func (r *restorer) readStandIns(in *image.Reader) error {
	count, err := in.Read()
	if !count.IsInt() {
		return cmp.Or(err, image.ErrDamaged)
	}
	for range count.Int() {
		v, err := in.Read()
		p := partsOf(v, "o..")
		if p == nil || p[0].Role() == value.NoCell || !p[0].IsFrozen() {
			return cmp.Or(err, image.ErrDamaged)
		}
		copy(r.m.StandInFor(p[0]).State(), p[1:])
	}
	return nil
}

// build is the reverse of saver.describe.
func (r *restorer) build(kind string, p []value.Value, later int) (v value.Value, places []value.Value, err error) {
	m := r.m
	is := func(name, pattern string) bool { return kind == name && image.Match(p, pattern) }
	switch {
	case is("closure", "o."):
		return r.closure(p[0], p[1].Truthy(), later)
	case is("native", ".") && p[0].Is(value.KindBuiltin):
		if v, err = m.NewNative(p[0], make([]value.Value, later)); err == nil {
			places = v.Captures()
		}
	case is("cell", "s"):
		return r.cell(p[0].Text())
	case is("loop", "oiiv"):
		return r.loop(p, later)
	case is("skip", "oi") && p[0].IsStream():
		v = p[0].Skipping(int(p[1].Int()))
	case is("unbound", ""):
		v = value.Unbound()
	case is("turn", "vi...."):
		v, err = r.compileAgain(p)
	case is("code", "oisiv"):
		v, err = r.code(p)
	case is("literal", "ois."):
		v, err = r.literal(p)
	case is("exception", "...s."):
		v, err = r.exception(p)
	case is("func", "s"), is("builtin", "s"), is("component", "s"), is("twin", "ss"):
		v, err = r.reference(kind, p)
	default:
		v, err = stdlib.BuildObject(&m.Thread, kind, p)
	}
	return v, places, err
}

func (r *restorer) reference(kind string, p []value.Value) (v value.Value, _ error) {
	name, ok := p[0].Text(), false
	switch kind {
	case "func":
		if b := r.m.Funcs[name]; b != nil {
			v, ok = b.Value(), true
		}
	case "builtin":
		v, ok = stdlib.StablyNamed(name)
	case "component":
		v, ok = r.components().values[name]
	case "twin":
		if p[1].Text() != twinsHash() {
			return v, otherRelease("it holds an unfinished stream, and this release computes streams otherwise")
		}
		v, ok = r.twins().values[name]
	}
	if !ok {
		return v, cmp.Or(r.m.Err(), otherRelease("it refers to the %s %s, which is not here", kind, value.Clip(name, 120)))
	}
	return v, nil
}

func (r *restorer) cell(typeName string) (value.Value, []value.Value, error) {
	roles := [...]string{value.Table: "table", value.Atom: "atom", value.Volatile: "volatile", value.Delay: "delay",
		value.Transient: "transient", value.Stream: "stream", value.Queue: "queue"}
	role := slices.Index(roles[:], typeName)
	if role <= 0 {
		return value.Nil, nil, image.ErrDamaged
	}
	v := r.m.NewCell(value.Role(role), value.Nil)
	return v, v.State(), nil
}

// source returns the one Source for a value that saver.source made, or nil.
func (r *restorer) source(v value.Value) *fault.Source {
	if p := partsOf(v, "ss."); p != nil && r.sources[v.Identity()] == nil {
		r.sources[v.Identity()] = &fault.Source{Name: p[0].Text(), Text: p[1].Text(), Billed: p[2].Truthy()}
	}
	return r.sources[v.Identity()]
}

func (r *restorer) compileAgain(p []value.Value) (value.Value, error) {
	m, source := r.m, r.source(p[0])
	recipe := bytecode.Recipe{Names: int(p[1].Int()), HasEffects: p[2].Truthy(), Plain: p[3].Truthy(), Alone: p[4].Truthy(), Optimized: p[5].Truthy()}
	if source == nil || recipe.Names < 0 || recipe.Names > len(r.names) {
		return value.Nil, image.ErrDamaged
	}
	unit, err := compile.Again(&m.Heap, source, recipe, &expand.Session{Names: r.names, Slots: r.slots}, m.Settings)
	if err != nil {
		e := *fault.From(err)
		e.Message = "the session cannot be restored: one of its turns no longer compiles: " + e.Message
		return value.Nil, cmp.Or(m.Err(), error(&e))
	}
	parts := unit.Parts()
	for i, slot := range parts.Globals {
		if at, ok := r.slots[slot.Name]; !ok || at != recipe.Names+i {
			return value.Nil, otherRelease("one of its turns now defines other names")
		}
	}
	for _, code := range parts.Protos {
		for i := 0; code != nil && i < len(code.Constants); i++ {
			if k := code.Constants[i]; k.Is(value.KindClosure) {
				r.constants[bytecode.ProtoOf(k)] = k
			}
		}
	}
	origin := bytecode.ProtoOf(parts.Main).Origin
	origin.Source, r.turns[origin] = source, parts
	return origin.Value(), nil
}

func (r *restorer) code(p []value.Value) (value.Value, error) {
	origin, _ := p[0].Object().(*bytecode.Origin)
	parts := r.turns[origin]
	if parts == nil {
		return value.Nil, image.ErrDamaged
	}
	find := func(index int, text string, captures int) *bytecode.Proto {
		if index < 0 || index >= len(parts.Protos) {
			return nil
		}
		if code := parts.Protos[index]; code != nil && code.Text == text && code.Captures == captures {
			return code
		}
		return nil
	}
	code := find(int(p[1].Int()), p[2].Text(), int(p[3].Int()))
	if code == nil {
		return value.Nil, otherRelease("this release compiles the function %s otherwise", value.Clip(p[2].Text(), 80))
	}
	for _, v := range p[4].Flat() {
		newer, ok := v.Object().(*bytecode.Proto)
		if !ok {
			return value.Nil, image.ErrDamaged
		}
		if inner := find(newer.Index, newer.Text, newer.Captures); inner != nil {
			r.bodies[inner], inner.Body = r.bodyOf(inner), newer.Body
		}
	}
	return code.Value(), nil
}

func (r *restorer) bodyOf(code *bytecode.Proto) bytecode.Body {
	if body, ok := r.bodies[code]; ok {
		return body
	}
	return code.Body
}

func (r *restorer) closure(v value.Value, isConstant bool, captures int) (value.Value, []value.Value, error) {
	code, ok := v.Object().(*bytecode.Proto)
	if !ok || code.Captures != captures {
		return value.Nil, nil, image.ErrDamaged
	}
	if constant, ok := r.constants[code]; ok && isConstant {
		delete(r.constants, code)
		return constant, nil, nil
	}
	closure, places := r.m.MakeClosure(&code.Box, captures)
	return closure, places, nil
}

func (r *restorer) loop(p []value.Value, registers int) (value.Value, []value.Value, error) {
	m := r.m
	code, ok := p[0].Object().(*bytecode.Proto)
	if !ok {
		return value.Nil, nil, image.ErrDamaged
	}
	body, at := r.bodyOf(code), p[2].Int()
	if fingerprint(&m.Heap, r.prints, &body) != p[1].Int() {
		return value.Nil, nil, cmp.Or(m.Err(), otherRelease("it holds an unfinished stream, whose loop this release compiles otherwise"))
	}
	if at < 0 || at >= int64(len(body.Code)) {
		return value.Nil, nil, image.ErrDamaged
	}
	pc := &body.Code[at]
	if pc.Op() != op.Next && pc.Op() != op.NextEntry || pc.End() == nil || int(pc.Top()/value.Size) != registers {
		return value.Nil, nil, image.ErrDamaged
	}
	s := &suspension{pc: pc, registers: make([]value.Value, registers), self: int(pc.End().B/value.Size) - 1}
	r.loops = append(r.loops, restoredLoop{s, code, p[3]})
	return m.NewObject(s, suspensionSize+registers*value.Size), s.registers, nil
}

func (r *restorer) finishLoops() error {
	for _, s := range r.loops {
		if closure := s.registers[s.self]; !closure.Is(value.KindClosure) || bytecode.ProtoOf(closure) != s.code {
			return image.ErrDamaged
		}
		s.registers[s.self+1] = linkToEnd(s.pc.End())
		for _, at := range s.views.Flat() {
			if !at.IsInt() || uint64(at.Int()) >= uint64(len(s.registers)) || !s.registers[at.Int()].Is(value.KindMap) {
				return image.ErrDamaged
			}
			s.registers[at.Int()] = r.m.Source(s.registers[at.Int()])
		}
		if body, ok := r.bodies[s.code]; ok {
			body, s.code.Body = s.code.Body, body
			r.m.pin(s.suspension)
			s.code.Body = body
		}
	}
	return nil
}

func (r *restorer) exception(p []value.Value) (value.Value, error) {
	message, class := p[0], fault.Class(p[3].Text())
	if !message.IsNil() && !message.Is(value.KindString) {
		return value.Nil, image.ErrDamaged
	}
	if p[4].IsNil() {
		return r.m.NewObject(&value.Exception{Message: message, Data: p[1], Cause: p[2], Class: class}, value.ExceptionSize), nil
	}
	e := r.fault(p[4])
	if e == nil || message.IsNil() {
		return value.Nil, image.ErrDamaged
	}
	if e.WithClass(class).Text() != message.Text() {
		e = e.WithCaughtText(message.Text())
	}
	v := r.m.Caught(e)
	caught := v.Object().(*value.Exception)
	caught.Data, caught.Cause = p[1], p[2]
	return v, nil
}

// fault is the reverse of saver.fault. It returns nil for any other value.
func (r *restorer) fault(v value.Value) *fault.Error {
	p := partsOf(v, "ssssssi..v")
	if p == nil {
		return nil
	}
	e := &fault.Error{
		Reason: fault.Reason(p[0].Text()), Message: p[1].Text(), Detail: p[2].Text(), Hint: p[3].Text(), Clue: p[4].Text(),
		Builtin: p[5].Text(), Omitted: int(p[6].Int()), AmongSeveral: p[7].Truthy(),
	}
	if p[8].Is(value.KindString) {
		e.Cause = errors.New(p[8].Text())
	}
	for i, v := range p[9].Flat() {
		frame := partsOf(v, "s.i")
		if frame == nil {
			return nil
		}
		place := fault.Place{Source: r.source(frame[1]), Offset: int(frame[2].Int())}
		switch {
		case place.Source != nil && uint(place.Offset) > uint(len(place.Source.Text)):
			return nil
		case i == 0:
			e.Place = place
		default:
			e.Through(fault.Frame{Function: frame[0].Text(), Place: place})
		}
	}
	return e
}
