package cli

import (
	"cmp"
	"context"

	"github.com/ptc/ptc/internal/diag"
	"github.com/ptc/ptc/internal/host"
	"github.com/ptc/ptc/internal/pipeline"
)

func doctorCommand() command {
	return command{
		name:     "doctor",
		operands: "[MANIFEST]",
		summary:  "Report whether an application's providers are ready",
		about:    "Without --connect it reads no credential and contacts nothing.",
		flags: []flag{
			hostFlag(), envFileFlag(), authorizeFlag(),
			{name: "connect", help: "Contact each selected provider: one token from a model, discovery from an MCP server"},
			{name: "show-model-selectors", help: "Add each model's selector, unless it holds an address"},
			envelopeFlag(),
		},
		run: doctor,
	}
}

func doctor(ctx context.Context, c *call) error {
	config := c.configure(c.operand(0))
	if c.has("connect") && c.projectErr == nil && (config.Manifest == "" || config.Host == "") {
		return c.command.misuse("--connect needs a manifest and --host-config")
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	return c.answer(func() ([]byte, error) {
		doc, plan, err := patient(ctx, config)
		if err != nil {
			return nil, err
		}
		report, failure := doc.Doctor(ctx, plan, host.DoctorOptions{
			Options: config.Providers, Connect: c.has("connect"), ShowSelectors: c.has("show-model-selectors"),
		})
		if report == nil {
			return nil, failure
		}
		application := host.Check{Name: "application", Status: "pass", Code: "valid"}
		if plan == nil {
			application.Status, application.Code = "skipped", "not_requested"
		}
		report.Checks = append([]host.Check{
			{Name: "runtime", Status: "pass", Code: "supported"},
			application,
			{Name: "viewer", Status: "warn", Code: "optional_unavailable"},
		}, report.Checks...)
		result, err := canonical(report)
		return result, cmp.Or(err, failure)
	})
}

// patient returns what doctor examines. Either may be nil.
func patient(ctx context.Context, config pipeline.Config) (*host.Document, *host.Plan, error) {
	if config.Manifest == "" {
		doc, err := config.LoadHost()
		return doc, nil, err
	}
	app, err := examine(ctx, config)
	if err != nil {
		if d := diag.From(err); d.Code.Entry().Phase == "application" {
			d.Source = nil // as in PtcRunner's envelopes
		}
		return nil, nil, err
	}
	return app.Host, app.Plan, nil
}
