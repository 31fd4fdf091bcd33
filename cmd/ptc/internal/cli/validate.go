package cli

import (
	"context"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/run/application"
)

func validateCommand() command {
	return command{
		name:     "validate",
		operands: "MANIFEST",
		summary:  "Check and compile an application, and print its digests",
		about: "It calls no entry, reads no credential and starts no provider. So it explains\n" +
			"the faults of a private application or input, which a run does not. What the\n" +
			"checker finds in the components is printed as warnings.",
		flags:     []flag{hostFlag(), inputFlag(), privateInputFlag(), overrideFlag(), envelopeFlag()},
		exclusive: [][]string{{"input", "private-input"}},
		run: func(ctx context.Context, c *call) error {
			config := c.configureRun()
			return c.answer(func() ([]byte, error) {
				app, err := examine(ctx, config)
				if err != nil {
					return nil, err
				}
				if err := app.CheckCalls(); err != nil {
					return nil, err
				}
				for _, found := range app.Findings(ctx) {
					c.note("warning: %s", found.Explain(true))
				}
				return app.Digests().JSON(), nil
			})
		},
	}
}

// examine loads an application that will not run, so even a private one's faults are explained.
func examine(ctx context.Context, config application.Config) (*application.App, error) {
	app, err := application.Load(ctx, config)
	if err != nil {
		diag.From(err).Private = false
	}
	return app, err
}
