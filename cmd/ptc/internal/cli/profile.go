package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ptc/ptc/cmd/ptc/internal/explore"
	"github.com/ptc/ptc/cmd/ptc/internal/repl"
	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/record/saved"
	"github.com/ptc/ptc/internal/run/kernel"
	"github.com/ptc/ptc/internal/safefile"
)

// profileFlags are those of ptc repl that need --profile.
func profileFlags() []flag {
	return []flag{
		{name: "resource", value: "NAME=DIR", repeats: true, help: "A profile's folder: traces, or inspection"},
		{name: "session-trace-dir", value: "DIR", help: "Where a profile's own trace goes, in place of a temporary folder"},
		{name: "output", value: "FILE", help: "Also write a profile's last value, as JSON, to a new file"},
		{name: "private-output", value: "FILE", help: "The same, owner-only, as the private profile requires"},
		{name: "continue-on-error", help: "In the public profile, go on after a form that fails"},
		{name: "private-unattended", help: "Let the private profile write private data to standard output"},
	}
}

func (c *call) findProfile(flag string) (explore.Profile, error) {
	p := explore.Profile(c.flag(flag))
	if p != explore.Public && p != explore.Private {
		return "", c.command.misuse("--%s must be %s or %s", flag, explore.Public, explore.Private)
	}
	return p, nil
}

func (c *call) describeProfile() error {
	p, err := c.findProfile("describe-profile")
	switch others := len(c.flags) + len(c.operands) - len(c.flags["format"]); {
	case err != nil:
		return err
	case others > 1:
		return c.command.misuse("--describe-profile takes no other argument but --format")
	}
	return c.printLine("profile", p.Describe()...)
}

// printLine writes one line of --format jsonl. Escapes keep it JSON, and harmless on a terminal.
func (c *call) printLine(kind string, members ...canon.Member) error {
	return c.print("%s\n", fault.Printable(string(canon.Object(append(members, canon.Int("schema_version", 1), canon.Text("type", kind))...))))
}

// An analyst is a session of ptc repl --profile.
type analyst struct {
	*call
	profile explore.Profile
	folders map[string]string // by resource
	jsonl   bool
	stage   string // the category of an error, were there one now

	session *explore.Session
	repl    repl.REPL
	trace   bytes.Buffer
	count   int
	failed  []int
	last    *kernel.Evaluation
}

func (c *call) profileREPL(ctx context.Context) error {
	p, err := c.findProfile("profile")
	if err != nil {
		return err
	}
	if !c.has("resource") && !c.has("project") {
		return c.command.misuse("--profile needs --resource %s=DIR", strings.Join(p.Resources(), "=DIR --resource "))
	}
	a := &analyst{call: c, profile: p, folders: map[string]string{}, jsonl: c.flag("format") == "jsonl", stage: "cli"}
	if err = a.run(ctx); err != nil && a.jsonl {
		indexes := canon.Array(a.failed, func(i int) []byte { return []byte(strconv.Itoa(i)) })
		// If this cannot be written, err still says more.
		_ = c.printLine("command-error", canon.Text("category", a.stage), canon.Text("message", err.Error()), canon.Raw("evaluation_indexes", indexes))
	}
	return c.replFailure(err)
}

func (a *analyst) run(ctx context.Context) error {
	if err := cmp.Or(a.readResources(), a.checkFlags()); err != nil {
		return err
	}
	a.stage = "setup"
	forms, err := a.replForms()
	if err != nil {
		return err
	}
	output, err := a.outputDestination()
	if err != nil {
		return err
	}
	capture, err := a.capture()
	if err != nil {
		return err
	}
	if a.session, err = a.profile.Open(ctx, explore.NewID(), capture, &a.trace); err != nil {
		return err
	}
	path, to, err := a.traceDestination()
	if err != nil {
		return err
	}
	a.repl = *a.newREPL(a.session.Session, explore.Mission)
	a.repl.Show = a.show
	a.stage, err = "frontend", a.announce(capture)
	if err == nil {
		err = a.evaluate(ctx, forms)
	}
	if closing := a.close(path, to); err != nil || closing != nil {
		return errors.Join(err, closing)
	}
	return a.writeOutput(output)
}

