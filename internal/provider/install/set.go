package install

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
)

// A Set holds a plan's providers. Any number of runs may share it at once.
type Set struct {
	secrets []string // of all the slots
	cleanup time.Duration
	advice  string // on raising cleanup

	lock   chan struct{} // not a mutex, so that a run can stop waiting
	slots  []*slot
	closed bool
}

type slot struct {
	*choice
	supplies supplies
	provider provider.Provider // nil until it is opened
	record   json.RawMessage
}

// Acquired is one selection, ready for one run.
type Acquired struct {
	Installation
	Destination Destination
	Provider    provider.Provider // the Set closes it
	Snapshot    json.RawMessage   // its entry in the trace's connector_snapshots; canonical
	Model       bool              // its one capability is provider.ModelRequest
	Default     bool              // it is the model whose config says "default"
	MaxCalls    int               // of a model; 0 for no cap of its own

	perRun bool
}

// Secrets returns the credentials that are no mere settings, and the OAuth tokens in use.
func (s *Set) Secrets() []string {
	all := slices.Clip(s.secrets)
	for _, sl := range s.slots {
		all = append(all, sl.supplies.grant.Secrets()...)
	}
	return all
}

// Tools returns the capabilities of a, whose answers hold no secret of the Set.
// One provider may come upon another's, as a server of files does in an env file.
func (s *Set) Tools(a *Acquired) []provider.Capability {
	tools := a.Provider.Capabilities()
	if len(s.Secrets()) == 0 {
		return tools
	}
	tools = slices.Clone(tools)
	screen := new(provider.Screen)
	for i, tool := range tools {
		tools[i].Recall = screen.Recall
		tools[i].Call = func(ctx context.Context, args json.RawMessage) (json.RawMessage, error) {
			if err := screen.Admit(tool.Effect, args); err != nil && !a.Model {
				return nil, err
			}
			answer, err := tool.Call(ctx, args)
			secrets := provider.Unmistakable(s.Secrets()...)
			return screen.Redact(answer, secrets...), redactError(err, secrets)
		}
	}
	return tools
}

// redactError returns err itself unless its words hold a secret.
func redactError(err error, secrets []string) error {
	if err == nil {
		return nil
	}
	failure := provider.Error{Reason: provider.DomainError, Details: err.Error()}
	if e, ok := errors.AsType[*provider.Error](err); ok {
		failure = *e
	}
	safe := string(provider.Redact([]byte(failure.Details), secrets...))
	if safe == failure.Details {
		return err
	}
	failure.Details = safe
	return &failure
}

// Stale reports whether another run needs a new Acquire: the provider has died, or keeps state for each run.
func (a Acquired) Stale() bool { return a.perRun || !running(a.Provider) }

// Acquire returns the providers for one run, in the manifest's order with the
// workflow's first. The first call starts them, concurrently; a later one
// starts only those that have died, and is otherwise cheap. ctx covers only the
// starting. After a failure the Set must still be closed.
func (s *Set) Acquire(ctx context.Context) ([]Acquired, error) {
	select {
	case s.lock <- struct{}{}:
		defer func() { <-s.lock }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if s.closed {
		return nil, diag.New(diag.ProviderUnavailable, "the providers have been closed")
	}
	for _, dependent := range []bool{false, true} {
		if err := s.open(ctx, dependent); err != nil {
			return nil, err
		}
	}
	all := make([]Acquired, len(s.slots))
	for i, sl := range s.slots {
		all[i] = Acquired{
			Installation: sl.Installation, Destination: Destination(sl.at.Destination),
			Provider: sl.provider, Snapshot: sl.record, Model: sl.model, Default: sl.preferred, MaxCalls: sl.maxCalls,
		}
		if stateful, ok := sl.provider.(provider.PerRun); ok {
			all[i].Provider, all[i].perRun = stateful.ForRun(), true
		}
	}
	return all, nil
}

// open starts the providers that do, or do not, need another. The first
// failure stops the rest.
func (s *Set) open(ctx context.Context, dependent bool) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var wg sync.WaitGroup
	var once sync.Once
	var first error
	for _, sl := range s.slots {
		if len(sl.needs) > 0 != dependent || running(sl.provider) {
			continue
		}
		if dependent {
			sl.supplies.peer = s.slots[sl.peer].provider
		}
		wg.Go(func() {
			if err := sl.start(ctx); err != nil {
				once.Do(func() { first = err })
				stop()
			}
		})
	}
	wg.Wait()
	return first
}

func running(p provider.Provider) bool {
	mortal, ok := p.(provider.Mortal)
	return p != nil && (!ok || mortal.Alive())
}

func (sl *slot) start(ctx context.Context) error {
	if sl.provider != nil {
		_ = sl.provider.Close(ctx) // it is dead already
		sl.provider = nil
	}
	p, err := sl.open(ctx, &sl.supplies)
	if err != nil {
		return sl.explain(opAcquisition, err)
	}
	sl.provider, sl.record = p, sl.snapshot(p.Acquisition())
	return nil
}

// Close ends every provider, concurrently, within provider_cleanup_timeout_ms.
// Calls still pending fail. A second Close does nothing.
func (s *Set) Close() error {
	s.lock <- struct{}{}
	defer func() { <-s.lock }()
	s.closed = true
	ctx, cancel := context.WithTimeout(context.Background(), s.cleanup)
	defer cancel()
	var wg sync.WaitGroup
	errs := make([]error, len(s.slots))
	for i, sl := range s.slots {
		if p := sl.provider; p != nil {
			sl.provider = nil
			wg.Go(func() { errs[i] = s.cleanupFault(sl, p.Close(ctx)) })
		}
	}
	wg.Wait()
	return cmp.Or(errs...)
}

func (s *Set) cleanupFault(sl *slot, err error) error {
	if err == nil {
		return nil
	}
	d := diag.New(diag.ProviderCleanupFailed, "%q could not be closed", sl.Alias).WithDetail("%q could not be closed: %v", sl.Alias, err)
	if errors.Is(err, context.DeadlineExceeded) {
		d = diag.New(diag.ProviderCleanupTimeout, "%q did not close in time, and was cut off", sl.Alias).WithHint("%s", s.advice)
	}
	d.ProviderActivity = true
	return sl.blame("cleanup", d)
}
