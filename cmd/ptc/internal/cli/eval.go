package cli

import (
	"bytes"
	"context"
	"strconv"

	"github.com/ptc/ptc/cmd/ptc/internal/evalproto"
	"github.com/ptc/ptc/cmd/ptc/internal/filter"
	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/core/compile"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/outcome/diag"
)

func evalCommand() command {
	return command{
		name:     "eval",
		operands: "[SOURCE]",
		summary:  "Evaluate one program with no tools, and print its value",
		about:    "It exits 1 after an error, a finding or (fail …). With --in or --out, prints go to standard error. With --jsonl the limits are ceilings for each request.",
		flags: []flag{
			{name: "file", short: "f", value: "FILE", help: "Read the program from a file; - is standard input"},
			{name: "data", value: "FILE", help: "A JSON object, whose key k is data/k; - is standard input"},
			{name: "in", value: "FORMAT", help: "Read standard input as data/in: json, jsonl, csv or lines"},
			{name: "out", value: "FORMAT", help: "Write the value as json, jsonl, csv or raw"},
			{name: "each", help: "Run once for each line or row, which is then data/in, and write each value but nil"},
			{name: "separator", value: "CHAR", help: `What parts the cells of CSV, in and out; by default a comma, and \t is a tab`},
			{name: "json", help: "Print the whole reply as JSON"},
			{name: "jsonl", help: "Answer each line of standard input, a request, with a reply"},
			{name: "check", help: "Run nothing, and show the forms that must fail or that read a key which cannot be there"},
			{name: "schema", value: "FILE", help: "For --check, a JSON Schema of the data; by default its shape is taken from --data and --in"},
			{name: "disassemble", help: "Print the program's bytecode, in a form that may change, and run nothing"},
			{name: "timeout-ms", value: "N", help: "The time limit; by default 1000, or 60000 with --in or --out"},
			{name: "heap-bytes", value: "N", help: "The limit on live data; by default 10000000, or 1000000000 with --in or --out"},
			{name: "steps", value: "N", help: "The step limit; by default none"},
		},
		exclusive: [][]string{
			{"file", "jsonl"}, {"data", "jsonl"}, {"disassemble", "json"}, {"disassemble", "jsonl"},
			{"check", "jsonl"}, {"check", "disassemble"}, {"check", "each"},
		},
		run: evaluate,
	}
}

func evaluate(ctx context.Context, c *call) error {
	limits, err := c.evalLimits()
	if err != nil {
		return err
	}
	job, err := c.filterJob()
	switch {
	case err != nil:
		return err
	case (len(c.operands) > 0) == (c.has("file") || c.has("jsonl")):
		return c.command.misuse("give one of SOURCE, --file and --jsonl")
	case c.flag("file") == "-" && c.flag("data") == "-":
		return c.command.misuse("only one of --file and --data can be standard input")
	case c.has("schema") && !c.has("check"):
		return c.command.misuse("--schema needs --check")
	case c.flag("schema") == "-" && (c.flag("file") == "-" || c.flag("data") == "-"):
		return c.command.misuse("only one of --file, --data and --schema can be standard input")
	case c.has("jsonl"):
		if err := evalproto.Serve(ctx, c.stdin, c.stdout, limits); err != nil {
			return diag.New(diag.ResultPublicationFailed, "%v", jsondoc.FileError("the stream", err))
		}
		return nil
	}
	program, err := c.readProgram(ctx)
	if err != nil {
		c.note("error: %s\n", fault.Printable(err.Error()))
		return exitStatus(1)
	}
	program.Limits = limits
	switch {
	case c.has("check"):
		return c.checkProgram(ctx, job, program)
	case c.isFilter():
		return c.runFilter(ctx, job, program)
	case c.has("disassemble"):
		return c.disassemble(ctx, program)
	case !c.has("json"): // prints are then the output itself
		program.LineChars = eval.WholeLines
	}
	reply := evalproto.Eval(ctx, nil, program)
	if err := c.showReply(reply); err != nil || reply.Status == eval.OK || reply.Status == eval.Returned {
		return err
	}
	return exitStatus(1)
}

