package mcp

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/ptc/ptc/internal/provider"
)

// Config is an mcp installation, with its defaults filled in and narrowed by
// the manifest and the run's limits. It has Stdio or HTTP.
type Config struct {
	Stdio *Stdio
	HTTP  *HTTP

	Tools    []Tool // every mapping of the host document, withheld ones too
	Snapshot *SnapshotIdentity
	// Front stands in for both, for a server that we stand in front of: all that it lists is visible.
	Front *Front

	// StartTimeout covers the handshake, the catalog and the snapshot call. It
	// is start_timeout_ms for stdio, and for HTTP the host's own timeout_ms.
	StartTimeout    time.Duration
	Timeout         time.Duration // of one call
	MaxCatalogTools int
	MaxResultBytes  int // of a result as the program receives it

	Warn func(text string) // is told of a tool that is skipped; may be nil

	ear *ear // of an open server, if it is fronted
}

// Front makes a Server behave as its own clients expect. A call gives its plain value, and fails in the server's words.
// The server's hints say which tools only read, and it may speak to the provider.Listener of a call.
type Front struct {
	Prefix       string                 // of each tool's name
	Secrets      []string               // in the place of all that the transport holds, since most of that is settings
	Screen       *provider.Screen       // outlasts a restart, as a program's values do; may be nil
	Offers       func(name string) bool // chooses among the server's tools; nil for all
	ToolsChanged func()                 // says that it is time to Relist; it must not block
}

// A Tool maps one of the server's tools to a capability.
type Tool struct {
	Upstream        string // the server's name for it
	Name            string // "as"
	Effect          provider.Effect
	Description     string // empty for the server's
	ModelVisible    bool
	BoundedFeedback bool // error_feedback is "bounded"
	Withheld        bool // left out of "allow": the server must have it, but it is no capability
}

// SnapshotIdentity names the call that says which content a server holds.
type SnapshotIdentity struct {
	Tool  string // the Upstream of a read tool
	Field string // the member of its result that is a "sha256:" digest
}

// Stdio is a server that runs as a child process.
type Stdio struct {
	Command            string // absolute, or a bare name on PATH
	Args               []string
	Dir                string            // "cwd", resolved against the host document's folder
	Env                map[string]string // no name is a ReservedVariable
	Secrets            []string          // those in Env, which also carries settings
	InheritEnvironment bool
	Attached           bool              // it gets our whole environment under Env
	Log                func(line string) // is given its stderr, without secrets; may be nil
	Grace              time.Duration     // between closing stdin, SIGTERM and SIGKILL
	StderrBytes        int               // how much is kept to explain a failure to start
}

// HTTP is a server reached over streamable HTTP. It has Auth or OAuth, or neither.
type HTTP struct {
	Endpoint string // a ValidEndpoint, or for a fronted server any HTTP URL
	SSE      bool   // it has the transport of 2024-11-05; only for a fronted server, which may turn out to have the other
	Auth     []Auth
	OAuth    *OAuth
	Grant    *Grant // from Authorize; without one, an OAuth server is authorization_required
}

// Auth is one static credential. The secret is sent as it is.
type Auth struct {
	Scheme string // "bearer", "basic" or "api_key"
	Header string // for "api_key"; a ValidAuthHeader
	Secret string
}

const inherited = " HOME LOGNAME PATH SHELL TERM USER "

// ReservedVariable reports whether we set name in a child's environment
// ourselves, so that a binding may not.
func ReservedVariable(name string) bool {
	return name == "LC_ALL" || strings.Contains(inherited, " "+name+" ")
}

// ValidAuthHeader reports whether name is a header name that neither HTTP nor
// the protocol needs for itself.
func ValidAuthHeader(name string) bool {
	switch name = strings.ToLower(name); name {
	case "", "accept", "accept-encoding", "connection", "content-encoding", "content-length", "content-type", "expect", "host",
		"keep-alive", "last-event-id", "te", "traceparent", "trailer", "transfer-encoding", "upgrade":
		return false
	}
	return !strings.HasPrefix(name, "mcp-") && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789!#$%&'*+-.^_`|~") == ""
}

// ValidEndpoint reports whether endpoint is an HTTPS URL, or an HTTP one on a
// loopback address, with no user name or fragment.
func ValidEndpoint(endpoint string) bool {
	u, err := url.Parse(endpoint)
	return err == nil && u.Hostname() != "" && u.User == nil && u.Fragment == "" &&
		(u.Scheme == "https" || u.Scheme == "http" && loopback(u.Hostname()))
}

func loopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

func (a Auth) set(h http.Header) {
	switch a.Scheme {
	case "bearer":
		h.Set("Authorization", "Bearer "+a.Secret)
	case "basic":
		h.Set("Authorization", "Basic "+a.Secret)
	default:
		h.Set(a.Header, a.Secret)
	}
}

// wireLimit bounds one message. A server may send a result twice, as text and
// as structure, and escape every character that is not ASCII.
// A fronted one may list all its tools on one page.
func (c *Config) wireLimit() int {
	if c.Front != nil {
		return max(4*c.MaxResultBytes, c.heaviest().bytes)
	}
	return 8*c.MaxResultBytes + 1<<20
}

// discoveryTimeout is how long a child's silence may last before it is taken for an older server.
// A fronted one has minutes to start, and somebody is waiting.
func (c *Config) discoveryTimeout() time.Duration {
	if c.Front != nil {
		return min(c.StartTimeout/2, 3*time.Second)
	}
	return c.StartTimeout / 2
}

// startLimit names the time that start-up has, and its key.
func (c *Config) startLimit() string {
	if c.Front != nil {
		return c.StartTimeout.String()
	}
	key := "ceilings.timeout_ms"
	if c.Stdio != nil {
		key = "transport.start_timeout_ms"
	}
	return c.StartTimeout.String() + ", the host document's " + key
}

func (c *Config) transport() string {
	if c.Stdio != nil {
		return "stdio"
	}
	return "streamable_http"
}
