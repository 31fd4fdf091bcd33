package install

import (
	"bytes"
	"cmp"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/provider/mcp"
)

// A transport is the way to an MCP server, with names in place of its secrets.
type transport struct {
	credentials []string
	oauth       bool
	bind        func(*supplies) mcp.Config // puts the secrets in
	secrets     func(*supplies) []string   // see driver
}

func (d *Document) readTransport(n jsondoc.Node, timeout time.Duration) transport {
	if n.Need("type").OneOf("stdio", "streamable_http") == "stdio" {
		return d.readStdio(n)
	}
	return d.readHTTP(n, timeout)
}

func (d *Document) readStdio(n jsondoc.Node) transport {
	n = n.Object("type", "command", "args", "cwd", "env", "inherit_environment", "start_timeout_ms", "grace_ms", "stderr_bytes")
	stdio := mcp.Stdio{
		Command: systemText(n.Need("command")), Dir: or(n.Get("cwd"), d.folder, d.path),
		InheritEnvironment: or(n.Get("inherit_environment"), true, jsondoc.Node.Bool),
		Grace:              milliseconds(or(n.Get("grace_ms"), 250, between(0, 30_000))),
		StderrBytes:        int(or(n.Get("stderr_bytes"), 65_536, between(0, maxCallBytes))),
	}
	for _, arg := range n.Get("args").Items(256) {
		stdio.Args = append(stdio.Args, arg.Match("a string with no zero byte", func(s string) bool { return !strings.ContainsRune(s, 0) }))
	}
	start := milliseconds(or(n.Get("start_timeout_ms"), 5000, between(1, maxTimeoutMS)))
	bindings := map[string]string{}
	for variable, m := range n.Get("env").Members(256) {
		if !isVariable(variable) {
			m.Fail("must have as its key %s", variableRule)
		}
		if mcp.ReservedVariable(variable) {
			m.Fail("cannot be bound: ptc sets that variable itself")
		}
		if bytes.HasPrefix(m.Raw(), []byte(`"`)) {
			m.Fail("must be an object").WithHint(`write {"binding": "NAME"}, and add "NAME": {"literal": "its value"} to "credentials"`)
		}
		bindings[variable] = d.binding(m.Object("binding").Need("binding"))
	}
	secrets := func(s *supplies) (all []string) {
		for variable, name := range bindings {
			v := provider.Variable{Names: []string{variable, name}, Value: s.secrets[name], Literal: d.credentials[name].literal != ""}
			all = append(all, v.Secrets()...)
		}
		return all
	}
	return transport{credentials: slices.Sorted(maps.Values(bindings)), secrets: secrets, bind: func(s *supplies) mcp.Config {
		bound := stdio
		bound.Env, bound.Secrets = map[string]string{}, secrets(s)
		for variable, name := range bindings {
			bound.Env[variable] = s.secrets[name]
		}
		return mcp.Config{Stdio: &bound, StartTimeout: start}
	}}
}

func (d *Document) readHTTP(n jsondoc.Node, timeout time.Duration) transport {
	n = n.Object("type", "endpoint", "auth", "oauth", "allow_insecure_loopback")
	n.Get("allow_insecure_loopback").Bool() // PtcRunner needs it for what we always allow
	endpoint := secureURL(n.Need("endpoint"))
	auth := d.readAuth(n.Get("auth"))
	oauth := optional(n.Get("oauth"), d.readOAuth)
	t := transport{oauth: oauth != nil}
	for _, a := range auth {
		t.credentials = append(t.credentials, a.Secret)
	}
	if oauth != nil && len(auth) > 0 {
		n.Fail("must have auth or oauth, not both")
	}
	if oauth != nil && oauth.ClientSecret != "" {
		t.credentials = append(t.credentials, oauth.ClientSecret)
	}
	t.bind = func(s *supplies) mcp.Config {
		bound := mcp.HTTP{Endpoint: endpoint, Grant: s.grant}
		for _, a := range auth {
			a.Secret = s.secrets[a.Secret]
			bound.Auth = append(bound.Auth, a)
		}
		if oauth != nil {
			bound.OAuth = new(*oauth)
			bound.OAuth.ClientSecret = s.secrets[oauth.ClientSecret]
		}
		return mcp.Config{HTTP: &bound, StartTimeout: timeout}
	}
	t.secrets = func(s *supplies) []string { return t.bind(s).HTTP.Secrets() }
	return t
}

func secureURL(n jsondoc.Node) string {
	return n.Match("an https URL, or an http one on a loopback address, with no user name or fragment", mcp.ValidEndpoint)
}

