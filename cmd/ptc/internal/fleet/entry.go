package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/provider/install"
	"github.com/ptc/ptc/internal/provider/mcp"
	"github.com/ptc/ptc/internal/provider/web"
)

var errLeftOut = errors.New("is disabled, or is ptc itself")

// An entry is one server in a file. Keys that only its client knows are passed over.
type entry struct {
	Type     string `json:"type"`
	Disabled bool   `json:"disabled"`
	Enabled  *bool  `json:"enabled"`

	DisabledTools []string `json:"disabledTools"`
	ExcludeTools  []string `json:"excludeTools"`
	IncludeTools  []string `json:"includeTools"`

	Command string             `json:"command"`
	Args    []scalar           `json:"args"`
	Env     map[string]*scalar `json:"env"`
	EnvFile string             `json:"envFile"`
	Cwd     string             `json:"cwd"`

	URL       string            `json:"url"`
	ServerURL string            `json:"serverUrl"`
	Headers   map[string]scalar `json:"headers"`
}

// offers reports whether the person has left a tool switched on.
func (e *entry) offers(tool string) bool {
	isOff := slices.Contains(e.DisabledTools, tool) || slices.Contains(e.ExcludeTools, tool)
	return !isOff && (e.IncludeTools == nil || slices.Contains(e.IncludeTools, tool))
}

// A scalar is a string, or a number or a boolean as it was written.
type scalar string

func (s *scalar) UnmarshalJSON(raw []byte) error {
	if kind := jsontext.Value(raw).Kind(); kind == '0' || kind == 't' || kind == 'f' {
		*s = scalar(raw)
		return nil
	}
	return json.Unmarshal(raw, (*string)(s))
}

// readEntry fails with words that continue the server's name.
func readEntry(raw jsontext.Value, workspace string) (s Server, err error) {
	var e entry
	if shape, ok := errors.AsType[*json.SemanticError](unmarshal(raw, &e)); ok {
		switch {
		case shape.JSONPointer == "":
			return s, errors.New("is not an object")
		case !utf8.Valid(raw):
			return s, errors.New("has text that is not UTF-8; save the file as UTF-8")
		}
		return s, fmt.Errorf("has the wrong type of value at %.64s", shape.JSONPointer[1:])
	}
	s.offers = e.offers
	v := &variables{workspace: workspace, server: &s}
	kind := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(e.Type))
	if kind == "local" { // Copilot's word
		kind = "stdio"
	}
	e.Command, e.URL = strings.TrimSpace(e.Command), cmp.Or(e.URL, e.ServerURL)
	switch {
	case e.Disabled, e.Enabled != nil && !*e.Enabled:
		return s, errLeftOut
	case !slices.Contains([]string{"", "stdio", "http", "streamablehttp", "sse"}, kind):
		return s, fmt.Errorf("has the type %.32q, and ptc knows stdio, http and sse", e.Type)
	case e.Command != "" && (kind == "" || kind == "stdio"):
		err = e.readCommand(&s, v)
	case e.URL != "" && kind != "stdio":
		if err = e.readURL(&s, v); err == nil {
			s.http.SSE = kind == "sse"
		}
	case kind == "":
		return s, errors.New("has neither a command nor a url")
	case kind == "stdio":
		return s, errors.New("has no command")
	default:
		return s, errors.New("has no url")
	}
	if errors.Is(err, errLeftOut) {
		return s, err
	}
	return s, cmp.Or(v.err, err)
}

func (e *entry) readCommand(s *Server, v *variables) error {
	var args []string
	// Cursor takes a whole line for the command. A path may have spaces of its own.
	if words := strings.Fields(e.Command); len(words) > 1 && len(e.Args) == 0 && !strings.ContainsAny(words[0], "/$") && !strings.ContainsAny(e.Command, `"'\`) {
		e.Command = words[0]
		for _, word := range words[1:] {
			e.Args = append(e.Args, scalar(word))
		}
	}
	for _, arg := range e.Args {
		args = append(args, v.expand(string(arg), false))
	}
	s.stdio = command(atHome(v.expand(e.Command, false)), args, v.path(e.Cwd))
	if isGateway(s.stdio.Command, args) {
		return errLeftOut
	}
	s.trustFlags(args)
	s.stdio.Env = map[string]string{}
	if e.EnvFile != "" {
		text, err := jsondoc.ReadFile(v.path(e.EnvFile), 1<<20)
		if err == nil {
			s.stdio.Env, err = install.ParseEnv(string(text), `\n`, "\n", `\r`, "\r") // as the editors read it
		}
		if err != nil {
			return fmt.Errorf("has an envFile that cannot be read: %w", err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(e.Env)) {
		if value := e.Env[name]; value != nil {
			s.stdio.Env[name] = v.expand(string(*value), true)
		}
	}
	for name, value := range s.stdio.Env {
		s.trustVariable(name, value, true) // expand has seen to what was not
	}
	s.stdio.Command = onPath(s.stdio.Command, s.stdio.Env["PATH"])
	return nil
}

// onPath finds a bare command on an entry's own PATH, which people set because a desktop client has a short one.
func onPath(command, path string) string {
	for _, dir := range filepath.SplitList(path) {
		if found, err := exec.LookPath(filepath.Join(dir, command)); err == nil && filepath.IsAbs(dir) && !strings.Contains(command, "/") {
			return found
		}
	}
	return command
}

// isGateway reports whether a command line is ptc mcp, by any name that this executable has.
func isGateway(command string, args []string) bool {
	if len(args) == 0 || args[0] != "mcp" {
		return false
	}
	self, _ := os.Executable() // without it, the name must do
	a, errA := os.Stat(self)
	b, errB := os.Stat(command)
	return filepath.Base(command) == "ptc" || errA == nil && errB == nil && os.SameFile(a, b)
}

func (e *entry) readURL(s *Server, v *variables) error {
	if err := s.setURL(v.expand(e.URL, false)); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(e.Headers)) {
		value := strings.TrimSpace(v.expand(string(e.Headers[name]), true))
		if name == "" || strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r) }) {
			return errors.New("has a header whose name HTTP does not allow") // a whole header may have been put there
		}
		if value == "" || !mcp.ValidAuthHeader(name) { // the protocol sets the others, such as Accept
			continue
		}
		if !web.FitsHeader(value) {
			return fmt.Errorf("has a line break or another control character in its header %.64s", name)
		}
		s.http.Auth = append(s.http.Auth, mcp.Auth{Scheme: "api_key", Header: name, Secret: value})
		// A version is often a date, which results hold too.
		if lower := strings.ToLower(name); !strings.Contains(lower, "version") && lower != "user-agent" {
			if _, token, ok := strings.Cut(value, " "); ok && strings.HasSuffix(lower, "authorization") {
				value = token
			}
			s.trust(value)
			if provider.NamesSecret(name) {
				s.trustKeys(value)
			}
		}
	}
	return nil
}
