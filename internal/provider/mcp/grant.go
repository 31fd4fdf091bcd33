package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/provider/web"
)

// A Grant is what Authorize obtained. It lives in memory only, refreshes itself
// if the configuration allows, and may serve any number of Servers on the
// endpoint it was made for.
type Grant struct {
	oauth         OAuth
	resource      string
	tokenEndpoint string
	client        *http.Client

	refreshing chan struct{} // held during a refresh; a refresh token may be good only once
	current    atomic.Pointer[tokens]
}

type tokens struct {
	access, refresh string
	renewAt         time.Time // a little before expiry
	expiresAt       time.Time
	rejected        atomic.Bool // the server answered 401
	previous        string      // the access token before, which a call in flight may carry
}

// Secrets returns the tokens, so that a record can leave them out. A nil Grant has none.
func (g *Grant) Secrets() []string {
	if g == nil {
		return nil
	}
	t := g.current.Load()
	return []string{t.access, t.refresh, t.previous}
}

func (t *tokens) goodUntil(limit time.Time) bool {
	return !t.rejected.Load() && time.Now().Before(limit)
}

// fresh returns tokens that are fit to send, or errNoGrant.
func (g *Grant) fresh(ctx context.Context) (*tokens, error) {
	if t := g.current.Load(); t.goodUntil(t.renewAt) {
		return t, nil
	}
	select {
	case g.refreshing <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	done := make(chan error, 1)
	// The refresh outlasts an impatient caller, or a rotated token would be lost.
	go func() {
		defer func() { <-g.refreshing }()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), g.oauth.Timeout)
		defer cancel()
		done <- g.refresh(ctx)
	}()
	select {
	case err := <-done:
		if t := g.current.Load(); err == nil || t.goodUntil(t.expiresAt) {
			return t, nil
		}
		return nil, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (g *Grant) refresh(ctx context.Context) error {
	old := g.current.Load()
	if old.goodUntil(old.renewAt) {
		return nil // another call has seen to it
	}
	if old.refresh == "" {
		return errNoGrant
	}
	err := g.redeem(ctx, url.Values{"grant_type": {"refresh_token"}, "refresh_token": {old.refresh}})
	if errors.Is(err, errNoGrant) { // asking again would not help
		spent := &tokens{access: old.access, previous: old.previous, expiresAt: old.expiresAt}
		spent.rejected.Store(old.rejected.Load())
		g.current.Store(spent)
	}
	return err
}

// redeem trades a code or a refresh token for tokens, and keeps them. Its error
// wraps errNoGrant if the authorization server's answer is final.
func (g *Grant) redeem(ctx context.Context, form url.Values) error {
	form.Set("resource", g.resource)
	if g.oauth.ClientSecret == "" {
		form.Set("client_id", g.oauth.ClientID)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, g.tokenEndpoint, strings.NewReader(form.Encode()))
	if err != nil {
		return errors.New("the token endpoint is not a URL")
	}
	req.Header = http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Accept": {"application/json"}}
	if g.oauth.ClientSecret != "" {
		req.SetBasicAuth(url.QueryEscape(g.oauth.ClientID), url.QueryEscape(g.oauth.ClientSecret))
	}
	resp, err := g.client.Do(req)
	if err != nil {
		return errors.New("the token request failed: " + describe(err))
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(web.Limit(resp.Body, 1<<20))
	switch status := resp.StatusCode; {
	case err != nil || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		return fmt.Errorf("the token endpoint gave no whole answer (HTTP %d)", status)
	case status != http.StatusOK:
		return fmt.Errorf("%w: the token endpoint answered HTTP %d", errNoGrant, status)
	}
	return g.keep(body, form.Get("refresh_token"))
}

func (g *Grant) keep(body []byte, refresh string) error {
	var reply struct {
		Access    string         `json:"access_token"`
		Type      string         `json:"token_type"`
		Refresh   string         `json:"refresh_token"`
		Scope     string         `json:"scope"`
		ExpiresIn jsontext.Value `json:"expires_in"` // some servers quote it
	}
	if json.Unmarshal(body, &reply) != nil || !web.FitsHeader(reply.Access) || !strings.EqualFold(reply.Type, "bearer") {
		return fmt.Errorf("%w: the token endpoint gave no bearer token", errNoGrant)
	}
	if slices.ContainsFunc(strings.Fields(reply.Scope), g.oauth.exceeds) {
		return fmt.Errorf("%w: the token's scope is wider than scope_ceiling", errNoGrant)
	}
	life, err := time.ParseDuration(strings.Trim(string(reply.ExpiresIn), `"`) + "s")
	if err != nil {
		life = g.oauth.UnknownExpiryTTL
	}
	now := time.Now()
	t := &tokens{access: reply.Access, expiresAt: now.Add(life), renewAt: now.Add(life - min(life/10, 30*time.Second))}
	if g.oauth.Refresh {
		if t.refresh = reply.Refresh; t.refresh == "" {
			t.refresh = refresh
		}
	}
	if old := g.current.Load(); old != nil {
		t.previous = old.access
	}
	g.current.Store(t)
	return nil
}
