// Package app runs an application from Go: load its manifest once, and run it
// any number of times, on the path that "ptc run" takes.
//
// Runs share compiled code and providers, and nothing else. Each has its own
// heap, clock and quotas. To evaluate programs without a manifest, use package ptc.
//
// A program whose host document installs a wasm provider must call
// sandbox.Main first in its main function.
package app

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/ptc/ptc"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/outcome/envelope"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/provider/install"
	"github.com/ptc/ptc/internal/run/application"
	"github.com/ptc/ptc/internal/toolgate"
	"github.com/ptc/ptc/lang"
)

// Config is what the host gives an application. Every field is optional.
type Config struct {
	Host     string // the path of the host document, as for --host-config
	EnvFile  string // as for --env-file
	Override string // as for --component-override-descriptor

	// Tools are providers written in Go, by alias. A manifest selects an alias
	// for its workflow or its missions, as it would one of the host document's.
	Tools map[string][]ptc.Tool
}

// An App is a loaded application. It is safe for concurrent use.
type App application.Handle

// Load checks and compiles the application whose manifest is at path, and
// starts its providers. They outlive ctx, and end with Close.
func Load(ctx context.Context, path string, c Config) (*App, error) {
	tools := make(map[string][]provider.Capability, len(c.Tools))
	for alias, list := range c.Tools {
		tools[alias] = make([]provider.Capability, len(list))
		for i, t := range list {
			tools[alias][i] = toolgate.Handle(t).Tool().Capability
		}
	}
	loaded, err := application.Load(ctx, application.Config{
		Manifest: path, Host: c.Host, Override: c.Override, NoInput: true,
		Providers: install.Options{EnvFile: c.EnvFile}, Tools: tools,
	})
	if err != nil {
		return nil, explained(err)
	}
	if _, err := loaded.Kernel(ctx); err != nil {
		_ = loaded.Close() // err says what matters
		return nil, explained(err)
	}
	return (*App)(application.HandleOf(loaded)), nil
}

// Run runs the workflow once. The input is Go data that stands for a JSON
// object: a map, a struct with json tags, or a json.RawMessage. If it is nil,
// the manifest's own input is read.
//
// The Outcome is never nil, and describes a failure too. The error quotes no
// run-time value. If a program was at fault, and the run is not private,
// errors.As finds a *lang.Error that says more.
func (a *App) Run(ctx context.Context, input any) (*Outcome, error) {
	loaded, request := (*application.Handle)(a).App(), application.Request{Ref: envelope.NewRef()}
	var err error
	if request.Input, err = loaded.Manifest.GoInput(ctx, input); err != nil {
		return outcomeOf(loaded.Refuse(&request, err))
	}
	return outcomeOf(loaded.Run(ctx, request))
}

func outcomeOf(end *application.Outcome) (*Outcome, error) {
	o := &Outcome{Result: end.Value(), Pending: pendingCalls(end.Pending), envelope: &end.Envelope}
	if o.Pending == nil { // the last attempt has them all
		o.Prints = end.Prints
	}
	if end.Err() != nil {
		o.Code = string(end.Errors[0].Code)
	}
	return o, explained(end.Err())
}

// Close ends the providers. Their pending calls fail, and so do later runs.
func (a *App) Close() error { return explained((*application.Handle)(a).App().Close()) }

// An Outcome is how a run ended.
type Outcome struct {
	Result  json.RawMessage // canonical JSON; nil after a failure
	Code    string          // of a failure, such as "run_timeout"; "ptc docs commands" lists them
	Prints  []string        // the lines that the workflow printed
	Pending []PendingCall   // of a run that has paused

	envelope *envelope.Envelope
}

// Envelope returns what "ptc run --envelope" would write. That of a private run lacks the result.
func (o *Outcome) Envelope() json.RawMessage {
	if o.envelope == nil {
		return nil
	}
	return o.envelope.JSON()
}

// A failure is a diagnostic, worded as the command would.
type failure struct{ d *diag.Diagnostic }

func explained(err error) error {
	if err == nil {
		return nil
	}
	return failure{diag.From(err)}
}

func (f failure) Error() string { return strings.TrimSpace(f.d.Error() + "\n" + f.d.Explain(false)) }

func (f failure) Unwrap() []error {
	switch why := f.d.Why; {
	case why != nil && why.Reason != "" && !f.d.Private:
		return []error{f.d, lang.ErrorOf(why)}
	case why != nil && (f.d.Code == diag.RunCanceled || f.d.Code == diag.RunSuspended) && why.Cause != nil: // which is no secret
		return []error{f.d, why.Cause}
	}
	return []error{f.d}
}