// readAuth leaves the name of a credential in each Secret.
func (d *Document) readAuth(n jsondoc.Node) []mcp.Auth {
	var all []mcp.Auth
	taken := map[string]bool{}
	for _, item := range n.Items(8) {
		a := mcp.Auth{Scheme: item.Need("scheme").OneOf("bearer", "basic", "api_key")}
		if a.Scheme == "api_key" {
			a.Header = item.Object("scheme", "binding", "header").Need("header").
				Match("a header name that neither HTTP nor MCP uses itself", mcp.ValidAuthHeader)
		} else {
			item.Object("scheme", "binding")
		}
		header := http.CanonicalHeaderKey(cmp.Or(a.Header, "Authorization"))
		if taken[header] {
			item.Fail("sets the header %s, as an earlier entry does", header)
		}
		taken[header], a.Secret = true, d.binding(item.Need("binding"))
		all = append(all, a)
	}
	return all
}

// readOAuth leaves the name of a credential, if any, in ClientSecret.
func (d *Document) readOAuth(n jsondoc.Node) mcp.OAuth {
	n = n.Object("installation_id", "issuer", "scope_ceiling", "client", "default_scopes", "resource",
		"refresh_access", "authorization_timeout_ms", "unknown_expiry_ttl_ms", "network")
	n.Need("installation_id").Text(1, 256)
	network := n.Get("network").Object("additional_origins", "private_network_origins")
	o := mcp.OAuth{
		Issuer: secureURL(n.Need("issuer")), Resource: secureURL(n.Get("resource")),
		ScopeCeiling: distinct(n.Need("scope_ceiling"), 0, 64, func(n jsondoc.Node) string {
			return n.Match("a scope: visible ASCII, without quotes or backslashes", func(s string) bool {
				return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\\' })
			})
		}),
		Refresh:               n.Get("refresh_access").OneOf("none", "when_supported") == "when_supported",
		Timeout:               milliseconds(or(n.Get("authorization_timeout_ms"), 300_000, between(1, 3_600_000))),
		UnknownExpiryTTL:      milliseconds(or(n.Get("unknown_expiry_ttl_ms"), 300_000, between(1, 86_400_000))),
		AdditionalOrigins:     distinct(network.Get("additional_origins"), 0, 32, secureURL),
		PrivateNetworkOrigins: distinct(network.Get("private_network_origins"), 0, 32, secureURL),
	}
	o.DefaultScopes = distinct(n.Get("default_scopes"), 0, 64, func(n jsondoc.Node) string {
		return n.Match("one of scope_ceiling", func(s string) bool { return slices.Contains(o.ScopeCeiling, s) })
	})
	d.readClient(n.Need("client"), &o)
	return o
}

func (d *Document) readClient(n jsondoc.Node, o *mcp.OAuth) {
	n = n.Object("registration", "client_id", "token_endpoint_auth_method", "client_secret_binding", "grant_types", "loopback_redirect", "redirect_uris")
	o.MetadataDocument = n.Need("registration").OneOf("pre_registered", "client_id_metadata_document") == "client_id_metadata_document"
	o.ClientID = n.Need("client_id").Text(1, 2048)
	if n.Get("token_endpoint_auth_method").OneOf("none", "client_secret_basic") == "client_secret_basic" {
		o.ClientSecret = d.binding(n.Need("client_secret_binding"))
	} else if secret := n.Get("client_secret_binding"); secret.Present() {
		secret.Fail(`needs "token_endpoint_auth_method": "client_secret_basic"`)
	}
	if list := n.Get("grant_types"); list.Present() {
		grants := distinct(list, 1, 2, func(n jsondoc.Node) string { return n.OneOf("authorization_code", "refresh_token") })
		if !slices.Contains(grants, "authorization_code") {
			list.Fail("must include authorization_code")
		}
		o.Refresh = o.Refresh && slices.Contains(grants, "refresh_token")
	}
	loopback, uris := n.Get("loopback_redirect"), n.Get("redirect_uris")
	if present(loopback, uris) != 1 {
		n.Fail("must have exactly one of loopback_redirect and redirect_uris")
	}
	o.RedirectURIs = distinct(uris, 1, 16, secureURL)
	if loopback = loopback.Object("host", "path"); loopback.Present() {
		u := url.URL{
			Scheme: "http", Host: net.JoinHostPort(loopback.Need("host").OneOf("127.0.0.1", "::1", "localhost"), "0"),
			Path: loopback.Need("path").Match(`a path that starts with "/"`, func(s string) bool { return strings.HasPrefix(s, "/") }),
		}
		o.RedirectURIs = []string{u.String()}
	}
}
