package fleet

import (
	"encoding/base64"
	"errors"
	"net/url"
	"path/filepath"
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
	secrets []string // kept out of what it says
	keys    []string // those that are named as secrets, and are kept out of what any server says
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
		if namesSecret(name) {
			s.trust(values...)
		}
	}
	u.User, u.Fragment = nil, ""
	s.http.Endpoint = u.String()
	return nil
}

// trust notes values that are named as secrets.
func (s *Server) trust(values ...string) {
	for _, value := range values {
		s.suspect(value, true)
	}
}

// suspect notes what may be a secret. A word that honest data could hold by chance is none.
func (s *Server) suspect(value string, isNamedSo bool) {
	if len(value) < 8 || len(provider.Unmistakable(value)) == 0 || provider.IsSetting(value) {
		return
	}
	s.secrets = append(s.secrets, value)
	if isNamedSo {
		s.keys = append(s.keys, value)
	}
}

// trustPassword notes that of a URL, such as a database's.
func (s *Server) trustPassword(address string) {
	if u, err := url.Parse(address); err == nil {
		password, _ := u.User.Password()
		s.trust(password)
	}
}

// trustFlags notes the values of flags such as --api-key.
func (s *Server) trustFlags(args []string) {
	for i, arg := range args {
		flag, value, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		if strings.HasPrefix(flag, "-") && namesSecret(flag) && !strings.HasPrefix(value, "-") {
			s.trust(value)
		}
		s.trustPassword(arg)
	}
}

// namesSecret reports whether a variable, a flag or a parameter is named as credentials are.
func namesSecret(name string) bool {
	name = strings.ToUpper(name)
	for word := range strings.FieldsSeq("KEY TOKEN SECRET PASS AUTH CREDENTIAL COOKIE") {
		if strings.Contains(name, word) {
			return true
		}
	}
	return strings.HasSuffix(name, "_PAT")
}