func (a *analyst) readResources() error {
	for _, given := range a.flags["resource"] {
		name, folder, _ := strings.Cut(given, "=")
		if !slices.Contains(a.profile.Resources(), name) || folder == "" || a.folders[name] != "" {
			return fmt.Errorf("%s takes, once each, --resource %s=DIR", a.profile, strings.Join(a.profile.Resources(), "=DIR --resource "))
		}
		a.folders[name] = folder
	}
	a.configure(a.flag("project"))
	if a.projectErr != nil {
		return a.projectErr
	}
	kept := map[string]bool{"traces": a.project.Trace, "inspection": a.project.Inspection}
	for _, name := range a.profile.Resources() {
		if a.folders[name] == "" && kept[name] {
			a.folders[name] = filepath.Join(a.project.Root, name)
		}
		if a.folders[name] == "" {
			return fmt.Errorf("%s needs --resource %s=DIR", a.profile, name)
		}
	}
	return nil
}

func (a *analyst) checkFlags() error {
	switch private := a.profile == explore.Private; {
	case a.interactive() && (a.jsonl || a.has("output") || a.has("private-output")):
		return errors.New("--format jsonl, --output and --private-output need --eval or a script")
	case a.has("continue-on-error") && (private || len(a.flags["eval"]) < 2):
		return errors.New("--continue-on-error needs the public profile, and two or more --eval")
	case !private && (a.has("private-terminal") || a.has("private-unattended")):
		return fmt.Errorf("--private-terminal and --private-unattended belong to %s", explore.Private)
	case private && a.has("output"):
		return errors.New("the private profile needs --private-output in place of --output")
	case private && a.has("private-terminal"):
		return a.checkPrivateTerminal()
	case private && !a.has("private-unattended"):
		return errors.New("the private profile shows private data: allow that with --private-terminal or --private-unattended")
	}
	return nil
}

func (a *analyst) capture() (*saved.Capture, error) {
	c, err := explore.Capture(a.folders["traces"], a.folders["inspection"])
	switch {
	case err != nil:
		return nil, err
	case c.Traces.Runs == 0:
		return nil, fmt.Errorf("%s holds no trace that this profile reads; subfolders are not searched", a.folders["traces"])
	case c.Inspection != nil && c.Inspection.Runs == 0:
		return nil, fmt.Errorf("%s holds no *%s file", a.folders["inspection"], saved.InspectionSuffix)
	}
	for _, why := range c.Skipped {
		a.note("warning: %s, and is left out\n", fault.Printable(why.Error()))
	}
	return c, nil
}

func (a *analyst) outputDestination() (*safefile.Destination, error) {
	path := cmp.Or(a.flag("output"), a.flag("private-output"))
	if path == "" {
		return nil, nil //nolint:nilnil // not wanted
	}
	if err := outside(path, a.folders["traces"], a.folders["inspection"]); err != nil {
		return nil, err
	}
	return safefile.Check(path)
}

// outside fails if a file to be written would lie in one of the folders that are read.
func outside(path string, folders ...string) error {
	for _, folder := range folders {
		if folder != "" && safefile.Within(path, folder) {
			return fmt.Errorf("%w: %s is in %s", explore.ErrOverlap, path, folder)
		}
	}
	return nil
}

func (a *analyst) traceDestination() (path string, to *safefile.Destination, err error) {
	folder := a.flag("session-trace-dir")
	for _, resource := range a.folders {
		if folder != "" && err == nil {
			err = explore.Apart(folder, resource)
		}
	}
	switch {
	case err != nil:
		return "", nil, err
	case folder == "":
		folder, err = os.MkdirTemp("", "ptc-analysis-")
	default:
		err = os.MkdirAll(folder, 0o700)
	}
	if err != nil {
		return "", nil, jsondoc.FileError(cmp.Or(folder, os.TempDir()), err)
	}
	path = filepath.Join(folder, a.session.ID+saved.TraceSuffix)
	to, err = safefile.Check(path)
	return path, to, err
}

