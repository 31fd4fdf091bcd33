package machine

import (
	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
)

// admits reports whether p can be entered as it is, with that many bytes of arguments at base.
func (s *stack) admits(p *bytecode.Proto, base frame, bytes int32) bool {
	return p.Params == bytes && s.fits(base, p.Frame) && s.depth < meter.MaxCallDepth
}

// open completes the frame of a closure, whose parameters are in place.
func (f frame) open(closure value.Value, params int32, link value.Value) {
	*f.at(params), *f.at(params + value.Size) = closure, link
}

// call is the slow path of a call instruction. It stays in the loop if it can.
func (m *machine) call(pc *instr, fr frame, f value.Value) (*instr, frame, error) {
	base := fr.plus(pc.A)
	var v value.Value
	var err error
	switch {
	case f.Is(value.KindClosure):
		var entry *instr
		var params int32
		if entry, params, err = m.prepare(f, base, pc.B); err != nil {
			break
		}
		if m.stretch(base, bytecode.ProtoOf(f).Frame) {
			m.depth++
			base.open(f, params, linkTo(pc))
			return entry, base, nil
		}
		v, err = m.enterBeyond(f, entry, base.row(params))
	case pc.B == value.Size && (f.Is(value.KindMap) || f.Is(value.KindSet)): // as in (filter seen xs); half the time of callOther
		v, _ = m.Get(f, *base.at(0))
		err = m.Step(1)
	case f.IsUnbound():
		err = notYetDefined(pc.K.Text())
	default:
		v, err = m.callOther(f, base, pc.B, false)
	}
	if err != nil {
		return pc, fr, err
	}
	*base.at(0) = v
	return next(pc), fr, nil
}

// prepare pays for a call of a closure with the arguments at base, picks its
// arity and gathers any rest. It returns the entry and the bytes of the parameters.
func (m *machine) prepare(f value.Value, base frame, bytes int32) (entry *instr, params int32, err error) {
	p, args := bytecode.ProtoOf(f), base.row(bytes)
	if m.depth >= meter.MaxCallDepth {
		return nil, 0, m.Trip(fault.New(fault.DepthExceeded, "calls are nested more than %d deep", meter.MaxCallDepth).
			WithHint("look for a recursion that never ends, or use loop and recur"))
	}
	if err := m.Step(1 + len(p.Arities)/16); err != nil {
		return nil, 0, err
	}
	var variadic *bytecode.Arity
	for i := range p.Arities {
		if a := &p.Arities[i]; a.Rest {
			variadic = a
		} else if a.Params == len(args) {
			return &p.Code[a.Entry], bytes, nil
		}
	}
	if variadic == nil || len(args) < variadic.Params {
		return nil, 0, arityMismatch(p, len(args))
	}
	rest, at := value.Nil, int32(variadic.Params)*value.Size
	if len(args) > variadic.Params {
		rest = m.NewVector(args[variadic.Params:]...).AsList()
	}
	*base.at(at), m.top = rest, base.plus(at+value.Size)
	return &p.Code[variadic.Entry], at + value.Size, m.Err()
}

// enter runs a closure for Go code. Its parameters are at base, and its frame fits.
func (m *machine) enter(f value.Value, entry *instr, base frame, params int32, vouched bool) (value.Value, error) {
	base.open(f, params, linkFromGo(vouched))
	v, err := m.run(entry, base)
	m.top = base
	return v, err
}

// enterBeyond is enter for a frame that needs a new segment.
func (m *machine) enterBeyond(f value.Value, entry *instr, params []value.Value) (value.Value, error) {
	if err := m.pushSegment(bytecode.ProtoOf(f).Frame); err != nil {
		return value.Nil, err
	}
	defer m.popSegment()
	bytes := int32(len(params)) * value.Size
	copy(m.top.row(bytes), params)
	return m.enter(f, entry, m.top, bytes, false)
}

// callMain runs a program's top level.
func (m *machine) callMain(main value.Value) (value.Value, error) {
	p := bytecode.ProtoOf(main)
	if err := m.Step(1); err != nil {
		return value.Nil, err
	}
	if !m.stretch(m.top, p.Frame) {
		return m.enterBeyond(main, p.Entry, nil)
	}
	return m.enter(main, p.Entry, m.top, 0, false)
}

// callOther calls anything but a closure, with the arguments at base and a
// free register after them. If vouched, the first one's claim can be believed, and so can the result's.
func (m *machine) callOther(f value.Value, base frame, bytes int32, vouched bool) (v value.Value, err error) {
	args := base.row(bytes)
	switch kind := f.Kind(); {
	case kind == value.KindBuiltin:
		b := eval.BuiltinOf(f)
		if !b.Accepts(len(args)) {
			return value.Nil, b.ArityError(len(args))
		}
		if vouched && b.Edit != nil {
			return m.invoke(b, b.Edit, args)
		}
		v, err = m.invoke(b, b.Fn, args)
	case kind == value.KindNative:
		args, m.top = base.row(bytes+value.Size), base.plus(bytes+value.Size)
		for i := len(args) - 1; i > 0; i-- {
			args[i] = args[i-1]
		}
		args[0] = f
		b := eval.BuiltinOf(f)
		v, err = m.invoke(b, b.Fn, args)
	case !eval.Callable(f) && f.Role() != value.Transient:
		return value.Nil, notCallable(f)
	case len(args) == 0 && f.IsCollection():
		return value.Nil, fault.New(fault.NotCallable, "a %s cannot be called with no key", f.TypeName()).
			WithHint("parentheses always call their first item: leave them out")
	case len(args) != 1 && len(args) != 2:
		return value.Nil, fault.New(fault.ArityError, "a %s cannot be called with %s", f.TypeName(), eval.Plural(len(args), "argument")).
			WithHint("write (:key map) or (map key), with an optional default")
	default:
		v, err = m.lookUp(f, args)
	}
	if vouched {
		v = v.Shared()
	}
	return v, err
}

// lookUp is a call of a keyword or a collection.
func (m *machine) lookUp(f value.Value, args eval.Args) (value.Value, error) {
	coll, key := f, args[0]
	if f.Is(value.KindKeyword) {
		coll, key = key, coll
	} else if f.Is(value.KindVector) && !key.IsInt() {
		return value.Nil, eval.NotAnIndex(f, key, "a vector is called with an index")
	}
	v, ok := m.Get(coll, key)
	if !ok && len(args) == 2 {
		v = args[1]
	} else if !ok && f.Is(value.KindVector) {
		return value.Nil, fault.New(fault.RuntimeError, "the index is out of range").WithClass(fault.IndexOutOfBounds).
			WithDetail("%d in a vector of %d", key.Int(), f.Len()).WithHint("(get v i) gives nil there")
	}
	return v, m.Step(1)
}

// invoke calls fn, which belongs to b, and releases what it held.
func (m *machine) invoke(b *eval.Builtin, fn eval.Func, args eval.Args) (value.Value, error) {
	if err := m.Step(1 + len(args)>>3); err != nil {
		return value.Nil, err
	}
	held := len(m.Held)
	v, err := fn(&m.Thread, args)
	if len(m.Held) > held {
		m.Release(held)
	}
	if err != nil || m.Err() != nil {
		return m.retry(b, args, err)
	}
	return v, nil
}
