package cli

import (
	"cmp"
	"context"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider/install"
	"github.com/ptc/ptc/internal/run/application"
)

func doctorCommand() command {
	return command{
		name:     "doctor",
		operands: "[MANIFEST]",
		summary:  "Report whether an application's providers are ready",
		about:    "Without --connect or --cache it reads no credential and contacts nothing.",
		flags: []flag{
			hostFlag(), envFileFlag(), authorizeFlag(),
			{name: "connect", help: "Contact each selected provider: one short request to a model, discovery from an MCP server"},
			{name: "show-model-selectors", help: "Add each model's selector, unless it holds an address"},
			{name: "cache", value: "ALIAS", help: "Instead, send a model five long prompts, and exit 0 if it caches their prefix"},
			envelopeFlag(),
		},
		exclusive: [][]string{{"cache", "connect"}, {"cache", "show-model-selectors"}, {"cache", "envelope"}},
		run:       doctor,
	}
}

func doctor(ctx context.Context, c *call) error {
	config := c.configure(c.operand())
	if c.has("connect") && c.projectErr == nil && (config.Manifest == "" || config.Host == "") {
		return c.command.misuse("--connect needs a manifest and --host-config")
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	if c.has("cache") {
		return c.probeCache(ctx, config)
	}
	return c.answer(func() ([]byte, error) {
		doc, app, err := patient(ctx, config)
		if err != nil {
			return nil, err
		}
		var plan *install.Plan
		if app != nil {
			plan = app.Plan
		}
		c.values = plan != nil && !plan.Private() // what a provider said is the finding
		report, failure := doc.Doctor(ctx, plan, install.DoctorOptions{
			Options: config.Providers, Connect: c.has("connect"), ShowSelectors: c.has("show-model-selectors"),
		})
		if report == nil {
			return nil, failure
		}
		if failure == nil && c.has("connect") && !c.has("authorize-mcp") { // which would ask the person twice
			if err := missingTool(ctx, app); err != nil {
				return nil, err
			}
		}
		application := install.Check{Name: "application", Status: "pass", Code: "valid"}
		if plan == nil {
			application.Status, application.Code = "skipped", "not_requested"
		}
		report.Checks = append([]install.Check{
			{Name: "runtime", Status: "pass", Code: "supported"},
			application,
			{Name: "viewer", Status: "pass", Code: "available"}, // it is built in
		}, report.Checks...)
		result, err := canonical(report)
		return result, cmp.Or(err, failure)
	})
}

// patient returns what doctor examines. Either may be nil.
func patient(ctx context.Context, config application.Config) (*install.Document, *application.App, error) {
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
	return app.Host, app, nil
}

// missingTool starts the providers together, as a run would, to find a component that needs a tool it is not granted.
func missingTool(ctx context.Context, app *application.App) error {
	_, err := app.Kernel(ctx)
	_ = app.Close() // the probes have judged each provider
	if err != nil && diag.From(err).Code == diag.CapabilityRequirementMissing {
		return err
	}
	return nil
}

func (c *call) probeCache(ctx context.Context, config application.Config) error {
	if c.projectErr != nil {
		return c.projectErr
	}
	if config.Host == "" {
		return c.command.misuse("--cache needs --host-config")
	}
	doc, err := config.LoadHost()
	if err != nil {
		return err
	}
	report, err := doc.ProbeCache(ctx, c.flag("cache"), config.Providers)
	if err != nil {
		return err
	}
	result, err := canonical(report)
	if err = cmp.Or(err, c.print("%s\n", result)); err != nil || report.Verdict == install.Cached {
		return err
	}
	if report.Verdict == install.NotCached {
		c.note("No repeat reported a cached token. An Anthropic model needs \"cache\": true in the host document.\n")
	} else {
		c.note("The control reported as many cached tokens as the repeats, although its prefix was new.\n")
	}
	return exitStatus(1)
}
