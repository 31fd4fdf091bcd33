package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/ptc/ptc/cmd/ptc/internal/replay"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider/install"
	"github.com/ptc/ptc/internal/record/saved"
	"github.com/ptc/ptc/internal/run/application"
	"github.com/ptc/ptc/internal/safefile"
	"github.com/ptc/ptc/internal/version"
)

func replayCheckCommand() command {
	return command{
		name:     "replay check",
		operands: "RUN",
		summary:  "Run a recorded run again offline, and exit 0 if its calls and result match",
		about:    "Models, tools and the clock answer from the record. No provider starts, and no credential is read.",
		flags: []flag{
			{name: "component-override-descriptor", value: "FILE", help: "Replace one component's source, to see what that changes"},
			{name: "manifest", value: "FILE", help: "The application, if it has moved"},
			privateOutputFlag(), debugDirFlag(),
		},
		run: replayCheck,
	}
}

func replayExportCommand() command {
	return command{
		name:     "replay export",
		operands: "RUN",
		summary:  "Write a run's answers as fixtures",
		about:    "It needs --out or --out-dir. What it writes is new, and owner-only.",
		flags: []flag{
			{name: "out", value: "FILE", help: "The models' replies, for an llm_replay installation"},
			{name: "out-dir", value: "DIR", help: "Fixtures of every model and tool, and " + replay.HostName + " to install them"},
			debugDirFlag(),
		},
		exclusive: [][]string{{"out", "out-dir"}},
		run:       replayExport,
	}
}

func replayUpgradeCommand() command {
	return command{
		name:      "replay upgrade",
		operands:  "MANIFEST",
		summary:   "Make an agent's fixtures from ptc " + version.First + " independent of its prompts",
		about:     "It runs the application once, tools included, and rewrites the llm_replay files. Give it the input of the run that was exported.",
		flags:     []flag{hostFlag(), envFileFlag(), authorizeFlag(), inputFlag(), privateInputFlag(), overrideFlag()},
		exclusive: [][]string{{"input", "private-input"}},
		run:       replayUpgrade,
	}
}

func replayServeCommand() command {
	return command{
		name:     "replay serve",
		operands: "RUN",
		summary:  "Give a run's replies, in order, to any client of chat completions",
		about:    "It listens on loopback until it is interrupted. A private run's replies need the key that it prints.",
		flags: []flag{
			{name: "port", value: "N", help: "The port, in place of " + strconv.Itoa(replay.DefaultPort) + "; 0 takes a free one"},
			debugDirFlag(),
		},
		run: replayServe,
	}
}

func replayCallCommand() command {
	return command{
		name:     "replay call",
		operands: "RUN",
		summary:  "Send one recorded request to the live model again",
		about:    "Each reply is a line of JSON. This spends tokens, unless --dry-run is given.",
		flags: []flag{
			{name: "prompt", value: "N", required: true, help: "Which of the run's model calls, from 1; -1 is the last"},
			{name: "append", value: "TEXT", help: "Add a paragraph to the end of the system text"},
			{name: "replace", value: "OLD NEW", mayBeEmpty: true, help: "Replace text that occurs exactly once"},
			{name: "times", value: "K", help: "Send it K times, at most " + strconv.Itoa(replay.MaxTimes)},
			{name: "dry-run", help: "Print the request, and send nothing"},
			{name: "model", value: "ALIAS", help: "Ask another model than the run did"},
			hostFlag(), envFileFlag(), privateOutputFlag(), debugDirFlag(),
		},
		exclusive: [][]string{{"append", "replace"}},
		run:       replayCall,
	}
}

func privateOutputFlag() flag {
	return flag{name: "private-output", value: "FILE", help: "Write the values to a new, owner-only file, as a private run requires"}
}

func replayCheck(ctx context.Context, c *call) error {
	file, err := newFile(c.flag("private-output"))
	if err != nil {
		return err
	}
	run, err := replay.Open(c.operands[0], c.flag("debug-dir"))
	if err != nil {
		return err
	}
	config := c.configure(c.flag("manifest"))
	if c.projectErr != nil {
		return c.projectErr
	}
	report, err := replay.Check(ctx, run, replay.Options{Manifest: config.Manifest, Override: c.flag("component-override-descriptor")})
	if err != nil {
		return err
	}
	if err := c.print("%s", report.Text(!run.Private && file == nil)); err != nil {
		return err
	}
	if file != nil {
		err = written(file.Write([]byte(report.Text(true)), safefile.OwnerOnly))
	} else if run.Private && !report.Match() {
		c.note("The run is private, so no value is shown. --private-output FILE writes them.\n")
	}
	if err == nil && !report.Match() {
		return exitStatus(1)
	}
	return err
}

// newFile checks a destination, which is nil if path is empty.
func newFile(path string) (to *safefile.Destination, err error) {
	if path != "" {
		to, err = safefile.Check(path)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil, diag.New(diag.DestinationExists, "%v", err).WithHint("ptc replaces nothing: choose a new name")
	} else if err != nil {
		return nil, diag.New(diag.InvalidDestination, "%v", err)
	}
	return to, nil
}

func written(err error) error {
	if err != nil {
		return diag.New(diag.ResultPublicationFailed, "%v", err)
	}
	return nil
}

// openAnswers opens a record for its answers alone, which a flawed one still has.
func (c *call) openAnswers() (*saved.Run, error) {
	run, err := replay.Open(c.operands[0], c.flag("debug-dir"))
	if err != nil {
		return nil, err
	}
	if flaw := replay.Flaw(run); flaw != nil {
		c.note("warning: %s\n", fault.Printable(flaw.Why.Message))
	}
	return run, nil
}

