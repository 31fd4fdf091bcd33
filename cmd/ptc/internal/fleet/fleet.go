// Package fleet holds the servers that ptc mcp stands in front of when it has no
// manifest. It reads the file in which MCP clients list them, starts them side by
// side, and starts again those that die. One in trouble never stops the others.
package fleet

import (
	"context"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/ptc/ptc/internal/provider"
)

// A Trouble is a server that cannot be used, or only in part. Why continues its name, and holds no secret or URL.
type Trouble struct{ Name, Why string }

// Running is a server that can be called.
type Running struct {
	Name, Instructions string
	Tools              []provider.Capability
}

// A State is the fleet at one time, in the order given to Start. Nothing may change it.
type State struct {
	Servers  []Running
	Troubles []Trouble
}

// Options apply to every server.
type Options struct {
	CallTimeout    time.Duration // a minute, if 0
	MaxResultBytes int           // 16 MiB, if 0
	Stderr         io.Writer     // gets the lines that the servers print there; may be nil
	// Changed is called when a State that was handed out lacks a server or has old tools. It may call State, but not Close. It may be nil.
	Changed func()
}

// A Fleet is a set of started servers. Its methods may be called from many goroutines.
type Fleet struct {
	options Options
	members []*member
	keys    []string // of them all, since each child has our whole environment and may read the file
	life    context.Context
	end     context.CancelFunc
	tending sync.WaitGroup
	logging sync.Mutex

	mu    sync.Mutex // also guards the members
	state *State     // nil if it is out of date
	seen  bool       // a State has been handed out
}

// Start starts the servers and returns at once. They live until Close, or until ctx ends.
func Start(ctx context.Context, servers []Server, o Options) *Fleet {
	f := &Fleet{options: o}
	f.life, f.end = context.WithCancel(ctx)
	for _, s := range servers {
		f.keys = append(f.keys, s.keys...)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, s := range servers {
		s.trustInherited()
		m := &member{Server: s, why: "is still starting"}
		f.members = append(f.members, m)
		f.launch(m)
	}
	return f
}

// Wait returns when every server is up or has failed, or when ctx ends.
func (f *Fleet) Wait(ctx context.Context) {
	for _, m := range f.members {
		f.mu.Lock()
		settled := m.settled
		f.mu.Unlock()
		select {
		case <-settled:
		case <-ctx.Done():
		}
	}
}

// State returns the same pointer while nothing has changed. It starts the servers
// that are down and due, and waits a little for those that were well until they died.
func (f *Fleet) State(ctx context.Context) *State {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, m := range f.members {
		f.revive(m)
	}
	for _, m := range f.members {
		if m.starting && time.Now().Before(m.patience) {
			settled, patience := m.settled, m.patience
			f.mu.Unlock()
			select {
			case <-settled:
			case <-time.After(time.Until(patience)):
			case <-ctx.Done():
			}
			f.mu.Lock()
		}
	}
	if f.state == nil {
		f.state = new(State)
		for _, m := range f.members {
			if m.server != nil {
				f.state.Servers = append(f.state.Servers, m.running)
			}
			if m.why != "" {
				f.state.Troubles = append(f.state.Troubles, Trouble{m.Name, m.why})
			}
		}
	}
	f.seen = true
	return f.state
}

// Secrets returns what the servers were trusted with, and no record may hold.
func (f *Fleet) Secrets() (all []string) {
	for _, m := range f.members {
		all = append(all, m.secrets...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// Close ends every server, and waits until their processes are gone.
func (f *Fleet) Close() error {
	f.mu.Lock()
	f.end()
	f.mu.Unlock()
	f.tending.Wait()
	return nil
}
