package stdlib

import (
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

func readString(t *eval.Thread, a eval.Args) (value.Value, error) {
	text, err := a.Str(0)
	if err != nil {
		return value.Nil, err
	}
	v, found, err := readData(&t.Heap, text)
	if err == nil && !found {
		return value.Nil, fault.New(fault.RuntimeError, "the text holds no value")
	}
	return v, err
}

func readEDN(t *eval.Thread, a eval.Args) (value.Value, error) {
	last := len(a) - 1
	opts, err := formatOptions(t, a[:last], 0, "eof")
	if err != nil || a[last].IsNil() {
		return value.Nil, err
	}
	text, err := a.Str(last)
	if err != nil {
		return value.Nil, err
	}
	v, found, err := readData(&t.Heap, text)
	if err == nil && !found {
		return opts["eof"], nil
	}
	return v, err
}

// readData reads the first form of text as a value.
func readData(h *value.Heap, text string) (v value.Value, found bool, err error) {
	// No measurement sees the strings in forms, so the text stands in for them.
	if h.Step(len(text)/8) != nil || h.Reserve(len(text), 1) != nil {
		return value.Nil, false, h.Err()
	}
	r := dataReader{h: h, source: &fault.Source{Text: text}}
	form, found, err := syntax.ReadFirst(h, r.source)
	if found {
		v, err = r.value(&form)
	}
	if err != nil {
		return value.Nil, false, badData(fault.From(err))
	}
	return v, found, h.Err()
}

// badData makes a reader's error one that a program can catch, and keeps the text out of all but its detail.
func badData(e *fault.Error) error {
	line, column := e.Place.LineColumn()
	e.Place = fault.Place{}
	if e.Reason != fault.ParseError {
		return e
	}
	return fault.New(fault.RuntimeError, "the text is not data").WithDetail("line %d, column %d: %s", line, column, e.Message)
}

type dataReader struct {
	h      *value.Heap
	source *fault.Source
}

func (r dataReader) fail(f *syntax.Form, format string, args ...any) error {
	return fault.New(fault.ParseError, format, args...).At(fault.Place{Source: r.source, Offset: int(f.Start)})
}

// value recurses no deeper than the reader of forms has.
func (r dataReader) value(f *syntax.Form) (value.Value, error) {
	if err := r.h.Step(1); err != nil {
		return value.Nil, err
	}
	switch {
	case f.Kind == syntax.Literal:
		return f.Value, nil
	case f.Kind == syntax.Symbol:
		return r.h.NewString(f.Name()).As(value.KindSymbol), nil
	case f.Kind == syntax.Regex, f.Kind == syntax.Lambda:
		return value.Nil, r.fail(f, "%s is code", f.What())
	case f.Head() == syntax.Var:
		return value.Nil, r.fail(f, "a var is code")
	}
	v, items := r.h.MakeVector(len(f.Items))
	defer r.h.Release(r.h.Hold(v))
	for i := range items {
		item, err := r.value(&f.Items[i])
		if err != nil {
			return value.Nil, err
		}
		items[i] = item
	}
	switch {
	case f.Kind == syntax.List:
		return v.AsList(), nil
	case f.Kind == syntax.Vector:
		return v, nil
	case f.Kind == syntax.Set:
		return r.keyed(f, value.EmptySet, items, 1)
	case len(items) == 0:
		return value.EmptyMap, nil
	}
	return r.keyed(f, value.EmptyWrittenMap, items, 2)
}

// keyed returns a map or set whose entries are width items each.
func (r dataReader) keyed(f *syntax.Form, empty value.Value, items []value.Value, width int) (value.Value, error) {
	m := r.h.NewMapBuilder(empty)
	for i := 0; i < len(items) && r.h.Err() == nil; i += width {
		m.Put(items[i], items[i+width-1])
		if m.Len() == i/width && r.h.Err() == nil {
			return value.Nil, r.fail(&f.Items[i], "%s is repeated", items[i].Brief())
		}
	}
	return m.Done()
}