func replayExport(ctx context.Context, c *call) error {
	if !c.has("out") && !c.has("out-dir") {
		return c.command.misuse("--out FILE or --out-dir DIR is required")
	}
	path, gather := c.flag("out"), replay.Fixtures
	if c.has("out-dir") {
		path, gather = filepath.Clean(c.flag("out-dir")), replay.Offline
	}
	to, err := newFile(path)
	if err != nil {
		return err
	}
	run, err := c.openAnswers()
	if err != nil {
		return err
	}
	run, lasting := replay.Rekeyed(ctx, run)
	if !lasting {
		c.note("warning: the record does not replay here, so its agent's fixtures need \"ptc replay upgrade\"\n")
	}
	export, err := gather(run)
	if err != nil {
		return err
	}
	if c.has("out") {
		err = written(to.Write(export.Files[0].Data, safefile.OwnerOnly))
	} else {
		err = writeOffline(to, export)
	}
	if err != nil {
		return err
	}
	if export.LeftOut > 0 {
		c.note("warning: calls left out, since no fixture can fail as they did: %d\n", export.LeftOut)
	}
	if export.Unrepeatable {
		c.note("warning: a call that depends on the clock or on random numbers may find no fixture; only --out-dir keeps those, up to %d readings\n", install.MaxRecorded)
	}
	return c.print("answers written to %s: %d\n", fault.Printable(path), export.Answers)
}

// writeOffline publishes the folder, if its host document is within the limits of one.
func writeOffline(to *safefile.Destination, export *replay.Export) (unusable error) {
	err := to.WriteFolder(export.Files, func(staged string) bool {
		if _, err := install.Load(filepath.Join(staged, replay.HostName)); err != nil {
			unusable = diag.New(diag.ExportRefused, "the run's tools do not fit a host document: %s", diag.From(err).Why.Message)
		}
		return unusable == nil
	})
	return cmp.Or(unusable, written(err))
}

func replayUpgrade(ctx context.Context, c *call) error {
	config := c.configureRun()
	if c.projectErr != nil {
		return c.projectErr
	}
	app, err := application.Load(ctx, config)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	outcome, files, err := replay.Upgrade(ctx, app)
	if err != nil {
		return err
	}
	var said strings.Builder
	for _, f := range files {
		fmt.Fprintf(&said, "lines upgraded in %s: %d", f.Path, f.Renamed)
		if f.Renamed > 0 {
			fmt.Fprintf(&said, "; a copy of the old file ends in %s", replay.BackupSuffix)
		}
		if f.Unasked > 0 {
			fmt.Fprintf(&said, "; the run did not ask for %d more, so unless they are of other runs, it ends sooner than the recorded one", f.Unasked)
		}
		said.WriteString("\n")
	}
	switch {
	case outcome.Err() != nil:
		fmt.Fprintf(&said, "On them the run fails: %v\n", outcome.Err())
	case app.Private():
		said.WriteString("On them the run succeeds.\n")
	default:
		fmt.Fprintf(&said, "On them the run gives %s\n", outcome.Value())
	}
	return c.print("%s", fault.Printable(said.String()))
}

func replayServe(ctx context.Context, c *call) error {
	port, err := c.number("port", replay.DefaultPort, 0, 65535)
	if err != nil {
		return err
	}
	run, err := c.openAnswers()
	if err != nil {
		return err
	}
	server, err := replay.NewServer(run)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", replay.Port(port).Address())
	if err != nil {
		return diag.New(diag.InvalidArguments, "%v", err).WithHint("choose another with --port, or a free one with --port 0")
	}
	key := ""
	if server.Key != "" {
		key = "key: " + server.Key + "\n"
	}
	if err := c.print("http://%s/v1\n%s", listener.Addr(), key); err != nil {
		return errors.Join(err, listener.Close())
	}
	c.note("replies to give: %d; Ctrl-C stops\n", server.Status().Total)
	return server.Serve(ctx, listener)
}

func replayCall(ctx context.Context, c *call) error {
	n, err := c.number("prompt", 0, -1_000_000, 1_000_000)
	times, misused := c.number("times", 1, 1, replay.MaxTimes)
	file, taken := newFile(c.flag("private-output"))
	if err := cmp.Or(err, misused, taken); err != nil {
		return err
	}
	run, err := c.openAnswers()
	if err != nil {
		return err
	}
	if run.Private && file == nil {
		return diag.Wrap(diag.PrivateDestinationRequired, nil)
	}
	request, err := replay.Prompt(run, n)
	if err == nil && c.has("append") {
		request.Append(c.flag("append"))
	} else if err == nil && c.has("replace") {
		err = request.Replace(c.flags["replace"][0], c.flags["replace"][1])
	}
	if err != nil {
		return err
	}
	var kept []byte
	show := func(json []byte) error {
		if file == nil {
			return c.print("%s\n", fault.Printable(string(json))) // its escapes are JSON's too
		}
		kept = append(append(kept, json...), '\n')
		return nil
	}
	if c.has("dry-run") {
		err = show(request.JSON)
	} else {
		ctx, stop := interruptible(ctx)
		defer stop()
		to := replay.Destination{Host: c.flag("host-config"), Alias: c.flag("model"), Options: install.Options{EnvFile: c.flag("env-file")}}
		err = request.Send(ctx, to, times, show)
	}
	if kept != nil { // what has been paid for is kept, although a later attempt failed
		err = cmp.Or(err, written(file.Write(kept, safefile.OwnerOnly)))
	}
	return err
}