func (a *analyst) announce(c *saved.Capture) error {
	var lines []string
	var captured []canon.Member
	for i, name := range a.profile.Resources() {
		f := [...]*saved.Folder{&c.Traces, c.Inspection}[i]
		lines = append(lines, fmt.Sprintf("Captured %s: %s, %s", name, eval.Plural(f.Files, "file"), eval.Plural(f.Runs, "run")))
		captured = append(captured, canon.Raw(name, canon.Object(canon.Int("file_count", f.Files), canon.Int("run_count", f.Runs))))
	}
	if !a.jsonl {
		return a.repl.Say(lines...)
	}
	return a.printLine("session-started", canon.Text("session_id", a.session.ID), canon.Text("profile_id", string(a.profile)),
		canon.Text("profile_digest", a.profile.Digest()), canon.Raw("namespaces", canon.Strings(a.profile.Namespaces())),
		canon.Raw("capture", canon.Object(captured...)))
}

func (a *analyst) evaluate(ctx context.Context, forms []repl.Form) error {
	a.repl.KeepGoing = a.has("continue-on-error")
	err := a.drive(ctx, &a.repl, forms, a.profile == explore.Private)
	if err == nil && a.repl.KeepGoing && a.failed != nil {
		a.stage = "evaluation"
		return fmt.Errorf("%d of %d forms failed", len(a.failed), a.count)
	}
	if _, ok := errors.AsType[*repl.Failure](err); ok {
		a.stage = "evaluation"
	} else if errors.Is(err, context.Canceled) {
		a.stage = "lifecycle"
	}
	return err
}

func (a *analyst) show(f repl.Form, e *kernel.Evaluation) (err error) {
	a.count, a.last = a.count+1, e
	if e.Err != nil || e.Verdict == kernel.Failed {
		a.failed = append(a.failed, a.count)
	}
	redacted := a.session.Redact(e)
	if a.jsonl {
		err = a.printLine("evaluation", canon.Int("index", a.count), canon.Text("input_kind", string(f.Kind)),
			canon.Raw("result", a.session.ResultJSON(e, redacted)))
	} else {
		err = a.repl.Print(f, e)
	}
	if err == nil && a.profile == explore.Private && e.Verdict == kernel.Failed && !e.CapabilityFailure {
		return &repl.Failure{Why: fault.New("explicit_failure", "the value is withheld in a private session")}
	}
	return err
}

// close publishes the session's trace. A form that failed is no failure of the session's.
func (a *analyst) close(path string, to *safefile.Destination) error {
	reason := ""
	if a.stage == "lifecycle" {
		reason = string(fault.Canceled)
	}
	if err := cmp.Or(a.session.Close(reason), to.Write(a.trace.Bytes(), safefile.OwnerOnly)); err != nil {
		a.stage = "persistence"
		return err
	}
	if !a.jsonl {
		return a.repl.Say("Analysis trace: " + path)
	}
	trace := canon.Object(canon.Text("run_id", a.session.ID), canon.Int("event_count", bytes.Count(a.trace.Bytes(), []byte("\n"))))
	return a.printLine("session-closed", canon.Text("status", saved.OK), canon.Text("trace_path", path),
		canon.Raw("session", canon.Object(canon.Text("lifecycle", "closed"), canon.Int("evaluation_count", a.count),
			canon.TextOrNull("terminal_reason", reason), canon.Raw("trace", trace), canon.Raw("usage", a.session.UsageJSON()))))
}

func (a *analyst) writeOutput(to *safefile.Destination) error {
	a.stage = "persistence"
	if to == nil {
		return nil
	}
	var json []byte
	if a.last != nil {
		json = explore.ValueJSON(a.last)
	}
	switch {
	case json == nil:
		return errors.New("there is no last value with a JSON form to write")
	case a.has("private-output"):
		return to.Write(append(json, '\n'), safefile.OwnerOnly)
	}
	return to.Write(append(json, '\n'), safefile.Shared)
}
