package cli

import (
	"context"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/ptc/ptc/cmd/ptc/internal/report"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/record/debugrecord"
	"github.com/ptc/ptc/internal/record/saved"
	"github.com/ptc/ptc/internal/safefile"
)

func reportCommand() command {
	return command{
		name:     "report",
		operands: "RUN",
		summary:  "Write a recorded run as one HTML page, and print its path",
		about: "RUN is a run reference, the path of a trace or an inspection file, or \"last\".\n" +
			"The page goes beside the record, as REF.report.html, in place of an earlier one.",
		flags: []flag{
			{name: "out", value: "FILE", help: "Write to a new file instead; - is standard output"},
			{name: "open", help: "Open the page in a browser"},
			debugDirFlag(),
		},
		run: writeReport,
	}
}

func writeReport(_ context.Context, c *call) error {
	if !debugrecord.Built {
		return diag.New(diag.RecordUnavailable, "%v", debugrecord.ErrLeftOut)
	}
	path := c.flag("out")
	if path == "-" && c.has("open") {
		return diag.New(diag.ConflictingArguments, "--open needs a file, and --out - makes none")
	}
	run, err := c.openRun(c.operands[0])
	switch {
	case err != nil:
		return err
	case path == "-":
		return c.print("%s", report.Render(run))
	case path == "":
		if path, err = report.Save(run); err != nil {
			return diag.New(diag.InvalidDestination, "%v", err).WithHint("choose another place with --out")
		}
	default:
		if err := writeNew(path, report.Render(run)); err != nil {
			return err
		}
	}
	if c.has("open") {
		absolute, _ := filepath.Abs(path) // it was just written
		c.browse(absolute)
	}
	return c.print("%s\n", fault.Printable(path))
}

// writeNew writes an owner-only file under a name that must be free.
func writeNew(path string, data []byte) error {
	to, err := newFile(path)
	if err != nil {
		return err
	}
	return written(to.Write(data, safefile.OwnerOnly))
}

// saveReport renders a debug record that has just been closed.
func (c *call) saveReport(run *saved.Run) {
	if !debugrecord.Built {
		return
	}
	path, err := report.Save(run)
	if err != nil {
		c.note("warning: there is no report: %s\n", fault.Printable(err.Error()))
		return
	}
	c.note("debug: the report is %s\n", fault.Printable(path))
}

// browse has the desktop open an absolute path, and does not wait for it.
func (c *call) browse(path string) {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	cmd := exec.Command(opener, path) //nolint:gosec,noctx // the browser outlives us
	if err := cmd.Start(); err != nil {
		c.note("warning: no browser was opened: %v\n", err)
		return
	}
	go cmd.Wait() //nolint:errcheck // only to reap it
}
