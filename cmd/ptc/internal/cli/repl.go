package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/ptc/ptc/cmd/ptc/internal/repl"
	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/run/application"
	"github.com/ptc/ptc/internal/run/kernel"
)

func replCommand() command {
	return command{
		name:     "repl",
		operands: "[SCRIPT]",
		summary:  "Evaluate forms in a session that keeps its definitions",
		about:    "SCRIPT is a file, or - for standard input. With no script and no --eval, the session is interactive.",
		flags: append([]flag{
			{name: "eval", short: "e", value: "FORM", repeats: true, help: "Evaluate a form; the first that fails ends the session"},
			{name: "load", short: "l", value: "FILE", help: "Evaluate a file first"},
			{name: "manifest", short: "m", value: "FILE", help: "Use an application's components, input, providers and limits"},
			{name: "project", value: "FILE", help: "The same, from a project file"},
			{name: "mission", value: "NAME", help: "Evaluate in that mission, and start only its providers"},
			{name: "preview-chars", value: "N", help: "Cut the values that are shown at N characters, from 64 to 65536"},
			hostFlag(), envFileFlag(), authorizeFlag(),
			{name: "trace", short: "t", value: "FILE", help: "Add the session's trace to a file"},
			{name: "private-terminal", help: "Let an interactive session show private data on this terminal"},
			{name: "format", value: "NAME", help: "How values are shown: clojure or, in a profile, jsonl"},
			debugFlag(), debugDirFlag(),
			{name: "profile", value: "ID", help: "Query saved runs: run-analysis-v1, or private-run-analysis-v1"},
			{name: "describe-profile", value: "ID", help: "Print what a profile offers, as JSON"},
		}, profileFlags()...),
		exclusive: [][]string{{"manifest", "project"}, {"manifest", "profile"}, {"mission", "profile"}, {"output", "private-output"}, {"private-terminal", "private-unattended"}},
		run:       runREPL,
	}
}

func runREPL(ctx context.Context, c *call) error {
	if c.has("eval") && c.operand() != "" {
		return diag.New(diag.ConflictingArguments, "--eval and a script cannot be given together").WithHint("use --load to evaluate a file first")
	}
	if strings.HasSuffix(c.operand(), ".json") {
		return c.command.misuse("SCRIPT is a file of Lisp; a manifest goes after -m")
	}
	if _, err := c.previewChars(); err != nil {
		return err
	}
	switch format := cmp.Or(c.flag("format"), "clojure"); {
	case format != "clojure" && (format != "jsonl" || !c.has("profile") && !c.has("describe-profile")):
		return c.command.misuse("--format must be clojure or, with --profile, jsonl")
	case c.has("describe-profile"):
		return c.describeProfile()
	case c.has("profile"):
		for _, name := range [...]string{"host-config", "env-file", "authorize-mcp", "trace", "debug", "debug-dir"} {
			if c.has(name) {
				return c.command.misuse("a profile is fixed, and takes no --%s", name)
			}
		}
		return c.profileREPL(ctx)
	}
	for _, f := range profileFlags() {
		if c.has(f.name) {
			return c.command.misuse("--%s needs --profile", f.name)
		}
	}
	for _, name := range [...]string{"host-config", "env-file", "authorize-mcp", "private-terminal", "mission"} {
		if c.has(name) && !c.has("manifest") && !c.has("project") {
			return c.command.misuse("--%s needs --manifest", name)
		}
	}
	recorder := new(sessionRecorder)
	defer func() { c.endRecording(recorder.record) }() // after a failure has been shown
	err := c.workflowREPL(ctx, recorder)
	if err != nil && recorder.session == nil {
		c.recordUnstarted(&recorder.attempt, replRefusal(err))
	}
	return c.replFailure(err)
}

func (c *call) previewChars() (int, error) { return c.number("preview-chars", 0, 64, 65_536) }

// newREPL returns a REPL on the command's streams.
func (c *call) newREPL(session *kernel.Session, mission string) *repl.REPL {
	preview, _ := c.previewChars() // runREPL has checked it
	return &repl.REPL{Session: session, Mission: mission, Out: c.stdout, Err: c.stderr, PreviewChars: preview}
}

// replRefusal returns why a session did not start. What has no diagnostic is a fault of its arguments.
func replRefusal(err error) *diag.Diagnostic {
	if _, known := errors.AsType[*diag.Diagnostic](err); known || errors.Is(err, context.Canceled) {
		return diag.From(err)
	}
	return diag.New(diag.InvalidArguments, "%v", err)
}

