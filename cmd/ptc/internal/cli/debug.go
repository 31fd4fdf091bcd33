package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/record/debugrecord"
	"github.com/ptc/ptc/internal/record/saved"
)

func debugFlag() flag {
	return flag{name: "debug", help: "Record everything as it happens, and explain a failure in full"}
}

func debugDirFlag() flag {
	return flag{name: "debug-dir", value: "DIR", help: "Where debug records are kept, in place of " + saved.DebugFolder}
}

// debugging reports whether a record is asked for: by the flag, or else by the variable, or else by the project.
func (c *call) debugging() bool {
	if setting := strings.TrimSpace(os.Getenv("PTC_DEBUG")); setting != "" && !c.has("debug") {
		return !slices.Contains([]string{"0", "false", "off", "no"}, strings.ToLower(setting))
	}
	return c.has("debug") || c.project.Debug
}

// startRecording begins the debug record of a, and says where it goes.
func (c *call) startRecording(a *attempt) {
	a.asked, a.record = true, c.openRecord(a.app.Private())
	if a.record != nil {
		c.sayRecording(a.record)
	}
}

// sinks returns where the run of a is recorded. That record is left open
// for endAttempt, since the command can still fail once the run is over.
func (a *attempt) sinks() []record.Sink {
	if a.record == nil {
		return nil
	}
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // or a closed pipe would kill us before then
	sink := a.record.Sink
	sink.Hold = func(end func(*record.Refusal)) { a.end = end }
	return []record.Sink{sink}
}

// endAttempt ends the record of a run as the command has ended.
func (c *call) endAttempt(a *attempt) {
	switch d := c.failure; {
	case a.end == nil:
	case d == nil:
		a.end(nil)
	default:
		a.end(&record.Refusal{Code: string(d.Code), Summary: d.Headline(), Why: d.Why})
	}
	c.endRecording(a.record)
}

// openRecord creates the files of the debug record. If it cannot, it says why and returns nil.
func (c *call) openRecord(private bool) *debugrecord.Record {
	r, err := debugrecord.Start(cmp.Or(c.flag("debug-dir"), saved.DebugFolder), c.ref, private, c.recordingStopped)
	if errors.Is(err, debugrecord.ErrLeftOut) {
		c.note("warning: %v\n", err)
	} else if err != nil {
		c.note("warning: nothing is recorded: %s\n", fault.Printable(err.Error()))
	}
	return r
}

func (c *call) recordingStopped(why error) {
	c.note("warning: the debug record has stopped: %s\n", fault.Printable(why.Error()))
}

func (c *call) sayRecording(r *debugrecord.Record) {
	c.note("debug: recording to %s and %s\n", fault.Printable(r.Trace), fault.Printable(r.Inspection))
}

// endRecording closes a record, which may be nil, and says what there is to read.
func (c *call) endRecording(r *debugrecord.Record) {
	switch {
	case r == nil:
	case !r.Close():
		c.note("debug: nothing could be written, so there is no record\n")
	default:
		c.note("debug: recorded in %s and %s\n", fault.Printable(r.Trace), fault.Printable(r.Inspection))
		c.review(r.Files)
	}
}

// review renders the report of a record that has just been closed, and shows the program behind a failure.
func (c *call) review(files saved.Files) {
	run, err := saved.Skim(files)
	if err != nil {
		c.note("warning: the record cannot be read: %s\n", fault.Printable(err.Error()))
		return
	}
	c.saveReport(run)
	if run.Failure == nil || run.Unstarted() || c.pending != nil { // a pause is no failure
		return
	}
	command := c.journalCommand(run)
	if j, err := run.Journal(saved.Query{}); err == nil && j.Failure != nil && !run.Private {
		for _, step := range explainSteps(run, j.Failure) {
			c.note("debug: %s\n", fault.Printable(step))
		}
		if j.Failure.Entry > 0 && j.Failure.Prompt == 0 {
			command += fmt.Sprint(" --entry ", j.Failure.Entry)
		}
	}
	c.note("see: %s\n", fault.Printable(command))
}

// journalCommand returns the command that lists the steps of run.
func (c *call) journalCommand(run *saved.Run) string {
	name := c.ref
	if c.has("debug-dir") {
		name = run.Files.Inspection
	}
	return "ptc inspect " + shellWord(name) + " journal --text"
}

// shellWord quotes a name, if a shell would not take it as it is.
func shellWord(name string) string {
	if strings.ContainsAny(name, " \t\n\"'`$&|;<>()[]{}*?!#~\\") {
		name = "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
	}
	return name
}

// openRun reads the run that a RUN operand names.
func (c *call) openRun(ref string) (*saved.Run, error) {
	run, err := saved.Open(ref, c.flag("debug-dir"))
	if err == nil {
		return run, nil
	}
	d := diag.New(diag.RecordUnavailable, "%v", err)
	if errors.Is(err, saved.ErrNotFound) {
		return nil, d.WithHint("record a run with --debug, or name its folder with --debug-dir")
	}
	return nil, d
}
