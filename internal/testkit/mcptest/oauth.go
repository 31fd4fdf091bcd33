package mcptest

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"testing"
)

// Guarded is an MCP server and the authorization server whose tokens it takes.
// The user always consents. Set the first fields before the first request.
type Guarded struct {
	Scope        string         // in the challenge
	NoScope      bool           // nothing names a scope, and the issuer refuses a request that has the parameter
	ClientSecret string         // if set, the token endpoint demands it
	Metadata     map[string]any // replaces members of the issuer's metadata
	Token        map[string]any // replaces members of a token response
	Callback     url.Values     // replaces parameters of the redirect

	Endpoint, Issuer string

	mu      sync.Mutex
	consent url.Values // the authorization request
	issued  int
	revoked bool
}

// Start serves on two loopback ports until the test ends.
func (g *Guarded) Start(t testing.TB) {
	t.Helper()
	resource, issuer := http.NewServeMux(), http.NewServeMux()
	resourceServer, issuerServer := httptest.NewServer(resource), httptest.NewServer(issuer)
	t.Cleanup(resourceServer.Close)
	t.Cleanup(issuerServer.Close)
	g.Endpoint, g.Issuer = resourceServer.URL+"/mcp", issuerServer.URL

	server := &Server{Mode: Modern}
	resource.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		g.mu.Lock()
		good := !g.revoked && r.Header.Get("Authorization") == "Bearer "+g.token("access")
		g.mu.Unlock()
		if good {
			server.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", fmt.Sprintf("Bearer realm=\"mcp\", scope=%q", cmp.Or(g.Scope, "read")))
		if g.NoScope {
			w.Header().Set("WWW-Authenticate", `Bearer realm="mcp"`)
		}
		w.WriteHeader(http.StatusUnauthorized)
	})
	resource.HandleFunc("/.well-known/oauth-protected-resource/mcp", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, map[string]any{"resource": g.Endpoint, "authorization_servers": []string{g.Issuer}}, nil)
	})
	issuer.HandleFunc("/.well-known/oauth-authorization-server", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, map[string]any{
			"issuer": g.Issuer, "authorization_endpoint": g.Issuer + "/authorize", "token_endpoint": g.Issuer + "/token",
			"response_types_supported": []string{"code"}, "code_challenge_methods_supported": []string{"S256"},
		}, g.Metadata)
	})
	issuer.HandleFunc("/authorize", g.authorize)
	issuer.HandleFunc("POST /token", g.redeem)
}

// Revoke refuses the present access token. Its refresh token stays good.
func (g *Guarded) Revoke() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.revoked = true
}

// Issued returns how many access tokens have been given out.
func (g *Guarded) Issued() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.issued
}

func (g *Guarded) token(kind string) string { return fmt.Sprintf("%s-canary-%d", kind, g.issued) }

func (g *Guarded) authorize(w http.ResponseWriter, r *http.Request) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.consent = r.URL.Query()
	back := url.Values{"code": {"c1"}, "state": g.consent["state"], "iss": {g.Issuer}}
	if g.NoScope && g.consent.Has("scope") {
		back.Set("error", "invalid_scope")
	}
	maps.Copy(back, g.Callback)
	http.Redirect(w, r, g.consent.Get("redirect_uri")+"?"+back.Encode(), http.StatusFound)
}

func (g *Guarded) redeem(w http.ResponseWriter, r *http.Request) {
	g.mu.Lock()
	defer g.mu.Unlock()
	sum := sha256.Sum256([]byte(r.PostFormValue("code_verifier")))
	good := r.PostFormValue("code") == "c1" && r.PostFormValue("redirect_uri") == g.consent.Get("redirect_uri") &&
		base64.RawURLEncoding.EncodeToString(sum[:]) == g.consent.Get("code_challenge")
	if r.PostFormValue("grant_type") == "refresh_token" {
		good = r.PostFormValue("refresh_token") == g.token("refresh") // each is good once
	}
	if _, secret, _ := r.BasicAuth(); !good || secret != g.ClientSecret || r.PostFormValue("resource") != g.Endpoint {
		http.Error(w, `{"error":"invalid_grant"}`, http.StatusBadRequest)
		return
	}
	g.issued, g.revoked = g.issued+1, false
	writeJSON(w, map[string]any{
		"access_token": g.token("access"), "refresh_token": g.token("refresh"), "token_type": "Bearer", "expires_in": 3600,
	}, g.Token)
}

func writeJSON(w http.ResponseWriter, object, changes map[string]any) {
	maps.Copy(object, changes)
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(object) //nolint:errchkjson // the client reports what it missed
}

// Browse opens a page as a browser would, following its redirects.
func Browse(t testing.TB, page string) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, page, nil)
	if err != nil {
		t.Fatal(err)
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	_ = resp.Body.Close()
}
