package fleet

import (
	"encoding/base64"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/provider/mcp"
)

// A Server says how to start or reach one MCP server.
type Server struct {
	// Name is before the dot in the names of its tools. With none, they keep their own.
	Name string

	stdio   *mcp.Stdio
	http    *mcp.HTTP
	offers  func(tool string) bool // nil for all
	secrets []string
	keys    []string // the secrets that are surely so, and that no other server may say either
}

// OfCommand returns the stdio server that a command line starts. Whoever typed the
// line would otherwise have run it directly, so it gets our folder and environment.
func OfCommand(argv []string) Server {
	s := Server{stdio: command(argv[0], argv[1:], ".")}
	s.trustFlags(argv[1:])
	return s
}

func command(name string, args []string, dir string) *mcp.Stdio {
	if strings.Contains(name, "/") && !filepath.IsAbs(name) {
		if path, err := filepath.Abs(filepath.Join(dir, name)); err == nil {
			name = path
		}
	}
	return &mcp.Stdio{Command: name, Args: args, Dir: dir, Attached: true, Grace: 250 * time.Millisecond, StderrBytes: 8 << 10}
}

// OfURL returns the HTTP server at an address. It fails with a *diag.Diagnostic that does not quote it.
func OfURL(address string) (Server, error) {
	var s Server
	if err := s.setURL(address); err != nil {
		return Server{}, diag.New(diag.InvalidArguments, "the server %v", err)
	}
	return s, nil
}

func (s *Server) setURL(address string) error {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("has a URL that is malformed, or is neither http nor https")
	}
	s.http = new(mcp.HTTP)
	if u.User != nil {
		password, _ := u.User.Password()
		pair := base64.StdEncoding.EncodeToString([]byte(u.User.Username() + ":" + password))
		s.http.Auth = []mcp.Auth{{Scheme: "basic", Secret: pair}}
		s.trustKeys(password, pair)
	}
	for name, values := range u.Query() {
		if provider.NamesSecret(name) {
			s.trustKeys(values...)
		}
	}
	u.User, u.Fragment = nil, ""
	s.http.Endpoint = u.String()
	return nil
}

// trust notes secrets.
func (s *Server) trust(values ...string) { s.secrets = withSecrets(s.secrets, values) }

func (s *Server) trustKeys(values ...string) {
	s.trust(values...)
	s.keys = withSecrets(s.keys, values)
}

// withSecrets adds values to secrets. A word that honest data could hold by chance is none.
func withSecrets(secrets, values []string) []string {
	for _, value := range provider.Unmistakable(values...) {
		if len(value) >= 8 && !slices.Contains(secrets, value) {
			secrets = append(secrets, value)
		}
	}
	return secrets
}

func (s *Server) trustVariable(name, value string, literal bool) {
	secrets := provider.Variable{Names: []string{name}, Value: value, Literal: literal}.Secrets()
	s.trust(secrets...)
	s.trustKeys(provider.SecretsWithin(value)...)
	if provider.NamesSecret(name) {
		s.trustKeys(secrets...)
	}
}

// trustFlags notes the values of flags such as --api-key, and the password in an address.
func (s *Server) trustFlags(args []string) {
	for i, arg := range args {
		flag, value, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		if strings.HasPrefix(flag, "-") && provider.NamesSecret(flag) && !strings.HasPrefix(value, "-") {
			s.trustVariable(flag, value, true)
		}
		s.trustKeys(provider.SecretsWithin(arg)...)
	}
}

// trustInherited notes the secrets in our own environment, all of which a stdio server gets.
func (s *Server) trustInherited() {
	if s.stdio == nil {
		return
	}
	s.secrets, s.keys = slices.Clip(s.secrets), slices.Clip(s.keys) // the caller has them too
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if provider.NamesSecret(name) {
			s.trustVariable(name, value, false)
		}
		s.trust(provider.SecretsWithin(value)...)
	}
}
