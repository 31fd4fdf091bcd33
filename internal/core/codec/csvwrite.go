package codec

import (
	"encoding/csv"
	"errors"
	"strings"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// A CSVWriter writes one table, in one part or several. Its rows are all maps, or all vectors.
// The header of maps has every key of the first part, in the order that they come.
type CSVWriter struct {
	Separator Separator
	Raw       bool // no quote goes before text that a spreadsheet would run

	h       *value.Heap
	csv     *csv.Writer
	out     textSink
	rows    int            // written so far
	columns map[string]int // by name; nil if rows are vectors
	cells   []string
	setBy   []int // the row that last had each column
}

type textSink struct{ value.TextBuilder }

func (s *textSink) Write(p []byte) (int, error) {
	s.AddBytes(p)
	return len(p), s.Heap.Err()
}

// Generate returns the text of the next rows, which the caller holds. Its error is a *fault.Error.
func (w *CSVWriter) Generate(h *value.Heap, rows []value.Value) (value.Value, error) {
	defer h.Release(len(h.Held))
	w.h = h
	w.out = textSink{value.TextBuilder{Heap: h}}
	if w.csv == nil {
		h.Charge(csvBufferSize)
		w.csv = csv.NewWriter(&w.out)
		w.csv.Comma = w.Separator.rune()
	}
	if w.rows == 0 && len(rows) > 0 && rows[0].Is(value.KindMap) {
		if err := w.header(rows); err != nil {
			return value.Nil, err
		}
	}
	for _, row := range rows {
		w.rows++
		if err := w.row(row); err != nil {
			return value.Nil, err
		}
	}
	w.csv.Flush()
	return w.out.Done()
}

func (w *CSVWriter) header(rows []value.Value) error {
	const columnSize = 128
	h := w.h
	memory := h.NewReservation()
	w.columns = map[string]int{}
	for i, row := range rows {
		if !row.Is(value.KindMap) {
			break
		}
		if err := h.Step(1); err != nil {
			return err
		}
		top := len(h.Held)
		keys, _ := h.Entries(row)
		for _, key := range keys {
			name, err := w.text(key)
			if err != nil {
				return inRow(err, i+1, key)
			}
			if _, ok := w.columns[name]; ok {
				continue
			}
			if err := memory.Add(columnSize + 2*len(name)); err != nil {
				return err
			}
			name = strings.Clone(name)
			w.columns[name] = len(w.cells)
			w.cells = append(w.cells, w.guard(name))
		}
		h.Release(top)
	}
	w.setBy = make([]int, len(w.cells))
	return w.write(w.cells)
}

func (w *CSVWriter) row(row value.Value) error {
	top := len(w.h.Held)
	var err error
	switch {
	case row.Is(value.KindMap) && w.columns != nil:
		err = w.fillByName(row)
	case row.Is(value.KindVector) && w.columns == nil:
		err = w.fillInOrder(row)
	default:
		err = fault.New(fault.TypeError, "the rows must be all maps or all vectors, got %s", row.TypeName()).
			WithDetail("row %d is %s", w.rows, row.Brief()).
			WithHint("for one column, write each row as [x] or {:name x}")
	}
	if err != nil {
		return err
	}
	// The text may take a place in Held as it grows, so the cells give theirs up first.
	w.h.Release(top)
	return w.write(w.cells)
}

func (w *CSVWriter) fillByName(row value.Value) error {
	clear(w.cells)
	keys, vals := w.h.Entries(row)
	for i, key := range keys {
		name, err := w.text(key)
		if err != nil {
			return inRow(err, w.rows, key)
		}
		column, ok := w.columns[name]
		switch {
		case !ok:
			e := fault.New(fault.RuntimeError, "a row has a key that the header lacks")
			return inRow(e.WithHint("give the first row every key, with nil for no value"), w.rows, key)
		case w.setBy[column] == w.rows:
			return inRow(fault.New(fault.TypeError, "two keys of a row have the same name"), w.rows, key)
		}
		w.setBy[column] = w.rows
		if w.cells[column], err = w.cell(vals[i]); err != nil {
			return inRow(err, w.rows, key)
		}
	}
	return w.h.Err()
}

func (w *CSVWriter) fillInOrder(row value.Value) error {
	if err := w.h.Reserve(row.Len(), value.Size); err != nil {
		return err
	}
	w.cells = make([]string, row.Len())
	for i := range w.cells {
		cell, err := w.cell(row.At(i))
		if err != nil {
			return inRow(err, w.rows, value.Int(int64(i+1)))
		}
		w.cells[i] = cell
	}
	return nil
}

func (w *CSVWriter) write(cells []string) error {
	if err := w.h.Step(1 + len(cells)); err != nil {
		return err
	}
	if len(cells) == 1 && cells[0] == "" { // an empty line would be no row at all
		w.csv.Flush()
		w.out.Add("\"\"\n")
		return w.h.Err()
	}
	return w.csv.Write(cells)
}

func (w *CSVWriter) cell(v value.Value) (string, error) {
	text, err := w.text(v)
	if err != nil || v.IsNumber() {
		return text, err
	}
	return w.guard(text), w.h.Err()
}

// text returns v as a cell shows it, and leaves it held. A collection is JSON.
func (w *CSVWriter) text(v value.Value) (string, error) {
	h := w.h
	_, isDate := v.Object().(value.Ordered)
	var err error
	switch {
	case v.IsName():
		return v.Text(), h.Step(1 + v.Len()/8)
	case v.IsNil(), v.IsNumber(), v.Is(value.KindSymbol), v.Is(value.KindBool), isDate:
		b := value.TextBuilder{Heap: h}
		_ = Str(h, &b, v) // Done reports it
		v, err = b.Done()
	default:
		v, err = GenerateJSON(h, v)
	}
	if err != nil {
		return "", err
	}
	h.Hold(v)
	return v.Text(), h.Step(1 + v.Len()/8)
}

func (w *CSVWriter) guard(text string) string {
	if w.Raw || !isFormula(text) || w.h.Reserve(1+len(text), 1) != nil {
		return text
	}
	return "'" + text
}

// isFormula reports whether a spreadsheet may run text. A plain negative number is none, so it survives being read and written.
func isFormula(text string) bool {
	if digits, ok := strings.CutPrefix(text, "-"); ok {
		digits = strings.TrimLeft(digits, "0123456789")
		return len(text) == 1+len(digits) || strings.TrimLeft(strings.TrimPrefix(digits, "."), "0123456789") != ""
	}
	text = strings.TrimLeft(text, " \n")
	return text != "" && strings.IndexByte("=+-@\t\r", text[0]) >= 0
}

// inRow gives the place to an error that is not a limit's.
func inRow(err error, row int, column value.Value) error {
	if bad, ok := errors.AsType[*FormError](err); ok {
		err = fault.New(fault.TypeError, "a value of type %s cannot be in a cell", bad.Type).WithHint("make it a string with (str x), or leave it out")
	}
	e := fault.From(err)
	if e.Reason.Catchable() {
		return e.WithDetail("row %d, column %s", row, column.Brief())
	}
	return e
}
