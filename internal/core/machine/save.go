package machine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/image"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/value"
)

// The image of a session is the magic, a version, these values in a stream of package image, and a checksum:
//
//	[the bundle's hash, the host's funcs, the names, hasEffects, the largest data, the values so far]
//	the value of each name
//	the number of stand-ins, and for each [the frozen cell, content, rest]
//	*1, *2 and *3
//
// It holds no bytecode. Code is its source, which is compiled again; and what belongs to the Env goes by name (directory.go).
const (
	imageMagic   = "ptc session\n"
	imageVersion = 1
)

// The bounds of an image, in heap quotas.
const (
	// frozenQuotas is for the host's data, beyond what the loan allows for the largest.
	frozenQuotas = 16
	// workQuotas is the memory that the work may take, for each quota of what it copies.
	workQuotas = 8
	// slackFactor is the most by which a copy exceeds what image.Writer reckons.
	slackFactor = 4
)

// quotaOf returns the heap quota, cut to a size that can be multiplied.
func quotaOf(settings eval.Settings) int64 {
	settings.FillDefaults()
	return min(settings.Limits.HeapBytes, 1<<50)
}

func withHeap(settings eval.Settings, bytes int64) *eval.Settings {
	settings.Limits.HeapBytes = bytes
	return &settings
}

// Save returns the image of s, and changes nothing that a turn can see. The error is a *fault.Error.
func (s *Session) Save(ctx context.Context, settings *eval.Settings) ([]byte, error) {
	if !s.lock(ctx) {
		m := newMachine(ctx, value.Nil, settings)
		m.Interrupt()
		return nil, m.finish(new(Result), m.Err())
	}
	defer s.unlock()
	quota := quotaOf(*settings)
	w := saver{Session: s, limit: quota + quota/2, frozenLimit: frozenQuotas*quota + 2*loanDatas*s.loans.largestData}
	m := newMachine(ctx, value.Nil, withHeap(*settings, workQuotas*(w.limit+w.frozenLimit)))
	w.m, m.Epoch, m.StandIns = m, s.epoch, s.standIns
	err := w.save()
	s.epoch = m.Epoch
	if err = m.finish(new(Result), err); err != nil {
		return nil, err
	}
	// Collections that share their items come back apart. Near the quota only a trial can tell whether they fit.
	if w.live+slackFactor*w.out.Size > quota {
		if _, err := Restore(ctx, w.image, settings); err != nil {
			if fault.From(err).Reason == fault.MemoryExceeded {
				return nil, tooLargeToSave(w.largest)
			}
			return nil, err
		}
	}
	return w.image, nil
}

func tooLargeToSave(name string) error {
	return fault.New(fault.MemoryExceeded, "the session cannot be saved: with %s it would not fit the heap quota once restored", value.Clip(name, 80)).
		WithHint("each version or slice of a large collection is saved in full: keep fewer of them, or define the name again as nil")
}

// A saver writes one image.
type saver struct {
	*Session
	directories
	m                  *machine
	limit, frozenLimit int64

	live      int64                   // the bytes of the session
	constants map[value.Identity]bool // the closures that code holds ready made
	literals  map[value.Identity]literal
	sources   map[*fault.Source]value.Value
	prints    map[*instr]int64 // the fingerprints of code, by Entry

	out         *image.Writer
	image       []byte
	largest     string // the definition that has added the most
	largestSize int64
}

func (w *saver) save() (err error) {
	defer fault.Recover(&err)
	m := w.m
	w.directories = newDirectories(&m.Heap, m.Scope)
	w.constants, w.sources, w.prints = map[value.Identity]bool{}, map[*fault.Source]value.Value{}, map[*instr]int64{}
	var codes []*bytecode.Proto
	w.live = m.Measure(func(walk *value.Walker) {
		walk.OnObject = func(o value.Object) {
			if p, ok := o.(*bytecode.Proto); ok {
				codes = append(codes, p)
			}
		}
		(&turn{Session: w.Session, history: w.history}).trace(walk)
		walk.VisitAll(w.standIns.Cells())
	})
	w.noteConstants(codes)
	// As in a turn, the history gives way if there is no room for it.
	for recent := w.history; ; m.Release(0) {
		if err := w.writeDefinitions(); err != nil {
			return err
		}
		for age := 0; age < len(recent) && err == nil; age++ {
			err = w.out.Write(recent[age])
		}
		if !errors.Is(err, image.ErrTooLarge) {
			w.image = image.Seal(w.out.Bytes(), 0)
			return cmp.Or(err, m.Err())
		}
		err = nil
		if !recent.forgetOldest(0) {
			return tooLargeToSave(w.largest)
		}
	}
}

