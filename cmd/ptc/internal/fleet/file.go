package fleet

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider/mcp"
)

const (
	maxFileBytes = 64 << 20 // ~/.claude.json also holds its owner's history
	// frontedVariable lists the files that the ptc processes above this one have read.
	frontedVariable = "PTC_MCP_FRONTED"
	// alreadyFronted is what a ptc says as it stops, and how the one above knows it through any wrapper.
	alreadyFronted = "ptc is already in front of these servers, and one of them is ptc again"
)

// A document is any client's file, as far as it concerns us.
type document struct {
	MCPServers entries `json:"mcpServers"`
	Servers    entries `json:"servers"`
	Dotted     entries `json:"mcp.servers"`
	MCP        struct {
		Servers entries `json:"servers"`
	} `json:"mcp"`
	Projects map[string]struct {
		MCPServers entries  `json:"mcpServers"`
		Disabled   []string `json:"disabledMcpServers"`
	} `json:"projects"`
}

// entries are by the server's name. Each is read apart, so that a bad one troubles no other.
type entries = map[string]jsontext.Value

// ReadFile returns the servers in an MCP client's file, by name, and the entries that cannot be used.
// One that is disabled, or is ptc mcp itself, is in neither. It fails with a *diag.Diagnostic.
func ReadFile(path string) (servers []Server, skipped []Trouble, err error) {
	text, err := jsondoc.ReadFileOrPipe(path, maxFileBytes)
	if err != nil {
		return nil, nil, diag.New(diag.ServersInvalid, "%v", err)
	}
	real, err := jsondoc.RealPath(path)
	if err != nil {
		real = path // a pipe
	}
	above := filepath.SplitList(os.Getenv(frontedVariable))
	if slices.Contains(above, real) {
		return nil, nil, diag.New(diag.ServersInvalid, "%s: %s", path, alreadyFronted)
	}
	listed, err := parse(path, text)
	if err != nil {
		return nil, nil, err
	}
	names := make([]string, 0, len(listed))
	for name := range listed {
		names = append(names, name)
	}
	slices.Sort(names)
	workspace := workspaceOf(path)
	for i, name := range mcp.Names(names, "_-") { // with no dot, so that two servers' tools cannot collide
		s, err := readEntry(listed[names[i]], workspace)
		switch {
		case errors.Is(err, errLeftOut):
		case err != nil:
			skipped = append(skipped, Trouble{name, err.Error()})
		default:
			s.Name = name
			if s.stdio != nil {
				s.stdio.Env[frontedVariable] = strings.Join(append(slices.Clip(above), real), string(filepath.ListSeparator))
			}
			servers = append(servers, s)
		}
	}
	return servers, skipped, nil
}

func parse(path string, text []byte) (entries, error) {
	text = withoutComments(bytes.TrimPrefix(text, []byte(jsondoc.BOM)))
	rules := jsondoc.Rules{Syntax: diag.ServersInvalid, Secret: true}
	at := func(offset int64) fault.Place {
		return fault.Place{Source: &fault.Source{Name: path, Text: string(text)}, Offset: min(int(offset), len(text))}
	}
	var d document
	err := unmarshal(text, &d)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, rules.NotJSON(at(syntax.ByteOffset))
	} else if shape, ok := errors.AsType[*json.SemanticError](err); ok {
		return nil, rules.Fail(diag.ServersInvalid, at(shape.ByteOffset), "this has the wrong type: servers are listed by name, as in %s", example)
	}
	all := entries{}
	found := d.Projects != nil
	add := func(more entries) {
		found = found || more != nil
		for name, entry := range more {
			all[name] = entry
		}
	}
	for _, more := range []entries{d.MCP.Servers, d.Dotted, d.Servers, d.MCPServers} {
		add(more)
	}
	if !found {
		return nil, diag.New(diag.ServersInvalid, "%s has neither mcpServers nor servers", path).WithHint("write %s", example)
	}
	// Claude Code keeps a project's own servers under its folder.
	for dir, _ := os.Getwd(); ; dir = filepath.Dir(dir) {
		project, ok := d.Projects[dir]
		add(project.MCPServers)
		for _, name := range project.Disabled {
			delete(all, name)
		}
		if ok || dir == filepath.Dir(dir) {
			return all, nil
		}
	}
}

// unmarshal passes over keys that only a client knows. So it takes ours in any letter case, or they would be lost in silence.
func unmarshal(text []byte, into any) error {
	return json.Unmarshal(text, into, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), json.MatchCaseInsensitiveNames(true))
}

const example = `{"mcpServers": {"NAME": {"command": "…", "args": ["…"]}}}`

// workspaceOf returns the project that a file belongs to. For a user's own file that is our folder.
func workspaceOf(path string) string {
	path, _ = filepath.Abs(path) // it fails only if our folder is gone, as Getwd then does
	dir := filepath.Dir(path)
	home, _ := os.UserHomeDir()
	switch folder := filepath.Base(dir); {
	case (folder == ".vscode" || folder == ".cursor") && filepath.Dir(dir) != home:
		return filepath.Dir(dir)
	case filepath.Base(path) == ".mcp.json":
		return dir
	}
	dir, _ = os.Getwd()
	return dir
}