// workflowREPL is a session in a workflow's environment, a mission, or an empty one.
func (c *call) workflowREPL(ctx context.Context, recorder *sessionRecorder) (err error) {
	forms, err := c.replForms()
	if err != nil {
		return err
	}
	app, err := c.replApp(ctx, &recorder.config)
	if err != nil {
		return err
	}
	recorder.app = app
	defer func() { err = cmp.Or(err, app.Close()) }()
	if app.Private() {
		if err := c.checkPrivateTerminal(); err != nil {
			return err
		}
	}
	starting, stop := interruptible(ctx)
	session, end, err := app.Open(starting, c.ref, c.flag("trace"))
	stop()
	if err != nil {
		return err
	}
	r := c.newREPL(session, c.flag("mission"))
	recorder.watch(c, r)
	if c.debugging() {
		err = recorder.start(ctx)
	}
	if err == nil {
		err = c.drive(ctx, r, forms, app.Private())
	}
	reason := ""
	if err != nil {
		reason = "repl_evaluation_error"
	}
	return errors.Join(err, end(reason))
}

// replApp loads the application, and leaves in config what it was loaded from.
func (c *call) replApp(ctx context.Context, config *application.Config) (*application.App, error) {
	path := cmp.Or(c.flag("manifest"), c.flag("project"))
	if path == "" {
		return application.Blank()
	}
	*config = c.configure(path)
	if c.projectErr != nil {
		return nil, c.projectErr
	}
	app, err := application.Load(ctx, *config)
	if err != nil || !c.has("mission") {
		return app, err
	}
	return app.InMission(c.flag("mission"))
}

// interactive reports whether the forms will come from a person.
func (c *call) interactive() bool { return !c.has("eval") && c.operand() == "" }

// checkPrivateTerminal lets private data go only where a person is watching.
func (c *call) checkPrivateTerminal() error {
	switch {
	case !c.has("private-terminal"):
		return errors.New("a private session shows private data: allow that with --private-terminal")
	case !c.interactive() || c.has("load"):
		return errors.New("--private-terminal is interactive only: it takes no script, --eval or --load")
	case !repl.OnTerminal(c.stdin, c.stdout):
		return errors.New("--private-terminal needs a terminal for both standard input and standard output")
	}
	return nil
}

// replForms reads the forms that the command line names, in the order that they run.
func (c *call) replForms() (forms []repl.Form, err error) {
	add := func(kind repl.Kind, name string) {
		var text []byte
		if kind == repl.Stdin {
			text, err = jsondoc.ReadAll(name, c.stdin, repl.MaxSource)
		} else {
			text, err = jsondoc.ReadFileOrPipe(name, repl.MaxSource)
		}
		if kind == repl.Setup || strings.TrimSpace(string(text)) != "" {
			forms = append(forms, repl.Form{Kind: kind, Name: name, Source: string(text)})
		}
	}
	if c.has("load") {
		add(repl.Setup, c.flag("load"))
	}
	switch script := c.operand(); {
	case err != nil:
	case script == "-":
		add(repl.Stdin, "stdin")
	case script != "":
		add(repl.Script, script)
	}
	for _, source := range c.flags["eval"] {
		forms = append(forms, repl.Form{Kind: repl.Expression, Source: source})
	}
	return forms, err
}

// drive gives r the forms of the command line and then, if the session is interactive, a person's.
func (c *call) drive(ctx context.Context, r *repl.REPL, forms []repl.Form, private bool) error {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	unattended, release := signal.NotifyContext(ctx, os.Interrupt) // on a terminal, Ctrl-C ends only a form
	defer release()
	switch err := r.Run(unattended, forms...); {
	case err != nil || !c.interactive():
		return err
	case !repl.OnTerminal(c.stdin, c.stdout):
		return r.Converse(unattended, c.stdin)
	case private:
		return r.Edit(ctx, "")
	}
	return r.Edit(ctx, repl.HistoryFile())
}

// replFailure reports err, if there is one, as a session's failures are: all under one code, with exit status 1.
func (c *call) replFailure(err error) error {
	if err == nil {
		return nil
	}
	if many, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range many.Unwrap() {
			_ = c.replFailure(err)
		}
		return exitStatus(1)
	}
	detail, more := fault.Printable(err.Error()), ""
	if f, ok := errors.AsType[*repl.Failure](err); ok {
		more = f.Context()
	} else if d, ok := errors.AsType[*diag.Diagnostic](err); ok {
		more = d.Explain(true) // a session shows values anyway
	} else if errors.Is(err, context.Canceled) {
		detail = "the session was interrupted"
	}
	c.note("error: repl/command_failed: %s (run_ref: %s)\n%s", detail, c.ref, more)
	return exitStatus(1)
}
