package application

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/provider/install"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/run/kernel"
)

// An assembly is a kernel, and the providers it was made for.
type assembly struct {
	*kernel.Kernel
	providers []install.Acquired
	secrets   func() []string
}

// secrets returns the credentials of the providers that have been started.
func (a *App) secrets() []string {
	if last := a.latest.Load(); last != nil {
		return last.secrets()
	}
	return nil
}

// redact removes the credentials from the words of a failure. A tool may have echoed one, and the program passed it on.
func (a *App) redact(d *diag.Diagnostic) {
	if d.Why == nil {
		return
	}
	why, secrets := *d.Why, provider.Unmistakable(a.secrets()...)
	for _, text := range []*string{&why.Message, &why.Detail, &why.Hint, &why.Clue} {
		*text = string(provider.Redact([]byte(*text), secrets...))
	}
	d.Why = &why
}

// prepare reads the credentials and obtains the OAuth grants, the first time.
// It may wait for a person, so it is on no run's clock.
func (a *App) prepare(ctx context.Context) (_ *install.Set, err error) {
	select {
	case a.lock <- struct{}{}:
		defer func() { <-a.lock }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if a.closed.Load() {
		return nil, diag.New(diag.ProviderUnavailable, "the application has been closed")
	}
	if a.set == nil {
		a.set, err = a.Plan.Prepare(ctx, a.options)
	}
	return a.set, err
}

// Kernel starts the providers that are not running, and returns the kernel for
// one run or session. Run calls it; calling it earlier finds a fault earlier.
func (a *App) Kernel(ctx context.Context) (*kernel.Kernel, error) {
	set, err := a.prepare(ctx)
	if err != nil {
		return nil, err
	}
	return a.assemble(ctx, set)
}

// current returns the last kernel, or nil if it will not do. Most runs stop here, and so take no lock.
func (a *App) current() *kernel.Kernel {
	last := a.latest.Load()
	if last == nil || a.closed.Load() || slices.ContainsFunc(last.providers, install.Acquired.Stale) {
		return nil
	}
	return last.Kernel
}

// start is Kernel for a run. It also returns when the run's clock began, for providers start on that clock.
func (a *App) start(ctx context.Context) (*kernel.Kernel, time.Time, error) {
	if k := a.current(); k != nil && ctx.Err() == nil {
		return k, time.Now(), nil
	}
	set, err := a.prepare(ctx)
	began := time.Now()
	if err != nil {
		return nil, began, err
	}
	starting, cancel := context.WithDeadline(ctx, began.Add(a.config.Limits.Duration(limits.RunDuration)))
	defer cancel()
	k, err := a.assemble(starting, set)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		d := diag.New(diag.RunTimeout, "the providers had not started in time").WithHint("%s", a.config.Limits.Advice(limits.RunDuration))
		d.ProviderActivity = true
		return nil, began, d
	}
	return k, began, err
}

func (a *App) assemble(ctx context.Context, set *install.Set) (*kernel.Kernel, error) {
	providers, err := set.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	if k := a.current(); k != nil { // another run has just done the work
		return k, nil
	}
	config := a.config
	for _, p := range providers {
		config.Providers = append(config.Providers, kernel.Provider{Running: p.Provider, Snapshot: p.Snapshot, Selector: p.Selector, Provider: record.Provider{
			Alias: p.Alias, Revision: p.Revision, Destination: string(p.Destination),
			Model: p.Model, Default: p.Default, MaxCalls: p.MaxCalls, Tools: set.Tools(&p),
		}})
	}
	k, err := kernel.New(&config)
	if err != nil {
		diag.From(err).ProviderActivity = len(providers) > 0
		return nil, err
	}
	a.latest.Store(&assembly{k, providers, set.Secrets})
	return k, nil
}

// Close ends the providers. Their pending calls fail, and so do later runs.
func (a *App) Close() error {
	a.lock <- struct{}{}
	defer func() { <-a.lock }()
	a.closed.Store(true)
	if a.set == nil {
		return nil
	}
	return a.set.Close()
}
