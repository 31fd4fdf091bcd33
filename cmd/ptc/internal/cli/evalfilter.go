package cli

import (
	"context"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/ptc/ptc/cmd/ptc/internal/evalproto"
	"github.com/ptc/ptc/cmd/ptc/internal/filter"
	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/fault"
)

// filterJob returns what the flags say of a filter, which lacks only its program.
func (c *call) filterJob() (filter.Job, error) {
	j := filter.Job{In: filter.Format(c.flag("in")), Out: filter.Format(c.flag("out")), Each: c.has("each")}
	hasRows := j.In == filter.JSONL || j.In == filter.CSV || j.In == filter.Lines
	switch {
	case c.has("in") && !hasRows && j.In != filter.JSON:
		return j, c.command.misuse("--in must be json, jsonl, csv or lines; give a file as < FILE")
	case !slices.Contains([]filter.Format{filter.None, filter.JSON, filter.JSONL, filter.CSV, filter.Raw}, j.Out):
		return j, c.command.misuse("--out must be json, jsonl, csv or raw")
	case j.Each && !hasRows:
		return j, c.command.misuse("--each needs --in jsonl, csv or lines")
	case c.isFilter() && (c.has("json") || c.has("jsonl") || c.has("disassemble")):
		return j, c.command.misuse("--in and --out cannot be given with --json, --jsonl or --disassemble")
	case c.has("in") && (c.flag("file") == "-" || c.flag("data") == "-"):
		return j, c.command.misuse("--in reads standard input, so --file and --data cannot")
	case !c.has("separator"):
		return j, nil
	case j.In != filter.CSV && j.Out != filter.CSV:
		return j, c.command.misuse("--separator needs --in csv or --out csv")
	}
	var ok bool
	j.Separator, ok = codec.NewSeparator(strings.ReplaceAll(c.flag("separator"), `\t`, "\t"))
	if !ok {
		return j, c.command.misuse(`--separator must be \t or one character, other than a double quote or a line break`)
	}
	return j, nil
}

func (c *call) isFilter() bool { return c.has("in") || c.has("out") }

func (c *call) runFilter(ctx context.Context, j filter.Job, p evalproto.Program) error {
	j.Name, j.Source, j.Data, j.Limits = p.Name, p.Source, p.Data, p.Limits
	file, ok := c.stdout.(*os.File)
	j.Terminal = ok && term.IsTerminal(int(file.Fd()))
	if err := j.Run(ctx, c.stdin, c.stdout, c.stderr); err != nil {
		c.note("error: %s\n", fault.Printable(err.Error()))
		return exitStatus(1)
	}
	return nil
}
