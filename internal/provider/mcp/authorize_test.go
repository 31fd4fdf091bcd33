package mcp

import (
	"net/netip"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/testkit/mcptest"
)

func guarded(t *testing.T, g *mcptest.Guarded) Config {
	g.Start(t)
	cfg := base()
	cfg.HTTP = &HTTP{Endpoint: g.Endpoint, OAuth: &OAuth{
		Issuer: g.Issuer, ScopeCeiling: []string{"read"}, ClientID: "ptc", ClientSecret: g.ClientSecret, Refresh: true,
		RedirectURIs: []string{"http://127.0.0.1/back"}, Timeout: time.Minute, UnknownExpiryTTL: time.Hour,
	}}
	return cfg
}

func authorized(t *testing.T, cfg Config) *Server {
	t.Helper()
	grant, err := Authorize(t.Context(), cfg, func(page string) { mcptest.Browse(t, page) })
	if err != nil {
		t.Fatal(err)
	}
	cfg.HTTP.Grant = grant
	return start(t, cfg)
}

func TestGrantIsRefreshedOnceForAllCallers(t *testing.T) {
	for _, clientSecret := range []string{"", secret} {
		g := &mcptest.Guarded{ClientSecret: clientSecret}
		s := authorized(t, guarded(t, g))
		g.Revoke()
		equal(t, call(t.Context(), s, "t.big", "1"), "denied: mcp_authorization_required") // and is not sent again
		var wg sync.WaitGroup
		for range 8 {
			wg.Go(func() { equal(t, call(t.Context(), s, "t.big", "1"), `{"text":["x"]}`) })
		}
		wg.Wait()
		if g.Issued() != 2 {
			t.Errorf("%d tokens were issued, want 2", g.Issued())
		}
	}
}

func TestExpiredTokenIsRenewedBeforeUse(t *testing.T) {
	g := &mcptest.Guarded{Token: map[string]any{"expires_in": "0"}}
	s := authorized(t, guarded(t, g))
	before := g.Issued()
	equal(t, said(t, s, "t.big", "1"), "x")
	if g.Issued() != before+1 {
		t.Errorf("%d tokens were issued for one call", g.Issued()-before)
	}
}

func TestWithoutRefreshTheGrantEnds(t *testing.T) {
	g := new(mcptest.Guarded)
	cfg := guarded(t, g)
	cfg.HTTP.OAuth.Refresh = false
	_, err := Open(t.Context(), cfg)
	wantFailure(t, err, diag.AuthorizationRequired, "--authorize-mcp")
	s := authorized(t, cfg)
	g.Revoke()
	equal(t, call(t.Context(), s, "t.big", "1"), "denied: mcp_authorization_required")
	equal(t, call(t.Context(), s, "t.big", "1"), "denied: mcp_authorization_required not-sent")
}

func TestAuthorizationRefusals(t *testing.T) {
	other := new(mcptest.Guarded)
	other.Start(t)
	for part, g := range map[string]*mcptest.Guarded{
		`"admin" is not in scope_ceiling`: {Scope: "read admin"},
		"wider than scope_ceiling":        {Token: map[string]any{"scope": "read admin"}},
		"no bearer token":                 {Token: map[string]any{"token_type": "DPoP"}},
		"PKCE":                            {Metadata: map[string]any{"code_challenge_methods_supported": []string{"plain"}}},
		"additional_origins":              {Metadata: map[string]any{"token_endpoint": other.Issuer + "/token"}},
		"access_denied":                   {Callback: url.Values{"error": {"access_denied"}}},
		"the configured issuer":           {Callback: url.Values{"iss": {other.Issuer}}},
		"HTTP 400":                        {Callback: url.Values{"code": {"stale"}}},
	} {
		_, err := Authorize(t.Context(), guarded(t, g), func(page string) { mcptest.Browse(t, page) })
		wantFailure(t, err, diag.AuthorizationRejected, part)
	}
}

func TestAnswerWithAnotherStateIsIgnored(t *testing.T) {
	t.Parallel()
	g := &mcptest.Guarded{Callback: url.Values{"state": {"other"}}}
	cfg := guarded(t, g)
	cfg.HTTP.OAuth.Timeout = time.Second
	_, err := Authorize(t.Context(), cfg, func(page string) { mcptest.Browse(t, page) })
	wantFailure(t, err, diag.AuthorizationUnavailable, "not finished")
	if g.Issued() != 0 {
		t.Error("the code was redeemed")
	}
}

func TestIsPublic(t *testing.T) {
	for text, want := range map[string]bool{
		"192.0.2.1": true, "2001:db8::1": true,
		"127.0.0.1": false, "10.0.0.1": false, "::ffff:192.168.0.1": false, "100.64.0.1": false, "fe80::1": false, "fd00::1": false,
	} {
		if isPublic(netip.MustParseAddr(text)) != want {
			t.Errorf("isPublic(%s) is %v", text, !want)
		}
	}
}