func (c *call) checkProgram(ctx context.Context, job filter.Job, p evalproto.Program) (err error) {
	if job.Data = p.Data; c.has("in") {
		if p.Data, err = job.ReadData(ctx, c.stdin); err != nil {
			c.note("error: %s\n", fault.Printable(err.Error()))
			return exitStatus(1)
		}
	}
	var name string
	var schema []byte
	if c.has("schema") {
		if name, schema, err = c.readFlag("schema"); err != nil {
			c.note("error: %s\n", fault.Printable(err.Error()))
			return exitStatus(1)
		}
	}
	reply, err := evalproto.Check(ctx, nil, p, schema)
	if err != nil {
		c.note("error: %s\n", fault.Printable(jsondoc.FileError(name, err).Error()))
		return exitStatus(1)
	}
	if c.has("json") {
		err = c.print("%s", reply.Line())
	} else {
		for _, e := range reply.Found {
			c.note("error: %s", e.Explain())
		}
	}
	if err == nil && len(reply.Found) > 0 {
		return exitStatus(1)
	}
	return err
}

func (c *call) disassemble(ctx context.Context, p evalproto.Program) error {
	unit, err := compile.Program(ctx, p.Source, &eval.Settings{Name: p.Name, Limits: p.Limits})
	if err != nil {
		c.note("error: %s", fault.From(err).Explain(true))
		return exitStatus(1)
	}
	return c.print("%s", fault.Printable(unit.Disassemble()))
}

func (c *call) evalLimits() (meter.Limits, error) {
	var n [3]int64
	for i, name := range [...]string{"timeout-ms", "heap-bytes", "steps"} {
		var err error
		if n[i], err = c.count(name); err != nil {
			return meter.Limits{}, err
		}
	}
	return meter.Limits{Timeout: evalproto.Milliseconds(n[0]), HeapBytes: n[1], Steps: n[2]}, nil
}

// count returns a flag that is a positive integer, or 0 if it was not given.
func (c *call) count(name string) (int64, error) {
	n, err := strconv.ParseInt(c.flag(name), 10, 64)
	if c.has(name) && (err != nil || n <= 0) {
		return 0, c.command.misuse("--%s must be a positive integer", name)
	}
	return n, nil
}

func (c *call) readProgram(ctx context.Context) (p evalproto.Program, err error) {
	p.Source = c.operand()
	if c.has("file") {
		name, text, err := c.readFlag("file")
		if err != nil {
			return p, err
		}
		p.Name, p.Source = name, string(text)
	}
	if c.has("data") {
		name, text, err := c.readFlag("data")
		if err != nil {
			return p, err
		}
		if p.Data, err = evalproto.ParseData(ctx, bytes.TrimPrefix(text, []byte("\ufeff"))); err != nil {
			return p, jsondoc.FileError(name, err)
		}
	}
	return p, nil
}

// readFlag reads the file that a flag names, or standard input for "-".
func (c *call) readFlag(flag string) (name string, text []byte, err error) {
	if name = c.flag(flag); name == "-" {
		text, err = jsondoc.ReadAll("stdin", c.stdin, evalproto.MaxBytes)
		return "stdin", text, err
	}
	text, err = jsondoc.ReadFileOrPipe(name, evalproto.MaxBytes)
	return name, text, err
}

func (c *call) showReply(r evalproto.Reply) error {
	if c.has("json") {
		return c.print("%s", r.Line())
	}
	for _, line := range r.Prints {
		if err := c.print("%s\n", fault.Printable(line)); err != nil {
			return err
		}
	}
	if r.Err != nil {
		c.note("error: %s", r.Err.Explain())
		return nil
	}
	if r.Status == eval.Failed {
		c.note("the program failed, with this value:\n")
	}
	return c.print("%s\n", fault.Printable(r.Printed))
}
