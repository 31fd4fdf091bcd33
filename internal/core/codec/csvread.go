package codec

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// A Separator parts the cells of CSV. The zero value is a comma that nobody asked for.
type Separator struct{ char rune }

// NewSeparator takes one character, other than a quote or a line break.
func NewSeparator(s string) (Separator, bool) {
	c, size := utf8.DecodeRuneInString(s)
	return Separator{c}, size == len(s) && !strings.ContainsRune("\"\r\n\x00\ufffd", c)
}

func (s Separator) rune() rune { return cmp.Or(s.char, ',') }

// ParseCSV returns the rows of text, as a CSVReader gives them.
func ParseCSV(h *value.Heap, text string, separator Separator) (value.Value, error) {
	defer h.Release(len(h.Held))
	if err := h.Reserve(csvBufferSize, 1); err != nil {
		return value.Nil, err
	}
	in := &paidText{
		h:         h,
		rest:      strings.TrimPrefix(text, byteOrderMark),
		separator: []byte(string(separator.rune())),
		scratch:   h.NewReservation(),
	}
	r, err := NewCSVReader(h, in, separator)
	if err != nil {
		return value.Nil, err
	}
	rows := newList(h)
	for {
		in.row = 0
		row, err := r.Next()
		switch {
		case errors.Is(err, io.EOF):
			return rows.done(h), h.Err()
		case err != nil:
			return value.Nil, err
		}
		rows.add(h, row)
	}
}

// csvBufferSize is about the bytes of a reader or writer of package csv.
const csvBufferSize = 4608

// A paidText pays for what package csv will do with each piece, before it hands that over.
type paidText struct {
	h         *value.Heap
	rest      string
	separator []byte
	scratch   value.Reservation // package csv's buffers, which grow to fit the longest row
	row, paid int               // the scratch that this row needs, and that is held
}

func (t *paidText) Read(p []byte) (int, error) {
	const perByte, perCell = 4, 48
	if t.rest == "" {
		return 0, io.EOF
	}
	n := copy(p, t.rest)
	t.rest = t.rest[n:]
	cells := bytes.Count(p[:n], t.separator)
	t.row += perByte*n + perCell*cells
	if t.h.Step(cells+n/4) != nil || t.scratch.Add(max(t.row-t.paid, 0)) != nil {
		return 0, t.h.Err()
	}
	t.paid = max(t.paid, t.row)
	return n, nil
}

// A CSVReader gives each row as a map from the header's names to strings, and nil where the row is short.
// It passes over empty rows. Bad text is a *fault.Error.
type CSVReader struct {
	h     *value.Heap
	csv   *csv.Reader
	names []value.Value
	shape value.Value // of every row; nil if there are too many names
}

// NewCSVReader reads the header, and leaves it held.
func NewCSVReader(h *value.Heap, in io.Reader, separator Separator) (*CSVReader, error) {
	r := &CSVReader{h: h, csv: csv.NewReader(in)}
	r.csv.Comma = separator.rune()
	r.csv.FieldsPerRecord = -1
	r.csv.ReuseRecord = true
	cells, err := r.cells()
	if errors.Is(err, io.EOF) {
		return r, nil
	}
	if err != nil {
		return nil, err
	}
	cells = cells[:filled(cells)]
	switch {
	case slices.ContainsFunc(cells, func(name string) bool { return strings.Contains(name, "\r") }):
		return nil, r.fail("lines end in a carriage return alone").WithHint("end them with LF or CR LF")
	case strings.Contains(cells[0], "\x00"):
		return nil, r.fail("the text looks like UTF-16; save it as UTF-8")
	case separator == Separator{} && len(cells) == 1 && strings.ContainsAny(cells[0], ";\t|"):
		other := cells[0][strings.IndexAny(cells[0], ";\t|"):][:1]
		return nil, r.fail("the header has no comma, but seems to have another separator").
			WithHint("give {:separator %q}, or to ptc eval --separator %[1]q; for just one column, give a comma", other)
	}
	// Whoever writes "a, b" means no space in the cells below it either.
	r.csv.TrimLeadingSpace = len(cells) > 1 && !unicode.IsSpace(r.csv.Comma) &&
		!slices.ContainsFunc(cells[1:], func(name string) bool { return !strings.HasPrefix(name, " ") })
	return r, r.setHeader(cells)
}

