package cli

import (
	"context"

	"github.com/ptc/ptc/internal/provider/install"
)

func modelsCommand() command {
	return command{
		name:     "models",
		operands: "[PROJECT]",
		summary:  "List what a host document installs",
		flags:    []flag{hostFlag(), envelopeFlag()},
		run:      listModels,
	}
}

func listModels(_ context.Context, c *call) error {
	config := c.configure(c.operand())
	switch {
	case c.projectErr != nil:
	case len(c.operands) > 0 && c.project.Manifest == "":
		return c.command.misuse("%s is not a project file; a host document goes after --host-config", c.operands[0])
	case config.Host == "":
		return c.command.misuse("--host-config FILE is required")
	}
	return c.answer(func() ([]byte, error) {
		doc, err := config.LoadHost()
		if err != nil {
			return nil, err
		}
		return canonical(map[string][]install.Installation{"installations": doc.Installations()})
	})
}