func (w *saver) noteConstants(codes []*bytecode.Proto) {
	w.literals = map[value.Identity]literal{}
	for _, p := range codes {
		for _, k := range p.Constants {
			if k.Is(value.KindClosure) {
				w.constants[k.Identity()] = true
			}
		}
		for i, v := range literalsOf(&w.m.Heap, p.Constants) {
			w.literals[v.Identity()] = literal{p, i}
		}
	}
}

func hashOf(scope *eval.Scope) string {
	if scope == nil {
		return ""
	}
	return scope.Hash
}

func (w *saver) texts(texts []string) value.Value {
	v, slots := w.m.MakeVector(len(texts))
	for i := range slots {
		slots[i] = w.m.NewString(texts[i])
	}
	return v
}

func (w *saver) writeDefinitions() error {
	m := w.m
	w.out = image.NewWriter(&m.Heap, append([]byte(imageMagic), imageVersion))
	w.out.Describe, w.out.Limit, w.out.FrozenLimit = w.describe, w.limit, w.frozenLimit
	err := w.write("its names", m.NewVector(
		m.NewString(hashOf(m.Scope)), w.texts(slices.Sorted(maps.Keys(m.Funcs))), w.texts(w.names),
		value.Bool(w.hasEffects), value.Int(w.loans.largestData), value.Int(w.values)))
	for i := 0; i < len(w.names) && err == nil; i++ {
		err = w.write(w.names[i], w.table.slots[i])
	}
	replaced := w.standIns.Replaced()
	slices.SortFunc(replaced, func(a, b value.Value) int { return cmp.Compare(w.components().nameOf(a), w.components().nameOf(b)) })
	if err == nil {
		err = w.write("its names", value.Int(int64(len(replaced))))
	}
	for i := 0; i < len(replaced) && err == nil; i++ {
		state := m.StandInFor(replaced[i]).State()
		err = w.write("the state of its components", m.NewVector(replaced[i], state[0], state[1]))
	}
	return err
}

// write writes a value, which an error calls by a name.
func (w *saver) write(name string, v value.Value) error {
	before := w.out.Size + w.out.FrozenSize
	err := w.out.Write(v)
	if size := w.out.Size + w.out.FrozenSize - before; size > w.largestSize {
		w.largest, w.largestSize = name, size
	}
	if errors.Is(err, image.ErrTooLarge) {
		return tooLargeToSave(w.largest)
	} else if err != nil {
		e := *fault.From(err)
		e.Message = "the session cannot be saved: in " + value.Clip(name, 80) + ", " + e.Message
		return &e
	}
	return nil
}

func form(kind string, parts ...value.Value) image.Form { return image.Form{Kind: kind, Parts: parts} }

func number(n int) value.Value { return value.Int(int64(n)) }

// describe is the reverse of restorer.build.
func (w *saver) describe(v value.Value) (f image.Form, _ error) {
	m := w.m
	if v.IsUnbound() {
		return form("unbound"), nil
	}
	if v.Role() != value.NoCell {
		if cell, skipped := v.Unskipped(); skipped > 0 {
			return form("skip", cell, number(skipped)), nil
		}
	}
	if f, ok := w.reference(v); ok {
		return f, nil
	}
	switch at, isLiteral := w.literals[v.Identity()]; {
	case isLiteral:
		f = form("literal", at.code.Value(), number(at.index), m.NewString(literalText(v)), value.Bool(v.Is(value.KindNative)))
	case v.Is(value.KindClosure):
		f = form("closure", v.Code().Value(), value.Bool(w.constants[v.Identity()]))
		f.Later = v.Captures()
	case v.Is(value.KindNative):
		f = form("native", value.Static(eval.BuiltinOf(v)))
		f.Later = v.Captures()
	case v.Role() != value.NoCell:
		f = form("cell", m.NewString(v.TypeName()))
		f.Later = v.State()
	default:
		f = w.describeObject(v)
	}
	if f.Kind == "" || v.IsFrozen() && len(f.Later) > 0 {
		return f, cmp.Or(m.Err(), error(fault.New(fault.TypeError, "a value of type %s belongs to no Env or session that could make it again", v.TypeName())))
	}
	return f, nil
}

