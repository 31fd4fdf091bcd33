package machine

import (
	"strings"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// catchSteps is about what it takes to word an error.
const catchSteps = 32

// unwind leaves frames until one catches err, and returns its handler. If it
// comes to Go code first, it returns the error, with its place and stack so far.
func (m *machine) unwind(pc *instr, fr frame, err error) (*instr, frame, error) {
	if cause := m.Recover(); cause != nil {
		err = cause
	}
	for inLoop := true; inLoop; m.depth-- {
		p, link := m.function(fr)
		m.Tick(1)
		if m.Err() != nil {
			err = m.Err() // a limit outranks whatever it interrupted
		}
		if p.Origin.IsOurs {
			pc, fr, inLoop = fr.caller(link)
			continue
		}
		switch e := err.(type) { //nolint:errorlint // neither is ever wrapped
		case *eval.Exit:
			for frame := range p.Frames(pc) {
				if !e.Failed || len(e.Stack) == fault.MaxStack {
					break
				}
				e.Stack = append(e.Stack, frame)
			}
		case *fault.Error:
			note := p.NoteOf(pc)
			_ = e.At(fault.Place{Source: p.Origin.Source, Offset: int(note.Offset)})
			if e.Reason.Catchable() && canCatch(p, note.Catch, link) {
				return m.catch(&p.Code[note.Catch], fr, e), fr, nil
			}
			for frame := range p.Frames(pc) {
				m.Tick(1)
				e.Through(frame)
			}
		}
		pc, fr, inLoop = fr.caller(link)
	}
	return nil, fr, err
}

// catch gives e to a handler. If that trips the meter, the handler's first call stops it.
func (m *machine) catch(handler *instr, fr frame, e *fault.Error) *instr {
	m.top = fr.plus(handler.Top())
	m.Tick(catchSteps)
	if thrown, ok := e.Cause.(*eval.Thrown); ok { //nolint:errorlint // only throw's own error counts
		*fr.at(handler.A) = thrown.Exception
	} else {
		*fr.at(handler.A) = m.Caught(e)
	}
	return next(handler)
}

// blame adds the builtin's name to an error that it raised itself.
func (m *machine) blame(b *eval.Builtin, err error) error {
	if cause := m.Recover(); cause != nil {
		err = cause
	}
	if m.Err() != nil {
		return m.Err()
	}
	e, ok := err.(*fault.Error) //nolint:errorlint // the rest is return or fail
	if !ok || e.Place.Source != nil || e.Builtin != "" {
		return err
	}
	if e.Cause == eval.ErrNil { //nolint:errorlint // it is never wrapped
		e.Clue = eval.NilClue(m.LastMiss())
		if m.Unread != "" && !m.LastMiss().IsKnown() {
			e.Clue = m.UnreadClue()
		}
	}
	if e.Reason == fault.TypeError && e.Hint == "" && e.Cause == nil && e.AmongSeveral && b.Args != "" {
		e.Hint = "write " + strings.Join(b.Forms(), " or ") // the arguments are often in the wrong order
	}
	e.Builtin = b.Name
	if b.Name != "" && e.Reason.Catchable() {
		e.Message = b.Name + ": " + e.Message
	}
	m.Tick(len(e.Clue) / 4) // it may quote dozens of keys
	m.Charge(4 * len(e.Clue))
	return e
}

func notYetDefined(name string) error {
	return fault.New(fault.UnboundVar, "%s is used before its definition has run", value.Clip(name, 80))
}

func notCallable(f value.Value) error {
	e := eval.Mismatch(f, "only a function, keyword or collection can be called")
	e.Reason = fault.NotCallable
	if f.Is(value.KindString) {
		return e.WithHint(`to read a string key write (get m "key")`)
	}
	return e.WithHint("parentheses always call their first item: write data as [1 2 3], and group forms with do; or does a local hide a function?")
}

func arityMismatch(p *bytecode.Proto, n int) error {
	var counts []string
	for _, a := range p.Arities[:min(len(p.Arities), 8)] {
		counts = append(counts, a.Takes())
	}
	name := value.Clip(p.Name, 80)
	if name == "fn" {
		name = value.Clip(p.Text, 80)
	}
	return fault.New(fault.ArityMismatch, "%s was called with %s, but takes %s", name, eval.Plural(n, "argument"), strings.Join(counts, " or "))
}
