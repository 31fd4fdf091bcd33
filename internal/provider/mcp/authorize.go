package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider/web"
)

// OAuth is the "oauth" section of a transport, with its defaults filled in.
// Its installation_id names no more than the Grant, which the caller holds.
type OAuth struct {
	Issuer        string
	Resource      string // empty for the endpoint
	ScopeCeiling  []string
	DefaultScopes []string
	Refresh       bool // refresh_access is "when_supported", and grant_types has "refresh_token"

	Timeout          time.Duration // authorization_timeout_ms
	UnknownExpiryTTL time.Duration // the life of a token that states none

	// Requests go only to these origins, the endpoint's and the issuer's; and to
	// a private address only for one of PrivateNetworkOrigins, or for loopback
	// when the origin says so itself.
	AdditionalOrigins     []string
	PrivateNetworkOrigins []string

	ClientID         string
	MetadataDocument bool   // registration is "client_id_metadata_document"
	ClientSecret     string // for "client_secret_basic"; empty for "none"

	// RedirectURIs are the client's redirect_uris, of which the first on HTTP
	// loopback is used. Give loopback_redirect as "http://HOST/PATH": a URI with
	// no port is listened for on any free one.
	RedirectURIs []string
}

const offlineScope = "offline_access"

func (o *OAuth) exceeds(scope string) bool {
	return !slices.Contains(o.ScopeCeiling, scope) && (scope != offlineScope || !o.Refresh)
}

// Authorize runs the authorization code flow, with PKCE, for cfg.HTTP.OAuth. It
// passes show the URL for the user to open, and waits on a loopback port for
// the browser to come back.
//
// It fails with ctx's error or a *diag.Diagnostic: authorization_rejected
// if the user, a server or the configuration says no, and
// authorization_unavailable if it may be worth trying again.
func Authorize(ctx context.Context, cfg Config, show func(url string)) (*Grant, error) {
	if cfg.HTTP == nil || cfg.HTTP.OAuth == nil {
		return nil, rejected("the provider is not configured for OAuth")
	}
	timed, cancel := context.WithTimeout(ctx, cfg.HTTP.OAuth.Timeout)
	defer cancel()
	grant, err := authorize(timed, cfg.HTTP, show)
	switch {
	case err == nil:
		return grant, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case timed.Err() != nil:
		return nil, unreachable("authorization was not finished within %v", cfg.HTTP.OAuth.Timeout)
	}
	return nil, err
}

func rejected(format string, args ...any) error {
	return diag.New(diag.AuthorizationRejected, format, args...)
}

func unreachable(format string, args ...any) error {
	return diag.New(diag.AuthorizationUnavailable, format, args...)
}

func authorize(ctx context.Context, h *HTTP, show func(string)) (*Grant, error) {
	network := newOrigins(h)
	g := &Grant{oauth: *h.OAuth, resource: cmp.Or(h.OAuth.Resource, h.Endpoint), client: network.client(), refreshing: make(chan struct{}, 1)}
	scopes, err := g.chooseScopes(ctx, h.Endpoint)
	if err != nil {
		return nil, err
	}
	server, err := g.findServer(ctx, network)
	if err != nil {
		return nil, err
	}
	// Alone, it would take the place of the issuer's default scopes.
	if scopes != nil && g.oauth.Refresh && slices.Contains(server.ScopesSupported, offlineScope) && !slices.Contains(scopes, offlineScope) {
		scopes = append(slices.Clip(scopes), offlineScope)
	}
	state, verifier := rand.Text(), rand.Text()+rand.Text()
	back, err := listen(ctx, g.oauth.RedirectURIs, state)
	if err != nil {
		return nil, err
	}
	defer back.close(ctx)

	challenge := sha256.Sum256([]byte(verifier))
	page, _ := url.Parse(server.AuthorizationEndpoint) // findServer has checked it
	query := page.Query()
	for key, value := range map[string]string{
		"response_type": "code", "client_id": g.oauth.ClientID, "redirect_uri": back.uri, "state": state,
		"scope": strings.Join(scopes, " "), "resource": g.resource,
		"code_challenge": base64.RawURLEncoding.EncodeToString(challenge[:]), "code_challenge_method": "S256",
	} {
		query.Set(key, value)
	}
	if scopes == nil {
		query.Del("scope")
	}
	page.RawQuery = query.Encode()
	show(page.String())

	select {
	case query = <-back.answer:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	switch {
	case (query.Has("iss") || server.AuthorizationResponseIssParameterSupported) && query.Get("iss") != server.Issuer:
		return nil, rejected("the browser's answer does not name the configured issuer")
	case query.Has("error") || query.Get("code") == "":
		return nil, rejected("authorization was refused: %.64q", query.Get("error"))
	}
	g.tokenEndpoint = server.TokenEndpoint
	err = g.redeem(ctx, url.Values{
		"grant_type": {"authorization_code"}, "code": {query.Get("code")}, "redirect_uri": {back.uri}, "code_verifier": {verifier},
	})
	if errors.Is(err, errNoGrant) {
		return nil, rejected("%v", err)
	}
	if err != nil {
		return nil, unreachable("%v", err)
	}
	return g, nil
}

// chooseScopes asks the resource who guards it and what it needs, which is nil if nobody names a scope.
func (g *Grant) chooseScopes(ctx context.Context, endpoint string) ([]string, error) {
	challenge, err := bearerChallenge(ctx, endpoint)
	if err != nil {
		return nil, err
	}
	places := []string{challenge["resource_metadata"]}
	if places[0] == "" {
		u, _ := url.Parse(endpoint) // it has just been posted to
		root := u.Scheme + "://" + u.Host + "/.well-known/oauth-protected-resource"
		places = []string{root + strings.TrimSuffix(u.EscapedPath(), "/"), root}
	}
	var resource *oauthex.ProtectedResourceMetadata
	for _, place := range places {
		if resource, err = oauthex.GetProtectedResourceMetadata(ctx, place, g.resource, g.client); err == nil {
			break
		}
	}
	if err != nil {
		return nil, unreachable("the server's resource metadata is unusable: %s", describe(err))
	}
	sameIssuer := func(s string) bool { return strings.TrimSuffix(s, "/") == strings.TrimSuffix(g.oauth.Issuer, "/") }
	if !slices.ContainsFunc(resource.AuthorizationServers, sameIssuer) {
		return nil, rejected("the server does not name the configured issuer")
	}
	for _, scopes := range [][]string{strings.Fields(challenge["scope"]), resource.ScopesSupported, g.oauth.DefaultScopes} {
		if i := slices.IndexFunc(scopes, g.oauth.exceeds); i >= 0 {
			return nil, rejected("the scope %.64q is not in scope_ceiling", scopes[i])
		}
		if len(scopes) > 0 {
			return scopes, nil
		}
	}
	return nil, nil
}

// bearerChallenge knocks with no credential, and returns the parameters of the
// server's Bearer challenge, if it makes one.
func bearerChallenge(ctx context.Context, endpoint string) (map[string]string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint, strings.NewReader(`{"jsonrpc":"2.0","id":0,"method":"server/discover"}`))
	if err != nil {
		return nil, rejected("the endpoint is not a URL")
	}
	req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	req.Close = true
	resp, err := web.NewTransport().RoundTrip(req)
	if err != nil {
		return nil, unreachable("the server could not be reached: %s", web.Describe(err))
	}
	defer resp.Body.Close()
	challenges, _ := oauthex.ParseWWWAuthenticate(resp.Header.Values("WWW-Authenticate")) // the well-known places remain
	for _, c := range challenges {
		if c.Scheme == "bearer" {
			return c.Params, nil
		}
	}
	return map[string]string{}, nil
}

