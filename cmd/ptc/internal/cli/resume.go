package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/journal"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/outcome/envelope"
	"github.com/ptc/ptc/internal/run/application"
	"github.com/ptc/ptc/internal/safefile"
)

func resumeCommand() command {
	return command{
		name:     "resume",
		operands: "DIR",
		summary:  "Go on with a run that has paused or was killed, from its journal",
		about:    "With no decision, a paused run shows its pending calls again. The status is 75 while any wait. See \"ptc docs approvals\".",
		flags: []flag{
			approveFlag(), denyFlag(),
			{name: "manifest", value: "FILE", help: "Where the manifest is now, if it has moved"},
			hostFlag(), envFileFlag(), authorizeFlag(),
			debugFlag(), debugDirFlag(),
			envelopeFlag(),
		},
		exclusive: [][]string{{"approve", "deny"}},
		run:       resume,
	}
}

func askFlag() flag {
	return flag{name: "ask-before-writes", help: "Pause before each call that is not a read"}
}

func approveFlag() flag { return flag{name: "approve", help: "Make the calls that are pending"} }

func denyFlag() flag {
	return flag{name: "deny", value: "REASON", help: "Fail the calls that are pending, and tell the program why"}
}

func (c *call) verdict() application.Verdict {
	return application.Verdict{Approve: c.has("approve"), Deny: c.has("deny"), Reason: c.flag("deny")}
}

func resume(ctx context.Context, c *call) error {
	j, err := application.OpenJournal(c.operands[0])
	if err != nil {
		return err
	}
	defer j.Close()
	request, config := j.Request(), j.Config()
	config.Manifest, config.Host = cmp.Or(c.flag("manifest"), config.Manifest), cmp.Or(c.flag("host-config"), config.Host)
	envFile := config.Providers.EnvFile
	config.Providers = c.providerOptions()
	config.Providers.EnvFile = cmp.Or(config.Providers.EnvFile, envFile)
	c.project.Debug = request.ProjectDebug
	request.Last, c.values, c.journal = true, c.debugging(), j.Dir()

	a, e := &attempt{config: config}, request.Unstarted()
	defer c.endAttempt(a)
	return c.conclude(&e, func() ([]byte, error) {
		defer func() { c.renewEnvelope(request.ProjectEnvelope, &e) }()
		if o := j.Outcome(); o != nil {
			return c.show(o, &e, o.Run.Class == envelope.Private), nil
		}
		app, err := application.Load(ctx, config)
		a.app = app
		if err != nil {
			return nil, err
		}
		decisions := c.verdict().On(j)
		if c.debugging() && (len(decisions) > 0 || !j.IsAtRest()) {
			c.startRecording(a)
		}
		request.Sinks = a.sinks()
		ctx, stop := interruptible(ctx)
		defer stop()
		return c.show(app.Resume(ctx, request, decisions), &e, app.Private()), nil
	})
}

// renewEnvelope keeps a project's envelope from saying that a run still waits. An attempt that never started has no news.
func (c *call) renewEnvelope(path string, e *envelope.Envelope) {
	if path == "" || e.Run.Execution == envelope.NotStarted {
		return
	}
	if err := safefile.Replace(path, e.JSON(), safefile.OwnerOnly); err != nil {
		c.note("warning: the project's envelope was not renewed: %s\n", fault.Printable(err.Error()))
	}
}

// show makes e that of a run's outcome, and returns the line for standard output.
func (c *call) show(o *application.Outcome, e *envelope.Envelope, private bool) []byte {
	if o.Cut {
		c.note("warning: the inspection file had no room for every payload, and is marked as cut\n")
	}
	if o.AwaitsProvider {
		c.note("next: a provider has failed; once it works, ptc resume %s tries the call again\n", fault.Printable(shellWord(c.journal)))
	}
	*e, c.pending = o.Envelope, o.Pending
	switch {
	case o.Pending != nil:
		return canon.Object(canon.Raw("pending", application.PendingJSON(o.Pending, private)))
	case e.Err() == nil && private:
		return []byte(`{"artifact_class":"private","status":"ok"}`)
	}
	return e.Value()
}

// explainPause says what to do next, for a pause is no error.
func (c *call) explainPause(d *diag.Diagnostic) {
	dir := shellWord(c.journal)
	c.note("paused: %s\n", fault.Printable(journal.Waiting(c.pending)))
	if slices.ContainsFunc(c.pending, func(p journal.Pending) bool { return p.PossiblyDone }) {
		c.note("warning: a call was sent and no answer was kept, so it may have been done; look before you approve it again\n")
	}
	if d.Private {
		c.note("the run is private, so the arguments are only in the last line of %s\n", application.JournalFile)
	}
	c.note("next: ptc resume %s --approve, or --deny REASON\n", fault.Printable(dir))
}
