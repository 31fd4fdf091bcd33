package mcpserver

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/cmd/ptc/internal/replay"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/outcome/envelope"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/record/debugrecord"
	"github.com/ptc/ptc/internal/record/saved"
	"github.com/ptc/ptc/internal/run/application"
)

const ifProviders = " If the application has models or tools, it needs confirm."

func (d *Debugger) addMutations(s *mcp.Server) {
	add(s, "mutate_start_run", spends, "Runs the application's workflow, as its files are now, and records the run."+ifProviders, d.startRun)
	add(s, "mutate_resend_call", spends, "Sends a recorded request to the live model again, as it was or edited. It costs tokens, and needs confirm.", d.resend)
	add(s, "mutate_replay_reset", discards, "Takes a `ptc replay serve` on this machine back to its first reply. It needs confirm.",
		func(ctx context.Context, in reset) ([]byte, error) { return seekReplay(ctx, seek{reset: in}) })
	add(s, "mutate_replay_seek", discards, "Moves a `ptc replay serve` on this machine to another reply. It needs confirm.", seekReplay)
}

type start struct {
	consent
	candidate
	LikeRun string `json:"like_run,omitempty" jsonschema:"A run whose manifest, host document, override and input to use, in place of the server's --manifest."`
	// As text, since the SDK would pass an object's numbers through float64.
	Input string `json:"input_json,omitempty" jsonschema:"Another input: the text of a JSON object."`
}

// load returns the application that in asks for, with its input. It starts nothing.
func (d *Debugger) load(ctx context.Context, in start) (*application.App, error) {
	config, input := d.app, jsontext.Value(in.Input)
	if in.LikeRun != "" {
		run, err := d.open(in.LikeRun)
		if err != nil {
			return nil, err
		}
		if run.Origin == nil {
			return nil, errors.New("the record does not say which application ran")
		}
		config.Manifest, config.Host, config.Override, config.Providers.EnvFile = run.Origin.Manifest, run.Origin.Host, run.Origin.Override, run.Origin.EnvFile
		if in.Input == "" && run.Input.Kind() == '{' {
			input = run.Input
		}
	}
	config.Override = cmp.Or(in.Override, config.Override)
	switch {
	case config.Manifest == "" && in.Input+in.Override != "":
		return nil, errNoApplication
	case config.Manifest == "":
		return application.Blank()
	case len(input) > 0:
		config.Input, config.Stdin = "-", bytes.NewReader(input)
	}
	app, err := application.Load(ctx, config)
	if err != nil {
		return nil, err
	}
	if app.Private() {
		return nil, errors.New("the application has private data, which no MCP client may be sent")
	}
	return app, in.toReach(app)
}

var errNoApplication = errors.New("there is no application: name a run in like_run, or start the server with --manifest")

// record begins the record of a new run or session.
func (d *Debugger) record() (id string, r *debugrecord.Record, err error) {
	id = envelope.NewRef()
	r, err = debugrecord.Start(d.folder, id, false, d.warn)
	return id, r, err
}

func (d *Debugger) startRun(ctx context.Context, in start) ([]byte, error) {
	app, err := d.load(ctx, in)
	if err != nil {
		return nil, err
	}
	if app.Manifest.Entry == "" {
		return nil, errNoApplication
	}
	id, files, err := d.record()
	if err != nil {
		return nil, err
	}
	o := app.Run(ctx, application.Request{Ref: id, Last: true, Sinks: []record.Sink{files.Sink}})
	switch kept := files.Close(); {
	case !kept:
		return nil, o.Err()
	case o.Err() != nil:
		return canon.Object(canon.Text("run_id", id), canon.Text("status", saved.Failed), canon.Text("error", explain(o.Err()))), nil
	}
	return canon.Object(canon.Text("run_id", id), canon.Text("status", saved.OK), bounded("result", o.Result)), nil
}

type resend struct {
	consent
	runName
	Prompt  int    `json:"prompt" jsonschema:"Among the run's model calls, from 1, or from -1 for the last."`
	Append  string `json:"append,omitempty" jsonschema:"A paragraph for the end of the system text."`
	Replace *struct {
		Old string `json:"old" jsonschema:"It must occur exactly once."`
		New string `json:"new"`
	} `json:"replace,omitempty"`
	Times *int `json:"times,omitempty" jsonschema:"From 1 to 5."`
}

func (d *Debugger) resend(ctx context.Context, in resend) ([]byte, error) {
	if err := in.to("sends a request to a live model"); err != nil {
		return nil, err
	}
	run, err := d.open(in.RunID)
	if err != nil {
		return nil, err
	}
	request, err := replay.Prompt(run, in.Prompt)
	if err == nil && in.Replace != nil {
		err = request.Replace(in.Replace.Old, in.Replace.New)
	}
	if err != nil {
		return nil, err
	}
	if in.Append != "" {
		request.Append(in.Append)
	}
	var replies [][]byte
	err = request.Send(ctx, replay.Destination{}, *cmp.Or(in.Times, new(1)), func(json []byte) error {
		replies = append(replies, json)
		return nil
	})
	var failure canon.Member
	if err != nil && replies == nil {
		return nil, err
	} else if err != nil { // what has been paid for is still shown
		failure = canon.Text("error", explain(err))
	}
	return canon.Object(canon.Raw("attempts", canon.Array(replies, bytes.Clone)), failure), nil
}

type reset struct {
	consent
	replayServer
}

type seek struct {
	reset
	Position int `json:"position" jsonschema:"How many replies are to lie behind the server."`
}

func seekReplay(ctx context.Context, in seek) ([]byte, error) {
	if err := in.to("discards the server's position"); err != nil {
		return nil, err
	}
	return marshal(in.port().Seek(ctx, in.Position))
}