func (g *Grant) findServer(ctx context.Context, network *origins) (*oauthex.AuthServerMeta, error) {
	server, err := auth.GetAuthServerMetadata(ctx, strings.TrimSuffix(g.oauth.Issuer, "/"), g.client)
	switch {
	case err != nil:
		return nil, unreachable("the issuer's metadata is unusable: %s", describe(err))
	case server == nil:
		return nil, rejected("the issuer publishes no metadata")
	case !slices.Contains(server.CodeChallengeMethodsSupported, "S256"):
		return nil, rejected("the issuer does not offer PKCE with S256")
	case g.oauth.MetadataDocument && !server.ClientIDMetadataDocumentSupported:
		return nil, rejected("the issuer does not accept client ID metadata documents")
	case !network.allow(server.AuthorizationEndpoint) || !network.allow(server.TokenEndpoint):
		return nil, rejected("an endpoint of the issuer is refused: %v", errOrigin)
	}
	return server, nil
}

// A callback is the loopback page that the browser is sent back to.
type callback struct {
	uri    string
	answer chan url.Values
	server *http.Server
}

func listen(ctx context.Context, uris []string, state string) (*callback, error) {
	i := slices.IndexFunc(uris, func(uri string) bool { return strings.HasPrefix(uri, "http://") && ValidEndpoint(uri) })
	if i < 0 {
		return nil, rejected("the client has no loopback redirect; set loopback_redirect")
	}
	u, _ := url.Parse(uris[i]) // ValidEndpoint has parsed it
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(u.Hostname(), u.Port()))
	if err != nil {
		return nil, unreachable("the redirect port could not be opened: %v", err)
	}
	if addr, ok := listener.Addr().(*net.TCPAddr); ok {
		u.Host = net.JoinHostPort(u.Hostname(), strconv.Itoa(addr.Port))
	}
	c := &callback{uri: u.String(), answer: make(chan url.Values, 1)}
	c.server = &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Any page in the browser can reach this port; only ours knows the state.
		query := r.URL.Query()
		if r.URL.Path != cmp.Or(u.Path, "/") || subtle.ConstantTimeCompare([]byte(query.Get("state")), []byte(state)) != 1 {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Cache-Control", "no-store")
		_, _ = io.WriteString(w, "ptc has the answer. You can close this page and return to the terminal.\n")
		select {
		case c.answer <- query:
		default:
		}
	})}
	go func() { _ = c.server.Serve(listener) }() // it ends with ErrServerClosed
	return c, nil
}

// close lets the page finish, but does not wait on a browser's spare connections.
func (c *callback) close(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
	defer cancel()
	_, _ = c.server.Shutdown(ctx), c.server.Close()
}