func (r *CSVReader) setHeader(cells []string) error {
	h := r.h
	held, names := h.MakeVector(len(cells))
	h.Hold(held)
	seen := h.NewMapBuilder(value.EmptySet)
	for i := 0; i < len(names) && h.Step(1) == nil; i++ {
		names[i] = h.NewString(strings.TrimSpace(cells[i])) // else :b would not find the b of "a, b"
		if !seen.Add(names[i]) && h.Err() == nil {
			return r.fail("the header has a name twice").
				WithDetail("line %d, column %d is %s again", r.Line(), i+1, names[i].Brief()).
				WithHint("give each column a name of its own")
		}
	}
	if _, err := seen.Done(); err != nil {
		return err
	}
	r.names = names
	r.shape, _ = h.NewShape(value.EmptyWrittenMap, names)
	h.Hold(r.shape)
	return h.Err()
}

// Line returns the line on which the latest row starts.
func (r *CSVReader) Line() int {
	line, _ := r.csv.FieldPos(0)
	return line
}

// Next returns the next row, or io.EOF.
func (r *CSVReader) Next() (value.Value, error) {
	h := r.h
	if r.names == nil {
		return value.Nil, io.EOF
	}
	cells, err := r.cells()
	if err != nil {
		return value.Nil, err
	}
	if n := filled(cells); n > len(r.names) {
		return value.Nil, r.fail("a row has more cells than the header").
			WithDetail("line %d has %d, and the header %d", r.Line(), n, len(r.names)).
			WithHint("put a cell that holds the separator in double quotes, and leave no title above the header")
	}
	if err := h.Step(len(r.names)); err != nil {
		return value.Nil, err
	}
	if r.shape.IsNil() {
		return r.wideRow(cells)
	}
	row, vals := h.MakeRecord(r.shape)
	defer h.Release(h.Hold(row))
	for i := range min(len(vals), len(cells)) {
		vals[i] = h.NewString(cells[i])
	}
	return row, h.Err()
}

func (r *CSVReader) wideRow(cells []string) (value.Value, error) {
	row := r.h.NewMapBuilder(value.EmptyWrittenMap)
	for i := 0; i < len(r.names) && r.h.Err() == nil; i++ {
		cell := value.Nil
		if i < len(cells) {
			cell = r.h.NewString(cells[i])
		}
		row.Put(r.names[i], cell)
	}
	return row.Done()
}

// cells returns those of the next row that is not empty.
func (r *CSVReader) cells() ([]string, error) {
	for {
		start := r.csv.InputOffset()
		cells, err := r.csv.Read()
		r.h.Charge(int(r.csv.InputOffset() - start)) // the row's text, which is soon garbage
		if r.h.Step(1) != nil {
			return nil, r.h.Err()
		}
		if err != nil {
			return nil, badQuote(err)
		}
		if slices.ContainsFunc(cells, func(cell string) bool { return !utf8.ValidString(cell) }) {
			return nil, r.fail(notUTF8)
		}
		cells[0] = strings.TrimPrefix(cells[0], byteOrderMark) // files that were joined have one each
		if filled(cells) > 0 {
			return cells, nil
		}
	}
}

// filled counts cells up to the last that is not blank, since a spreadsheet pads its rows.
func filled(cells []string) int {
	n := len(cells)
	for n > 0 && strings.TrimSpace(cells[n-1]) == "" {
		n--
	}
	return n
}

func (r *CSVReader) fail(message string) *fault.Error {
	return fault.New(fault.RuntimeError, "%s", message).WithDetail("line %d", r.Line())
}

// badQuote rewords an error of package csv, and returns any other as it is.
func badQuote(err error) error {
	bad, ok := errors.AsType[*csv.ParseError](err)
	if !ok {
		return err
	}
	e := fault.New(fault.RuntimeError, "a quoted cell is not closed, or has text after its closing quote")
	if errors.Is(err, csv.ErrBareQuote) {
		e.Message = "a cell has a double quote, but does not start with one"
	}
	suspects := "the separator"
	if bad.StartLine == 1 { // which is the whole text, if its lines end in CR alone
		suspects += ", and that lines end in LF or CR LF"
	}
	return e.WithDetail("line %d", bad.StartLine).
		WithHint(`check %s; or put the whole cell in double quotes, and write each one inside it as ""`, suspects)
}
