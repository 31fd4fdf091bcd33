package filter

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// An input is text without its byte order mark, of which one value may take only so much.
type input struct {
	text *bufio.Reader
	left int
}

func newInput(r io.Reader) *input {
	in := &input{text: bufio.NewReader(r), left: maxTextBytes}
	if c, _, _ := in.text.ReadRune(); c != '\ufeff' {
		_ = in.text.UnreadRune() // it fails if nothing was read, as the next read will
	}
	return in
}

func (in *input) Read(p []byte) (int, error) {
	if in.left < 0 {
		return 0, fmt.Errorf("one document, line or row is longer than %d bytes", maxTextBytes)
	}
	n, err := in.text.Read(p)
	in.left -= n
	return n, err
}

// whole returns the JSON document, or a vector of all rows.
func (in *input) whole(h *value.Heap, format Format, separator codec.Separator) (value.Value, error) {
	if format == JSON {
		return in.document(h)
	}
	rows, err := in.rows(h, format, separator)
	if err != nil {
		return value.Nil, err
	}
	all, err := h.NewBuilder(0)
	for err == nil {
		var row value.Value
		if row, err = rows.Next(); err == nil {
			all.Add(row)
		}
	}
	if !errors.Is(err, io.EOF) {
		return value.Nil, err
	}
	return all.Done()
}

func (in *input) document(h *value.Heap) (value.Value, error) {
	var text strings.Builder
	if _, err := io.Copy(&text, in); err != nil {
		return value.Nil, err
	}
	v, err := codec.ParseJSON(h, text.String(), codec.ParseOptions{})
	if bad, ok := errors.AsType[*codec.SyntaxError](err); ok && bad.Pointer == "" && strings.HasPrefix(text.String()[bad.Offset:], "{") {
		return value.Nil, fmt.Errorf("%w\nhint: for one value a line, use --in jsonl", err)
	}
	return v, err
}

// A rowReader gives one value after another, and then io.EOF.
type rowReader interface {
	Next() (value.Value, error)
	Line() int // on which the latest starts
}

func (in *input) rows(h *value.Heap, format Format, separator codec.Separator) (rowReader, error) {
	text := bufio.NewReaderSize(in, bufferSize)
	switch format {
	case CSV:
		rows, err := codec.NewCSVReader(h, text, separator)
		return boundedRows{rows, in}, err
	case JSONL:
		return boundedRows{&jsonLines{lines: lines{h: h, text: text}}, in}, nil
	}
	return boundedRows{&lines{h: h, text: text}, in}, nil
}

// boundedRows gives each row the input's whole allowance.
type boundedRows struct {
	rowReader
	in *input
}

func (b boundedRows) Next() (value.Value, error) {
	b.in.left = maxTextBytes
	return b.rowReader.Next()
}

type lines struct {
	h    *value.Heap
	text *bufio.Reader
	n    int
}

func (l *lines) Line() int { return l.n }

func (l *lines) read() (string, error) {
	line, err := l.text.ReadString('\n')
	if line != "" && errors.Is(err, io.EOF) {
		err = nil
		if l.n == 0 && strings.Contains(strings.TrimRight(line, "\r"), "\r") {
			return "", errors.New("lines end in a carriage return alone\nhint: end them with LF or CR LF")
		}
	}
	l.n++
	line = strings.TrimPrefix(line, jsondoc.BOM) // files that were joined have one each
	return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"), err
}

func (l *lines) Next() (value.Value, error) {
	line, err := l.read()
	if err != nil {
		return value.Nil, err
	}
	if !utf8.ValidString(line) {
		return value.Nil, fmt.Errorf("line %d: the text is not valid UTF-8; save it in that encoding", l.n)
	}
	return l.h.NewString(line), l.h.Err()
}

type jsonLines struct {
	lines
	series codec.JSONSeries
}

func (l *jsonLines) Next() (value.Value, error) {
	line, err := l.read()
	for err == nil && strings.TrimSpace(line) == "" {
		line, err = l.read()
	}
	if err != nil {
		return value.Nil, err
	}
	v, err := l.series.Parse(l.h, line)
	if bad, ok := errors.AsType[*codec.SyntaxError](err); ok {
		bad.Line = l.n
		if bad.Offset == len(line) {
			return value.Nil, fmt.Errorf("%w\nhint: for one value over several lines, use --in json", err)
		}
	}
	if err != nil && l.h.Err() != nil {
		return value.Nil, fault.From(err).WithDetail("line %d", l.n)
	}
	return v, err
}

func badInput(err error) error {
	e, ok := errors.AsType[*fault.Error](err)
	switch {
	case !ok:
		return jsondoc.FileError("stdin", err)
	case e.Reason == fault.MemoryExceeded:
		return fmt.Errorf("stdin: it needs more than %d bytes of memory\nhint: --each reads one line or row at a time", maxInputBytes)
	case e.Hint != "":
		return fmt.Errorf("stdin: %s\nhint: %s", e.Text(), e.Hint)
	}
	return fmt.Errorf("stdin: %s", e.Text())
}
