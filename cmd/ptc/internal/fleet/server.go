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
	secrets []string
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
		s.trust(password, pair)
	}
	for name, values := range u.Query() {
		if provider.NamesSecret(name) {
			s.trust(values...)
		}
	}
	u.User, u.Fragment = nil, ""
	s.http.Endpoint = u.String()
	return nil
}

// trust notes secrets. A word that honest data could hold by chance is none.
func (s *Server) trust(values ...string) {
	for _, value := range provider.Unmistakable(values...) {
		if len(value) >= 8 && !slices.Contains(s.secrets, value) {
			s.secrets = append(s.secrets, value)
		}
	}
}

func (s *Server) trustVariable(name, value string, literal bool) {
	s.trust(provider.Variable{Names: []string{name}, Value: value, Literal: literal}.Secrets()...)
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
		s.trust(provider.SecretsWithin(arg)...)
	}
}

// trustInherited notes the secrets in our own environment, all of which a stdio server gets.
func (s *Server) trustInherited() {
	if s.stdio == nil {
		return
	}
	s.secrets = slices.Clip(s.secrets) // the caller has them too
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if provider.NamesSecret(name) {
			s.trustVariable(name, value, false)
		}
		s.trust(provider.SecretsWithin(value)...)
	}
}
