package install

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/provider/mcp"
	"github.com/ptc/ptc/internal/record"
)

// Options are what the command line adds to the two documents.
type Options struct {
	EnvFile   string                   // --env-file; read only if a selected provider needs a variable
	Authorize []string                 // --authorize-mcp: aliases
	ShowURL   func(alias, url string)  // asks a person to open url; required with Authorize
	Warn      func(alias, text string) // is told what a provider passes over; may be nil
}

// supplies are what one recipe needs from outside the documents.
type supplies struct {
	alias   string
	secrets map[string]string  // by credential name
	probed  *record.ModelUsage // what a model's probe has used
	grant   *mcp.Grant
	warn    func(alias, text string)
	peer    provider.Provider // what the recipe needs, once that is open
}

// The operations that bring a selection to life, as diagnostics and doctor name them.
const (
	opLocal         = "local"
	opSelection     = "selection"
	opCredentials   = "credentials"
	opAuthorization = "authorization"
	opConnectivity  = "connectivity"
	opAcquisition   = "acquisition"
)

// Prepare checks this machine, reads the selected providers' credentials, and
// obtains their OAuth grants. It starts no provider. Since it may wait for a
// person, call it before a run's clock starts.
func (p *Plan) Prepare(ctx context.Context, o Options) (*Set, error) {
	return p.prepare(ctx, o, func(string, string) {})
}

// prepare tells passed of each operation that has succeeded for an alias.
func (p *Plan) prepare(ctx context.Context, o Options, passed func(alias, operation string)) (*Set, error) {
	for _, alias := range o.Authorize {
		if !slices.ContainsFunc(p.choices, func(c *choice) bool { return c.Alias == alias && c.authorize != nil }) {
			return nil, diag.New(diag.InvalidArguments, "--authorize-mcp must name a selected MCP provider whose transport has oauth")
		}
	}
	if err := p.preflight(ctx, passed); err != nil {
		return nil, err
	}
	s := &Set{cleanup: p.limits.Duration(limits.ProviderCleanupTimeout), advice: p.limits.Advice(limits.ProviderCleanupTimeout), lock: make(chan struct{}, 1)}
	v := vault{envFile: o.EnvFile, secrets: map[string]string{}}
	for _, c := range p.choices {
		if err := v.fetch(p.doc.credentials, c.credentials); err != nil {
			return nil, c.explain(opCredentials, err)
		}
		passed(c.Alias, opCredentials)
		sl := &slot{choice: c, supplies: supplies{alias: c.Alias, secrets: v.secrets, warn: o.Warn}}
		s.slots = append(s.slots, sl)
		if c.secrets != nil {
			s.secrets = append(s.secrets, c.secrets(&sl.supplies)...)
		}
	}
	for _, sl := range s.slots {
		if sl.authorize != nil && !slices.Contains(o.Authorize, sl.Alias) {
			return nil, sl.blame(opAuthorization, diag.New(diag.AuthorizationRequired, "%q needs OAuth, and tokens are never stored", sl.Alias).
				WithHint("add --authorize-mcp %s", sl.Alias))
		}
	}
	for _, sl := range s.slots {
		if sl.authorize == nil {
			continue
		}
		if err := sl.authorize(ctx, &sl.supplies, func(url string) { o.ShowURL(sl.Alias, url) }); err != nil {
			return nil, sl.explain(opAuthorization, err)
		}
		passed(sl.Alias, opAuthorization)
	}
	return s, nil
}

func (p *Plan) preflight(ctx context.Context, passed func(alias, operation string)) error {
	for _, c := range p.choices {
		if err := p.checkLocally(ctx, c.installation); err != nil {
			return c.explain(opLocal, err)
		}
		passed(c.Alias, opLocal)
	}
	return nil
}

// checkLocally gives up on a check that hangs, as one on a lost network disk would.
func (p *Plan) checkLocally(ctx context.Context, in *installation) error {
	done := make(chan error, 1)
	go func() { done <- in.preflight() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(p.limits.Duration(limits.LocalPreflightTimeout)):
		return diag.New(diag.LocalCheckTimeout, "the files that %q needs were not read in time", in.Alias).
			WithHint("%s", p.limits.Advice(limits.LocalPreflightTimeout))
	}
}

// explain ties a provider's failure to its selection, and leaves a context's error alone.
func (c *choice) explain(operation string, err error) error {
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	d := new(*diag.From(err)) // a provider may give each of its selections the same one
	d.ProviderActivity = operation != opLocal && operation != opCredentials
	return c.blame(operation, d)
}
