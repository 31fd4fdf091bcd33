package install

import (
	"context"
	"errors"
	"time"

	"github.com/ptc/ptc/internal/config/manifest"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
)

// A Model is one live model, opened for a command that asks it something outside any run.
type Model struct {
	set    *Set
	choice *choice
	tool   provider.Capability
}

// OpenModel opens the llm installation alias, for data that may be private. Close it.
func (d *Document) OpenModel(ctx context.Context, alias string, private bool, o Options) (*Model, error) {
	if d == nil || d.install[alias] == nil {
		return nil, blame(unknown(alias, d.sorted()), alias, "declaration", nil)
	}
	if source := d.install[alias].Source; source != "llm" {
		return nil, blame(diag.New(diag.SelectionInvalid, "%q has the source %s, and a live model is needed", alias, source), alias, opSelection, nil)
	}
	plan, err := d.Select(manifest.Request{Workflow: []manifest.Selection{{Name: alias}}, Limits: d.ceilings, Private: private})
	if err != nil {
		return nil, err
	}
	set, err := plan.Prepare(ctx, o)
	if err != nil {
		return nil, err
	}
	acquired, err := set.Acquire(ctx)
	if err != nil {
		return nil, errors.Join(err, set.Close())
	}
	return &Model{set: set, choice: plan.choices[0], tool: acquired[0].Provider.Capabilities()[0]}, nil
}

// Ask sends a request, and returns the response as a program would get it.
func (m *Model) Ask(ctx context.Context, request []byte, patience time.Duration) ([]byte, error) {
	timed, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	response, err := m.tool.Call(timed, request)
	if err == nil || ctx.Err() != nil {
		return response, ctx.Err()
	}
	code, detail := diag.ConnectivityTimeout, "the model did not answer within "+patience.String()
	if failure, ok := errors.AsType[*provider.Error](err); ok {
		code, detail = diag.ConnectivityRejected, failure.Details
		if failure.Reason == provider.AuthenticationFailed {
			code = diag.AuthenticationRejected
		} else if failure.Retryable {
			code = diag.ConnectivityUnavailable
		}
	}
	return nil, m.choice.explain(opConnectivity, diag.New(code, "%s", detail))
}

// Close drops the model's connections.
func (m *Model) Close() { _ = m.set.Close() } // that cannot fail
