package mcphttp

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A table holds the sessions of one Serve.
type table struct {
	ctx      context.Context
	open     func() (*mcp.Server, func())
	timeouts timeouts

	mu   sync.Mutex
	byID map[string]*session // one that is starting or ending still has its place
}

// A session is one client's server.
type session struct {
	transport *mcp.StreamableServerTransport
	peer      *mcp.ServerSession
	ctx       context.Context // cancelling it is the one way to end the session
	cancel    context.CancelFunc
	ended     chan struct{}

	mu       sync.Mutex
	greeted  bool // a request has followed initialize
	requests int  // under way; a call's request lasts as long as its client waits
	expiry   *time.Timer
}

// start returns a new session, which has been entered.
func (t *table) start() (*session, error) {
	s := &session{transport: &mcp.StreamableServerTransport{SessionID: rand.Text()}, ended: make(chan struct{}), requests: 1}
	s.ctx, s.cancel = context.WithCancel(t.ctx)
	if err := t.add(s); err != nil {
		s.cancel()
		return nil, err
	}
	end := func() {}
	defer func() { go t.watch(s, end) }() // also if open panics
	server, end := t.open()
	server.AddReceivingMiddleware(s.cancelAtEnd)
	server.AddSendingMiddleware(s.cancelAtEnd)
	var err error
	s.peer, err = server.Connect(s.ctx, s.transport, nil)
	return s, err
}

func (t *table) add(s *session) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.ctx.Err() != nil:
		return errors.New("ptc mcp is shutting down")
	case len(t.byID) >= maxSessions:
		return fmt.Errorf("ptc mcp has its limit of %d sessions; close a client, or wait until one has been idle for %.0f minutes",
			maxSessions, t.timeouts.idle.Minutes())
	}
	t.byID[s.transport.SessionID] = s
	return nil
}

// watch waits until s is cancelled or its server closes it, and frees all that it had.
func (t *table) watch(s *session, end func()) {
	if s.peer != nil {
		context.AfterFunc(s.ctx, func() { _ = s.peer.Close() })
		_ = s.peer.Wait() // whatever the cause, there is nobody left to tell
	}
	s.cancel()
	s.mu.Lock()
	s.stopExpiry()
	s.mu.Unlock()
	end()
	t.mu.Lock()
	delete(t.byID, s.transport.SessionID)
	t.mu.Unlock()
	close(s.ended)
}

// wait returns when every session has ended. t.ctx must have, so that none is added.
func (t *table) wait() {
	t.mu.Lock()
	sessions := slices.Collect(maps.Values(t.byID))
	t.mu.Unlock()
	for _, s := range sessions {
		<-s.ended
	}
}

// enter returns the session of that id, which is not idle until leave. If there is none it returns nil.
func (t *table) enter(id string) *session {
	t.mu.Lock()
	s := t.byID[id]
	t.mu.Unlock()
	if s == nil || s.ctx.Err() != nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests++
	s.greeted = true
	s.stopExpiry()
	return s
}

// leave ends a request. If it was the last, the session is idle from now.
func (t *table) leave(s *session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	patience := t.timeouts.handshake
	if s.greeted {
		patience = t.timeouts.idle
	}
	s.requests--
	if s.requests == 0 && s.ctx.Err() == nil {
		s.expiry = time.AfterFunc(patience, s.cancel)
	}
}

func (s *session) stopExpiry() {
	if s.expiry != nil {
		s.expiry.Stop()
	}
}

// close returns when the session's place is free again.
func (s *session) close() {
	s.cancel()
	<-s.ended
}

// cancelAtEnd is needed because the SDK closes a session by waiting for its calls, in both directions.
func (s *session) cancelAtEnd(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, r mcp.Request) (mcp.Result, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(s.ctx, cancel)()
		return next(ctx, method, r)
	}
}
