// Package cli is the ptc command: one table of commands, and how they speak.
//
// A command is a row in commands and a file of its own. Flag rules, help,
// shell completion and the manual's flag tables all come from that row.
//
// The row's function gets a call, which holds the parsed flags and the streams.
// It leaves the work to another package, prints the result, and returns any
// failure as an error, from which the message and the exit status follow.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/config/manifest"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/journal"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/outcome/envelope"
)

// commands returns the table, in the order that help lists it.
func commands() []command {
	return []command{
		runCommand(),
		resumeCommand(),
		evalCommand(),
		mcpCommand(),
		replCommand(),
		batchCommand(),
		compareCommand(),
		validateCommand(),
		initCommand(),
		doctorCommand(),
		modelsCommand(),
		materializeCommand(),
		inspectCommand(),
		replayCheckCommand(),
		replayExportCommand(),
		replayUpgradeCommand(),
		replayServeCommand(),
		replayCallCommand(),
		reportCommand(),
		transcriptCommand(),
		viewerCommand(),
		docsCommand(),
		completionCommand(),
		helpCommand(),
		versionCommand(),
	}
}

// A command is a row of the table.
type command struct {
	name     string // one word, or two for a subcommand
	operands string // as help shows them; one in brackets is optional, and a last one with "…" repeats
	summary  string // one line, without a full stop
	about    string // more for the command's own help
	flags    []flag

	// Each group names flags of which at most one may be given.
	exclusive [][]string

	// words returns what completion offers for an operand. If nil, it offers files.
	words func() []string

	// run does the work. It fails with a *diag.Diagnostic for Main to show, or an exitStatus.
	run func(ctx context.Context, c *call) error
}

// A flag is a long option of a command.
type flag struct {
	name     string // without its dashes
	short    string // one letter, or ""
	value    string // as help shows it; "" for a switch, and two words for a flag that takes two values
	help     string // no full stop
	repeats  bool
	required bool

	alone      string // if set, the value of the flag when it is given with none; one must then follow an =
	mayBeEmpty bool   // "" is a value, and not the lack of one
}

// A call is one use of a command, whose arguments have passed its row's rules.
type call struct {
	command  *command
	ref      string // the run reference
	operands []string
	flags    map[string][]string
	stdin    io.Reader
	stdout   io.Writer
	stderr   io.Writer

	values  bool             // show run-time values in an explanation
	failure *diag.Diagnostic // the first that conclude has shown

	journal string // the folder of a run that has one
	pending []journal.Pending

	project    manifest.Project // see configure
	projectErr error
}

// operand returns the one optional operand, or "".
func (c *call) operand() string {
	if len(c.operands) == 0 {
		return ""
	}
	return c.operands[0]
}

// has reports whether the flag was given.
func (c *call) has(name string) bool { return len(c.flags[name]) > 0 }

// flag returns the flag's value, or "" if it was not given.
func (c *call) flag(name string) string {
	if !c.has(name) {
		return ""
	}
	return c.flags[name][0]
}

// print writes to standard output, and fails if that does, as on a full disk.
func (c *call) print(format string, args ...any) error {
	if _, err := fmt.Fprintf(c.stdout, format, args...); err != nil {
		return diag.New(diag.ResultPublicationFailed, "%v", jsondoc.FileError("standard output", err))
	}
	return nil
}

// note writes to standard error.
func (c *call) note(format string, args ...any) {
	_, _ = fmt.Fprintf(c.stderr, format, args...) // there is nowhere left to complain
}

// explain writes a failure to standard error.
func (c *call) explain(d *diag.Diagnostic) {
	const documentFault = 3
	if d.Code == diag.RunSuspended {
		c.explainPause(d)
		return
	}
	hint := ""
	if d.Private && d.Code.Entry().Exit == documentFault {
		hint = `; a private run says no more, but "ptc validate" does`
	}
	if d.Cause != "" {
		hint += "; the cause is " + string(d.Cause)
	}
	explain := d.Explain
	if c.command != nil && slices.ContainsFunc(c.command.flags, func(f flag) bool { return f.name == "debug" }) {
		explain = d.ExplainUnder
	}
	c.note("error: %v (run_ref: %s)%s\n%s", d, c.ref, hint, explain(c.values || d.Code == diag.InternalError))
}

// An exitStatus ends a command that has already said what went wrong.
type exitStatus int

func (s exitStatus) Error() string { return "exit status " + strconv.Itoa(int(s)) }

// Main runs the command line args, which lack the program's name, and returns the exit status.
func Main(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	c := &call{ref: envelope.NewRef(), stdin: stdin, stdout: stdout, stderr: stderr}
	err := c.dispatch(ctx, args)
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	d := diag.From(err)
	c.explain(d)
	return d.Code.Entry().Exit
}

func (c *call) dispatch(ctx context.Context, args []string) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	switch {
	case len(args) == 0:
		args = []string{"help"}
	case args[0] == "--help" || args[0] == "-h":
		args = slices.Concat([]string{"help"}, args[1:])
	case args[0] == "--version":
		args = slices.Concat([]string{"version"}, args[1:])
	}
	cmd, rest, err := lookup(args)
	if err != nil {
		return err
	}
	if err := c.parse(cmd, rest); err != nil {
		return err
	}
	if c.has(helpFlag) {
		return c.print("%s", cmd.help())
	}
	return cmd.run(ctx, c)
}

// lookup returns the command that args start with, and the arguments after its name.
func lookup(args []string) (*command, []string, error) {
	table := commands()
	names := make([]string, len(table))
	for i := range table {
		names[i] = table[i].name
	}
	for n := min(2, len(args)); n > 0; n-- {
		if i := slices.Index(names, strings.Join(args[:n], " ")); i >= 0 {
			return &table[i], args[n:], nil
		}
	}
	if family := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasPrefix(name, args[0]+" ") }); len(family) > 0 {
		return nil, nil, diag.New(diag.InvalidCommand, "%q must be followed by one of its commands", args[0]).WithHint("they are %s", strings.Join(family, ", "))
	}
	d := diag.New(diag.InvalidCommand, "%q is not a command", args[0])
	if near := fault.Nearest(args[0], names); near != "" {
		return nil, nil, d.WithHint("did you mean \"ptc %s\"?", near)
	}
	switch filepath.Ext(args[0]) {
	case ".json":
		return nil, nil, d.WithHint("did you mean \"ptc run %s\"?", args[0])
	case ".clj":
		return nil, nil, d.WithHint("did you mean \"ptc repl %s\"?", args[0])
	}
	return nil, nil, d.WithHint("the commands are %s", strings.Join(names, ", "))
}

// interruptible returns a context that SIGINT and SIGTERM cancel, for a command
// with something to clean up. A second signal ends the process at once.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
