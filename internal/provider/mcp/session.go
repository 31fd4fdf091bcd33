package mcp

import (
	"bytes"
	"context"
	"errors"
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/outcome/diag"
)

var errChanged = errors.New("the server's tools have changed")

// A session is one handshake's worth of a server. Only one over HTTP is ever replaced.
type session struct {
	*sdk.ClientSession
	dropped atomic.Bool // the server has answered its id with 404
}

func (s *session) stateless() bool { return s.InitializeResult().ProtocolVersion >= statelessVersion }

// A renewal is an attempt to replace a dropped session. All the calls that need it share it.
type renewal struct {
	done chan struct{}
	err  error
}

// current returns the session, which it replaces first if the server has dropped it.
func (s *Server) current(ctx context.Context) (*session, error) {
	if now := s.session.Load(); !now.dropped.Load() {
		return now, nil
	}
	s.mu.Lock()
	if s.renewal == nil && s.session.Load().dropped.Load() {
		s.renewal = &renewal{done: make(chan struct{})}
		go s.renew(s.renewal) //nolint:contextcheck // it must outlast any one caller
	}
	r := s.renewal
	s.mu.Unlock()
	if r == nil {
		return s.session.Load(), nil
	}
	select {
	case <-r.done:
		return s.session.Load(), r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *Server) renew(r *renewal) {
	ctx, cancel := context.WithTimeout(s.life, s.cfg.StartTimeout)
	defer cancel()
	spare, err := s.connect(ctx, handshakeVersion)
	if err == nil && s.cfg.Front == nil {
		err = s.unchanged(ctx, spare)
	}
	if errors.Is(err, errChanged) {
		s.changed.Store(true)
		s.end() // the run was promised other tools, and the next one opens the server anew
	}
	s.mu.Lock()
	if err == nil && s.Alive() {
		spare = s.session.Swap(spare)
	}
	s.renewal, r.err = nil, err
	s.mu.Unlock()
	close(r.done)
	if err == nil && s.cfg.Front != nil {
		s.watch(s.session.Load())
		s.cfg.Front.ToolsChanged()
	}
	if spare != nil {
		go func() { _ = spare.Close() }() // it waits for its own calls, which shut ends at the latest
	}
}

// unchanged checks that a new session offers what the trace says was acquired.
func (s *Server) unchanged(ctx context.Context, fresh *session) error {
	catalog, err := s.list(ctx, fresh)
	if err != nil {
		return err
	}
	for name, was := range s.bound {
		if now, ok := catalog[name]; !ok || now.flaw != "" || !sameJSON(was.InputSchema, now.InputSchema) ||
			was.structured() != now.structured() || was.structured() && !sameJSON(was.OutputSchema, now.OutputSchema) ||
			was.Description != "" && was.Description != now.Description {
			return errChanged
		}
	}
	if id := s.cfg.Snapshot; id != nil {
		digest, err := s.identify(ctx, fresh, id, catalog[id.Tool])
		if err == nil && digest != s.contentHash {
			return errChanged
		}
		return err
	}
	return nil
}

func sameJSON(a, b []byte) bool {
	a, _ = canon.JSON(a) // both have been read as JSON
	b, _ = canon.JSON(b)
	return bytes.Equal(a, b)
}

// faultOf returns a failed renewal as the fault of a call that waited for it.
func faultOf(err error) error {
	if d, ok := errors.AsType[*diag.Diagnostic](err); ok && d.Code == diag.AuthenticationRejected {
		return errUnauthorized
	} else if ok && d.Code == diag.AuthorizationRequired {
		return errNoGrant
	}
	return err
}
