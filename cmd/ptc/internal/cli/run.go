package cli

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/outcome/envelope"
	"github.com/ptc/ptc/internal/run/application"
)

func runCommand() command {
	return command{
		name:     "run",
		operands: "MANIFEST",
		summary:  "Run an application's workflow, and print its result as JSON",
		about:    "MANIFEST may also be a project file. No file is ever replaced.",
		flags: []flag{
			hostFlag(), envFileFlag(), authorizeFlag(),
			inputFlag(), privateInputFlag(),
			{name: "output", value: "FILE", help: "Also write the result to a new file"},
			{name: "private-output", value: "FILE", help: "The same, owner-only, as a private run requires"},
			{name: "trace-dir", value: "DIR", help: "Write the trace, which holds no payloads, to DIR/REF.jsonl"},
			{name: "inspect", value: "FILE", help: "Write the payloads to a new, owner-only NAME.inspection.jsonl"},
			{name: "journal", value: "DIR", help: "Keep a journal in DIR, so that \"ptc resume DIR\" can go on after a pause or a kill"},
			askFlag(),
			overrideFlag(),
			debugFlag(), debugDirFlag(),
			envelopeFlag(),
		},
		exclusive: [][]string{{"input", "private-input"}, {"output", "private-output"}},
		run:       run,
	}
}

func inputFlag() flag {
	return flag{name: "input", value: "FILE", help: "The input, in place of the manifest's; - is standard input"}
}

func privateInputFlag() flag {
	return flag{name: "private-input", value: "FILE", help: "The same, and make the run private"}
}

func overrideFlag() flag {
	return flag{name: "component-override-descriptor", value: "FILE", help: "Replace one component's source"}
}

// configureRun is configure for a command that also takes an input and an override.
func (c *call) configureRun() application.Config {
	config := c.configure(c.operands[0])
	config.Override, config.Private = c.flag("component-override-descriptor"), c.has("private-input")
	config.Input, config.Stdin = cmp.Or(c.flag("input"), c.flag("private-input")), c.stdin
	return config
}

func run(ctx context.Context, c *call) error {
	if c.has("ask-before-writes") && !c.has("journal") {
		return c.command.misuse("--ask-before-writes needs --journal, where the run waits")
	}
	config := c.configureRun()
	config.Traced, c.values = c.has("trace-dir") || c.project.Trace, c.debugging()
	request := application.Request{Ref: c.ref, Last: true, Destinations: application.Destinations{
		Result: cmp.Or(c.flag("output"), c.flag("private-output")), OwnerOnly: c.has("private-output"),
		TraceDir: c.flag("trace-dir"), Inspection: c.flag("inspect"),
	}}
	a, e := &attempt{config: config}, request.Unstarted()
	defer c.endAttempt(a) // after a failure has been shown
	err := c.runAttempt(ctx, a, request, &e)
	if err != nil && e.Run.Execution == envelope.NotStarted {
		c.recordUnstarted(a, diag.From(cmp.Or(e.Err(), err)))
	}
	return err
}

func (c *call) runAttempt(ctx context.Context, a *attempt, request application.Request, e *envelope.Envelope) error {
	if err := request.Distinct(c.flag("envelope")); err != nil {
		return err
	}
	c.expectProjectArtifacts(e.Run)
	return c.conclude(e, func() ([]byte, error) {
		app, err := application.Load(ctx, a.config)
		a.app = app
		if err == nil {
			err = c.addProjectDestinations(&request.Destinations, app.Private())
		}
		if err != nil {
			return nil, err
		}
		if app.Private() && request.Result == "" {
			return nil, diag.Wrap(diag.PrivateDestinationRequired, nil) // the result would be lost
		}
		if c.journal = c.flag("journal"); c.journal != "" {
			request.ProjectEnvelope, _ = c.projectEnvelope() // conclude has checked it
			request.ProjectDebug = c.project.Debug
			if request.Journal, err = app.CreateJournal(c.journal, &request, c.has("ask-before-writes")); err != nil {
				return nil, err
			}
			defer request.Journal.Close()
		}
		if c.debugging() {
			c.startRecording(a)
		}
		request.Sinks = a.sinks()
		// Until now a signal could simply end the process, even while it waited for input.
		ctx, stop := interruptible(ctx)
		defer stop()
		if request.Journal != nil {
			return c.show(app.Resume(ctx, request, nil), e, app.Private()), nil
		}
		return c.show(app.Run(ctx, request), e, app.Private()), nil
	})
}

// expectProjectArtifacts counts the project's artifacts as requested, though their paths must wait for the application.
func (c *call) expectProjectArtifacts(r *envelope.Run) {
	if c.project.Trace {
		r.Trace = envelope.NotWritten
	}
	if c.project.Inspection {
		r.Inspection = envelope.NotWritten
	}
	if c.project.Result {
		r.Result = envelope.NotWritten
	}
}

// addProjectDestinations adds the project's artifacts that no flag has placed elsewhere.
func (c *call) addProjectDestinations(to *application.Destinations, private bool) error {
	var err error
	place := func(path *string, wanted bool, folder, name string) {
		if wanted && *path == "" && err == nil {
			folder, err = c.projectFolder(folder)
			*path = filepath.Join(folder, name)
		}
	}
	result := c.ref + ".json"
	if private && to.Result == "" {
		result, to.OwnerOnly = c.ref+".private.json", true
	}
	place(&to.TraceDir, c.project.Trace, "traces", "")
	place(&to.Inspection, c.project.Inspection, "inspection", c.ref+application.InspectionSuffix)
	place(&to.Result, c.project.Result, "results", result)
	if err != nil {
		return diag.New(diag.InvalidDestination, "the project's artifacts: %v", err)
	}
	return nil
}
