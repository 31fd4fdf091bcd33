package fleet

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ptc/ptc/internal/config/jsondoc"
)

// variables fills in the ${…} of one entry, and keeps the first fault.
type variables struct {
	workspace string
	server    *Server // is told the secrets
	err       error
}

// expand leaves alone what is no variable to any client, such as a shell's ${1}.
// A variable's value is a secret if private is set or its name says so.
func (v *variables) expand(text string, private bool) string {
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "${")
		inner, after, closed := strings.Cut(rest, "}")
		if !closed {
			return out.String() + text
		}
		out.WriteString(before)
		out.WriteString(v.lookUp(inner, private))
		text = after
	}
}

func (v *variables) lookUp(inner string, private bool) string {
	switch inner {
	case "workspaceFolder", "workspaceRoot":
		return v.workspace
	case "workspaceFolderBasename":
		return filepath.Base(v.workspace)
	case "userHome":
		return atHome("~")
	case "pathSeparator", "/":
		return string(filepath.Separator)
	}
	name, fallback, hasFallback := strings.Cut(strings.TrimPrefix(inner, "env:"), ":-")
	if kind, _, _ := strings.Cut(name, ":"); kind != name && (kind == "input" || kind == "config" || kind == "command" || kind == "workspaceFolder") {
		v.err = cmp.Or(v.err, fmt.Errorf("needs ${%.64s}, which only the editor can give; write ${env:NAME} in its place", name))
		return ""
	}
	if !jsondoc.IsWord(name, strings.TrimSuffix(jsondoc.Alphanumeric, jsondoc.Digits)+"_", jsondoc.Alphanumeric+"_", 256) {
		return "${" + inner + "}"
	}
	value, set := os.LookupEnv(name)
	if !set && !hasFallback {
		v.err = cmp.Or(v.err, fmt.Errorf("needs the variable %s, which is not set", name))
	}
	if private || namesSecret(name) {
		v.server.suspect(value, namesSecret(name))
	}
	return cmp.Or(value, fallback)
}

// path expands the name of a file or folder, which starts at the workspace.
func (v *variables) path(name string) string {
	if name = atHome(v.expand(name, false)); filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(v.workspace, name)
}

func atHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	return path
}
