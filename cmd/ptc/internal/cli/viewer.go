package cli

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net"
	"path/filepath"
	"strconv"

	"github.com/ptc/ptc/cmd/ptc/internal/viewer"
	"github.com/ptc/ptc/internal/config/manifest"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/record/debugrecord"
	"github.com/ptc/ptc/internal/record/saved"
)

const viewerPort = 4123

func viewerCommand() command {
	return command{
		name:     "viewer",
		operands: "[PROJECT]",
		summary:  "Browse a folder of recorded runs, and query them",
		about:    "It serves the address that it prints, by default to this machine only, until it is interrupted.\nPROJECT is a project file, whose traces and viewer settings it takes.",
		flags: []flag{
			{name: "trace-dir", value: "DIR", help: "The folder of traces, in place of " + saved.DebugFolder},
			{name: "inspection-file", value: "FILE", help: "Show the payloads of this file, and of no other"},
			{name: "port", value: "N", help: "The port, in place of " + strconv.Itoa(viewerPort) + "; 0 is any free one"},
			{name: "listen", value: "ADDRESS", help: "127.0.0.1, or 0.0.0.0 for a container whose port is forwarded"},
			{name: "no-open", help: "Do not open a browser"},
		},
		run: serveViewer,
	}
}

func serveViewer(ctx context.Context, c *call) error {
	if !debugrecord.Built {
		return diag.New(diag.RecordUnavailable, "%v", debugrecord.ErrLeftOut)
	}
	config, open, err := c.viewerConfig()
	if err != nil {
		return err
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	v, err := viewer.Listen(ctx, config)
	if busy, ok := errors.AsType[*net.OpError](err); ok {
		return diag.New(diag.InvalidArguments, "port %d cannot be used: %v", config.Port, busy.Err).WithHint("--port 0 takes any free one")
	} else if errors.Is(err, fs.ErrNotExist) && !c.has("trace-dir") && !c.has("inspection-file") {
		return diag.New(diag.RecordUnavailable, "%v", err).WithHint("record a run first, or name a folder with --trace-dir")
	} else if err != nil {
		return diag.New(diag.RecordUnavailable, "%v", err)
	}
	if config.Everywhere {
		c.note("warning: other machines can reach this port; only the token keeps them out, and nothing is encrypted\n")
	}
	if err := c.print("%s\n", v.URL()); err != nil {
		return err
	}
	if open && !c.has("no-open") {
		if page, err := v.Doorway(); err != nil {
			c.note("warning: no browser was opened: %v\n", err)
		} else {
			c.browse(page)
		}
	}
	return v.Serve(ctx)
}

// viewerConfig returns what the flags ask for, or else the project, and whether a browser is wanted.
func (c *call) viewerConfig() (config viewer.Config, open bool, err error) {
	settings, traces := manifest.Viewer{Port: viewerPort, Open: true, REPL: true, Private: true}, saved.DebugFolder
	if path := c.operand(); path != "" {
		c.configure(path)
		switch {
		case c.projectErr != nil:
			return config, false, c.projectErr
		case c.project.Manifest == "":
			return config, false, diag.New(diag.InvalidArguments, "%s is not a project file", path).WithHint("name a folder with --trace-dir")
		case c.project.Trace:
			traces = filepath.Join(c.project.Root, "traces")
		}
		settings = c.project.Viewer
	}
	if c.has("port") {
		port, err := strconv.ParseUint(c.flag("port"), 10, 16)
		settings.Port = int(port)
		if err != nil {
			return config, false, c.command.misuse("--port takes a number from 0 to 65535")
		}
	}
	address := cmp.Or(c.flag("listen"), "127.0.0.1")
	if address != "127.0.0.1" && address != "0.0.0.0" {
		return config, false, c.command.misuse("--listen takes 127.0.0.1 or 0.0.0.0")
	}
	return viewer.Config{
		Traces: cmp.Or(c.flag("trace-dir"), traces), Inspection: c.flag("inspection-file"),
		Public: !settings.Private, NoREPL: !settings.REPL, Port: settings.Port, Everywhere: address == "0.0.0.0",
	}, settings.Open, nil
}
