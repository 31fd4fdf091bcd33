// Package filter runs a program as a stage of a shell's pipeline: its input is
// data/in, and its value is written as JSON, CSV or text.
package filter

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/compile"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/machine"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
)

// A Format is a way to spell values.
type Format string

// The formats. With none, nothing is read, and a value is written as pr-str shows it.
const (
	None  Format = ""
	JSON  Format = "json"
	JSONL Format = "jsonl"
	CSV   Format = "csv"
	Lines Format = "lines" // for input
	Raw   Format = "raw"   // for output
)

// The default limits, and the fixed ones. They suit a person's own files, not a stranger's programs.
const (
	defaultTimeout   = time.Minute
	defaultHeapBytes = 1_000_000_000
	maxTextBytes     = 250_000_000 // of a JSON document, a line or row, and a result
	maxInputBytes    = 2_000_000_000
)

const bufferSize = 64 << 10

// A Job is a program, and how it meets the pipeline.
type Job struct {
	Name, Source string
	Data         value.Value  // a frozen map, or nil
	Limits       meter.Limits // of each run; a zero field is its default
	In, Out      Format
	Each         bool // one run for each line or row; In must have those
	Separator    codec.Separator
	Terminal     bool // the output is one, so control characters are escaped
}

// Run does the job. The text of its error is for a person, and may have several lines.
func (j Job) Run(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) error {
	r := &runner{
		Job:    j,
		ctx:    ctx,
		heap:   value.NewHeap(ctx, meter.Limits{HeapBytes: maxInputBytes}),
		out:    newOutput(j),
		stdout: bufio.NewWriterSize(stdout, bufferSize),
		stderr: stderr,
	}
	err := r.run(stdin)
	if err := r.stdout.Flush(); err != nil {
		return jsondoc.FileError("standard output", err)
	}
	return err
}

// ReadData returns the data that the job's one run would get.
func (j Job) ReadData(ctx context.Context, stdin io.Reader) (value.Value, error) {
	r := &runner{Job: j, heap: value.NewHeap(ctx, meter.Limits{HeapBytes: maxInputBytes})}
	if err := r.declareInput(); err != nil {
		return value.Nil, err
	}
	in, err := newInput(stdin).whole(r.heap, r.In, r.Separator)
	if err != nil {
		return value.Nil, badInput(err)
	}
	return r.dataWith(in)
}

type runner struct {
	Job
	ctx      context.Context
	heap     *value.Heap // for the input
	program  *bytecode.Unit
	settings eval.Settings
	out      *output
	stdout   *bufio.Writer
	stderr   io.Writer
}

func (r *runner) run(stdin io.Reader) error {
	if err := r.compile(); err != nil {
		return explain(err)
	}
	if r.In == None {
		return r.evaluate(r.Data)
	}
	if err := r.declareInput(); err != nil {
		return err
	}
	in := newInput(flushFirst{stdin, r.stdout})
	if r.Each {
		return r.each(in)
	}
	v, err := in.whole(r.heap, r.In, r.Separator)
	if err != nil {
		return badInput(err)
	}
	return r.evaluateOn(v)
}

func (r *runner) compile() (err error) {
	r.settings = eval.Settings{Name: r.Name, Limits: r.Limits, ResultBytes: maxTextBytes, LineChars: eval.WholeLines, Deliver: r.out.deliver}
	r.settings.Limits.Timeout = cmp.Or(r.Limits.Timeout, defaultTimeout)
	r.settings.Limits.HeapBytes = cmp.Or(r.Limits.HeapBytes, defaultHeapBytes)
	r.settings.StrictData = r.Data.IsNil() // then any name but data/in is a slip
	r.program, err = compile.Program(r.ctx, r.Source, &r.settings)
	return err
}

// declareInput adds the key of data/in once, so that the data of all runs has one shape.
func (r *runner) declareInput() error {
	if r.Data.IsNil() {
		r.Data = value.EmptyWrittenMap
	}
	if _, ok := r.heap.Lookup(r.Data, inputKey()); ok {
		return errors.New(`--data has the key "in", which --in needs`)
	}
	r.Data = r.heap.Assoc(r.Data, inputKey(), value.Nil).Shared()
	return r.heap.Freeze(r.Data)
}

func inputKey() value.Value { return value.FrozenString("in") }

func (r *runner) each(in *input) error {
	rows, err := in.rows(r.heap, r.In, r.Separator)
	if err != nil {
		return badInput(err)
	}
	for {
		// The heap forgets the row before, and what it was charged for it.
		r.heap.Stop()
		r.heap.Start(r.ctx, meter.Limits{HeapBytes: maxInputBytes}, nil)
		row, err := rows.Next()
		switch {
		case errors.Is(err, io.EOF):
			_, err = r.stdout.WriteString(r.out.ending())
			return err
		case err != nil:
			return badInput(err)
		}
		if err := r.evaluateOn(row); err != nil {
			return fmt.Errorf("stdin: line %d: %w", rows.Line(), err)
		}
	}
}

func (r *runner) dataWith(in value.Value) (value.Value, error) {
	data := r.heap.Assoc(r.Data, inputKey(), in).Shared()
	if err := r.heap.Freeze(data); err != nil {
		return value.Nil, badInput(err)
	}
	return data, nil
}

func (r *runner) evaluateOn(in value.Value) error {
	data, err := r.dataWith(in)
	if err != nil {
		return err
	}
	return r.evaluate(data)
}

func (r *runner) evaluate(data value.Value) error {
	result, err := machine.Run(r.ctx, r.program, data, &r.settings)
	for _, line := range result.Prints {
		_, _ = fmt.Fprintln(r.stderr, fault.Printable(line)) // there is nowhere left to complain
	}
	switch {
	case err != nil:
		return explain(err)
	case result.Status == eval.Failed:
		return fmt.Errorf("the program failed, with this value: %s", r.out.text)
	case r.Terminal || r.Out == None:
		_, err = r.stdout.WriteString(fault.Printable(string(r.out.text)))
	default:
		_, err = r.stdout.Write(r.out.text)
	}
	return err
}

func explain(err error) error {
	return errors.New(strings.TrimSuffix(fault.From(err).Explain(true), "\n"))
}

// flushFirst writes what is ready before it waits for more input, as "tail -f" needs.
type flushFirst struct {
	in  io.Reader
	out *bufio.Writer
}

func (f flushFirst) Read(p []byte) (int, error) {
	if err := f.out.Flush(); err != nil {
		return 0, err
	}
	return f.in.Read(p)
}