// reference returns the form of what an equal Env has too.
func (w *saver) reference(v value.Value) (image.Form, bool) {
	m := w.m
	if v.Is(value.KindBuiltin) {
		if b := eval.BuiltinOf(v); m.Funcs[b.Name] == b {
			return form("func", m.NewString(b.Name)), true
		}
	}
	p, isCode := v.Object().(*bytecode.Proto)
	if !v.Is(value.KindBuiltin) && !v.IsFrozen() && (!isCode || !p.Origin.Value().IsFrozen()) {
		return image.Form{}, false
	}
	if name, ok := stdlib.StableName(v); ok {
		return form("builtin", m.NewString(name)), true
	}
	if !isCode || !p.Origin.IsOurs {
		if name := w.components().nameOf(v); name != "" {
			return form("component", m.NewString(name)), true
		}
	}
	if name := w.twins().nameOf(v); name != "" {
		return form("twin", m.NewString(name), m.NewString(twinsHash())), true
	}
	return image.Form{}, false
}

func (w *saver) describeObject(v value.Value) image.Form {
	m := w.m
	switch o := v.Object().(type) {
	case *bytecode.Origin:
		r := o.Recipe
		if o.Source.Billed {
			return form("turn", w.source(o.Source), number(r.Names), value.Bool(r.HasEffects), value.Bool(r.Plain), value.Bool(r.Alone), value.Bool(r.Optimized))
		}
	case *bytecode.Proto:
		return form("code", o.Origin.Value(), number(o.Index), m.NewString(o.Text), number(o.Captures), m.NewVector(recompiledWithin(o)...))
	case *suspension:
		return w.describeLoop(o)
	case *value.Exception:
		return form("exception", o.Message, o.Data, o.Cause, m.NewString(string(o.Class)), w.fault(o.Fault))
	}
	f, ok := stdlib.DescribeObject(&m.Heap, v)
	if !ok {
		return image.Form{}
	}
	return f
}

// recompiledWithin returns the code of the functions that p makes, if they have been compiled again and p has not, being pinned.
func recompiledWithin(p *bytecode.Proto) (codes []value.Value) {
	for _, k := range p.Constants {
		if k.Is(value.KindClosure) {
			k = k.Code().Value()
		}
		if inner, ok := k.Object().(*bytecode.Proto); ok && inner.Origin != p.Origin {
			codes = append(codes, k)
		}
	}
	return codes
}

// fingerprintSteps is what it takes to add an instruction to a fingerprint.
const fingerprintSteps = 16

func fingerprint(h *value.Heap, known map[*instr]int64, body *bytecode.Body) int64 {
	if _, ok := known[body.Entry]; !ok && h.Step(len(body.Code)*fingerprintSteps) == nil {
		known[body.Entry] = body.Fingerprint()
	}
	return known[body.Entry]
}

func (w *saver) describeLoop(s *suspension) image.Form {
	p, registers := bytecode.ProtoOf(s.registers[s.self]), slices.Clone(s.registers)
	var views []value.Value // the registers with a large map that is laid out for a loop, as no copy of it would be
	for i, v := range registers {
		if v.Is(value.KindNil) && !v.IsUnbound() {
			registers[i] = value.Nil // a link
		} else if v.IsRecord() && v.Len() > value.MaxShape {
			views = append(views, number(i))
		}
	}
	f := form("loop", p.Value(), value.Int(fingerprint(&w.m.Heap, w.prints, &p.Body)), number(p.IndexOf(s.pc)), w.m.NewVector(views...))
	f.Later = registers
	return f
}

// source returns one value for each source, so that it is written once.
func (w *saver) source(s *fault.Source) value.Value {
	if _, ok := w.sources[s]; !ok && s != nil {
		w.sources[s] = w.m.NewVector(w.m.NewString(s.Name), w.m.NewString(s.Text), value.Bool(s.Billed))
	}
	return w.sources[s]
}

// fault returns all that a caught error shows if it is thrown again. Of a Go error that caused it, that is the text.
func (w *saver) fault(e *fault.Error) value.Value {
	if e == nil {
		return value.Nil
	}
	m, cause := w.m, value.Nil
	text := func(s string) value.Value { return m.NewString(strings.ToValidUTF8(s, "\uFFFD")) }
	if e.Cause != nil {
		cause = text(e.Cause.Error())
	}
	var frames []value.Value
	for _, frame := range append([]fault.Frame{{Place: e.Place}}, e.Stack...) {
		frames = append(frames, m.NewVector(text(frame.Function), w.source(frame.Place.Source), number(frame.Place.Offset)))
	}
	return m.NewVector(text(string(e.Reason)), text(e.Message), text(e.Detail), text(e.Hint), text(e.Clue), text(e.Builtin),
		number(e.Omitted), value.Bool(e.AmongSeveral), cause, m.NewVector(frames...))
}
