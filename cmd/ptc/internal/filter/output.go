package filter

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// An output makes the text of each result. That is written after the run, so a slow reader uses none of its time.
type output struct {
	format Format
	each   bool
	csv    codec.CSVWriter
	begun  bool   // the array that JSON makes of each result
	text   []byte // of the latest result
}

func newOutput(j Job) *output {
	return &output{format: j.Out, each: j.Each, csv: codec.CSVWriter{Separator: j.Separator}}
}

func (o *output) deliver(t *eval.Thread, v value.Value, status eval.Status) error {
	o.text = o.text[:0]
	if v.IsStream() {
		items, err := t.Realize(v, value.MaxLen+1)
		if err != nil {
			return err
		}
		v = items
		defer t.Release(t.Hold(v))
	}
	switch {
	case status == eval.Failed:
		return o.printed(t, v)
	case v.IsNil() && (o.each || o.format == CSV || o.format == Raw):
		return nil
	case o.format == CSV:
		return o.table(t, v)
	case o.format == JSON && o.each:
		return o.element(t, v)
	case o.format == None, o.format == JSON, o.each, !isSequence(v):
		return o.line(t, v)
	}
	n := 0
	for item := range t.All(v) {
		n++
		if err := o.line(t, item); err != nil {
			return inItem(err, n)
		}
	}
	return t.Err()
}

func isSequence(v value.Value) bool {
	return v.IsSeqable() && !v.IsNil() && !v.Is(value.KindMap) && !v.Is(value.KindString)
}

func (o *output) line(t *eval.Thread, v value.Value) (err error) {
	_, isDate := v.Object().(value.Ordered)
	switch {
	case o.format == None:
		err = o.printed(t, v)
	case o.format == Raw && v.IsName():
		err = o.raw(t, v.Text())
	case o.format == Raw && isDate:
		_, text, _ := v.Object().Print()
		err = o.raw(t, text)
	default:
		err = o.json(t, v)
	}
	o.text = append(o.text, '\n')
	return err
}

func (o *output) printed(t *eval.Thread, v value.Value) error {
	text, err := codec.Printed(&t.Heap, v, t.ResultBytes)
	o.text = append(o.text, text...)
	return err
}

// raw adds text less a final line break, so that a line ends just once.
func (o *output) raw(t *eval.Thread, text string) error {
	if int64(len(o.text)+len(text)) > t.ResultBytes {
		return t.Trip(value.TooLarge(t.ResultBytes))
	}
	o.text = append(o.text, strings.TrimSuffix(text, "\n")...)
	return t.Scan(len(text))
}

func (o *output) json(t *eval.Thread, v value.Value) (err error) {
	o.text, err = codec.AppendJSON(&t.Heap, o.text, v, codec.Reply, t.ResultBytes-int64(len(o.text)))
	if errors.Is(err, codec.ErrTooLarge) {
		return t.Trip(value.TooLarge(t.ResultBytes))
	}
	bad, ok := errors.AsType[*codec.FormError](err)
	if !ok {
		return err
	}
	e := fault.New(fault.TypeError, "%v", bad)
	if len(bad.Path) > 0 {
		e.Detail = "at " + bad.Pointer()
	}
	if bad.Key {
		e.Hint = "keys must be strings, keywords or integers, each with its own text"
	}
	return e
}

// inItem says which item of a sequence an error is in.
func inItem(err error, n int) error {
	e := fault.From(err)
	return e.WithDetail("%s", strings.TrimSpace(fmt.Sprintf("in item %d %s", n, e.Detail)))
}

// element adds v to the array of all results.
func (o *output) element(t *eval.Thread, v value.Value) error {
	if o.begun {
		o.text = append(o.text, ',')
	} else {
		o.text = append(o.text, '[')
	}
	o.begun = true
	return o.json(t, v)
}

// ending returns what follows the last of each result.
func (o *output) ending() string {
	switch {
	case o.format != JSON:
		return ""
	case o.begun:
		return "]\n"
	}
	return "[]\n"
}

func (o *output) table(t *eval.Thread, v value.Value) error {
	rows := []value.Value{v}
	if isSequence(v) {
		items, err := t.Items(v)
		if err != nil {
			return err
		}
		// Of each result, a vector is one row, unless it holds maps or nothing.
		if !o.each || len(items) == 0 || items[0].Is(value.KindMap) {
			rows = items
		}
	}
	text, err := o.csv.Generate(&t.Heap, rows)
	if err != nil {
		return err
	}
	o.text = append(o.text, text.Text()...)
	return nil
}
