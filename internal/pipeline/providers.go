package pipeline

import (
	"context"
	"slices"

	"github.com/ptc/ptc/internal/diag"
	"github.com/ptc/ptc/internal/host"
	"github.com/ptc/ptc/internal/kernel"
)

// An assembly is a kernel, and the providers it was made for.
type assembly struct {
	*kernel.Kernel
	providers []host.Acquired
	secrets   []string
}

// secrets returns the credentials of the providers that have been started.
func (a *App) secrets() []string {
	if last := a.latest.Load(); last != nil {
		return last.secrets
	}
	return nil
}

// prepare reads the credentials and obtains the OAuth grants, the first time.
// It may wait for a person, so it is on no run's clock.
func (a *App) prepare(ctx context.Context) (_ *host.Set, err error) {
	select {
	case a.lock <- struct{}{}:
		defer func() { <-a.lock }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if a.closed {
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

func (a *App) assemble(ctx context.Context, set *host.Set) (*kernel.Kernel, error) {
	providers, err := set.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	// The last kernel will do unless a provider has restarted, or keeps state for each run.
	same := func(x, y host.Acquired) bool { return x.Provider == y.Provider }
	if last := a.latest.Load(); last != nil && slices.EqualFunc(last.providers, providers, same) {
		return last.Kernel, nil
	}
	config := a.config
	config.Providers = providers
	k, err := kernel.New(&config)
	if err != nil {
		diag.From(err).ProviderActivity = len(providers) > 0
		return nil, err
	}
	a.latest.Store(&assembly{k, providers, set.Secrets()})
	return k, nil
}

// Close ends the providers. Their pending calls fail, and so do later runs.
func (a *App) Close() error {
	a.lock <- struct{}{}
	defer func() { <-a.lock }()
	if a.closed = true; a.set == nil {
		return nil
	}
	return a.set.Close()
}
