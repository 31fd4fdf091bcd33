package cli

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"runtime"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/run/application"
	"github.com/ptc/ptc/internal/run/batch"
)

func batchCommand() command {
	var flags []flag
	for _, f := range batch.Flags() {
		flags = append(flags, flag{name: f.Name, value: f.Value, help: f.Help, required: f.Required})
	}
	return command{
		name:     "batch",
		operands: "MANIFEST",
		summary:  "Run an application on each line of a file, and report how it did",
		about:    "The status is 0 if every run succeeded and met its expectation, 75 if some have paused, and else 1. See \"ptc docs batch\".",
		flags: append(flags, hostFlag(), envFileFlag(), authorizeFlag(),
			flag{name: "component-override-descriptor", value: "FILE", help: "Replace one component's source for this batch"},
			flag{name: "private", help: "Make the runs private; each result goes to DIR/private/REF.json"},
			flag{name: "trace-dir", value: "DIR", help: "Write each run's trace to DIR/REF.jsonl"},
			flag{name: "inspect", value: "DIR", help: "Write each run's payloads to DIR/REF.inspection.jsonl, owner-only"},
			flag{name: "debug", help: "Show run-time values when explaining a failure"},
			flag{name: "journal", value: "DIR", help: "Keep each run's journal in DIR/LINE-REPEAT, so that --resume repeats no call"},
			askFlag(), approveFlag(), denyFlag(),
		),
		exclusive: [][]string{{"approve", "deny"}},
		run:       runBatch,
	}
}

func runBatch(ctx context.Context, c *call) (err error) {
	options, err := batch.ParseOptions(c.flag)
	if err != nil {
		return err
	}
	if options.Journals, err = c.batchJournals(); err != nil {
		return err
	}
	config := c.configure(c.operands[0])
	if c.projectErr != nil {
		return c.projectErr
	}
	config.Override, config.Private, config.NoInput = c.flag("component-override-descriptor"), c.has("private"), true
	config.Traced = c.has("trace-dir")
	app, err := application.Load(ctx, config)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(app.Close(), err) }() // a provider that may still be running matters most

	c.values = c.has("debug")
	// A missing credential shows now, before there is a folder.
	starting, stop := interruptible(ctx)
	_, err = app.Kernel(starting)
	stop()
	if err != nil {
		return err
	}
	const waiting = 8 // runs with providers spend their time on other machines
	if len(app.Manifest.Providers.Workflow)+len(app.Manifest.Providers.Mission) > 0 {
		options.MaxInFlight = cmp.Or(options.MaxInFlight, waiting)
	}
	options.MaxInFlight = cmp.Or(options.MaxInFlight, runtime.GOMAXPROCS(0))
	options.Application, options.Private = app.Identity(), app.Private()
	options.Decides = c.has("approve") || c.has("deny")
	local := &batch.Local{App: app, TraceDir: c.flag("trace-dir"), InspectionDir: c.flag("inspect"), Values: c.has("debug"), Verdict: c.verdict()}
	if app.Private() {
		local.ResultDir = filepath.Join(options.Out, "private")
	}
	passed, err := batch.Run(ctx, options, local.Run, batch.Console{In: c.stdin, Out: c.stdout, Err: c.stderr})
	switch {
	case errors.Is(err, batch.ErrPaused):
		return exitStatus(diag.RunSuspended.Entry().Exit)
	case err == nil && !passed:
		return exitStatus(1)
	}
	return err
}

func (c *call) batchJournals() (j batch.Journals, err error) {
	j.AskBeforeWrites = c.has("ask-before-writes")
	switch {
	case (c.has("approve") || c.has("deny")) && !c.has("resume"):
		err = c.command.misuse("--approve and --deny need --resume, since they decide on calls that have been shown")
	case c.has("journal"):
		j.Dir, err = filepath.Abs(c.flag("journal"))
	case j.AskBeforeWrites:
		j.Dir = "journals"
	}
	return j, err
}

func compareCommand() command {
	return command{
		name:     "batch compare",
		operands: "DIR_A DIR_B",
		summary:  "Set two batches side by side, and name the inputs that changed",
		flags:    []flag{{name: "json", help: "Print JSON in place of Markdown"}},
		run: func(_ context.Context, c *call) error {
			comparison, err := batch.Compare(c.operands[0], c.operands[1])
			if err != nil {
				return err
			}
			if !c.has("json") {
				return c.print("%s", comparison.Markdown())
			}
			text, err := comparison.JSON()
			if err != nil {
				return err
			}
			return c.print("%s", text)
		},
	}
}
