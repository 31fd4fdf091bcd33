package cli

import (
	"cmp"
	"path/filepath"

	"github.com/ptc/ptc/internal/config/manifest"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/provider/install"
	"github.com/ptc/ptc/internal/run/application"
	"github.com/ptc/ptc/internal/safefile"
)

func hostFlag() flag {
	return flag{name: "host-config", value: "FILE", help: "The host document, which installs providers and sets ceilings"}
}

func envFileFlag() flag {
	return flag{name: "env-file", value: "FILE", help: "NAME=VALUE lines for the host document's credentials"}
}

func authorizeFlag() flag {
	return flag{name: "authorize-mcp", value: "ALIAS", repeats: true, help: "Sign in to an MCP server with OAuth first"}
}

// configure returns what the flags say of the application at path, which is a
// manifest, a project file, or "". A project's values stand in for missing flags.
// Its fault is kept in c.projectErr, since it belongs in the envelope.
func (c *call) configure(path string) application.Config {
	project, err := manifest.ReadProject(path)
	c.projectErr = err
	if project != nil && err == nil {
		c.project = *project
	}
	return application.Config{
		Manifest:  cmp.Or(c.project.Manifest, path),
		Host:      cmp.Or(c.flag("host-config"), c.project.Host),
		Providers: c.providerOptions(),
	}
}

func (c *call) providerOptions() install.Options {
	return install.Options{
		EnvFile:   cmp.Or(c.flag("env-file"), c.project.EnvFile),
		Authorize: c.flags["authorize-mcp"],
		ShowURL: func(alias, url string) {
			c.note("To authorize %s, open this address in a browser:\n%s\n", alias, fault.Printable(url))
		},
		Warn: func(alias, text string) { c.note("warning: %s: %s\n", alias, fault.Printable(text)) },
	}
}

// projectFolder returns one of the folders under the project's artifact root, making both if need be.
func (c *call) projectFolder(name string) (string, error) {
	if err := safefile.OwnFolder(c.project.Root); err != nil {
		return "", err
	}
	folder := filepath.Join(c.project.Root, name)
	return folder, safefile.OwnFolder(folder)
}
