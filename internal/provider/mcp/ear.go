package mcp

import (
	"context"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/provider"
)

const maxHeardBytes = 1 << 20

// An ear takes what a fronted server says unasked to whom it concerns. A nil one is deaf.
type ear struct {
	cfg    *Config
	asking atomic.Int32 // requests that we have yet to answer

	mu    sync.Mutex
	calls map[int64]*caller // that are under way, by token
	last  int64
}

// A caller is a call under way, and whoever stands behind it.
type caller struct {
	cfg      *Config
	ctx      context.Context
	clock    *clock
	listener provider.Listener // may be nil
	token    int64             // of its progress
}

func (e *ear) join(ctx context.Context, c *clock) *caller {
	if e == nil {
		return nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.last++
	e.calls[e.last] = &caller{cfg: e.cfg, ctx: ctx, clock: c, listener: provider.ListenerFrom(ctx), token: e.last}
	return e.calls[e.last]
}

func (e *ear) leave(c *caller) {
	if e != nil {
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.calls, c.token)
	}
}

// takes reports whether a message was for the ear. during is the call on whose own stream it came, or nil. It does not block.
func (e *ear) takes(text []byte, o *outline, during *caller, reply func([]byte)) bool {
	if e == nil || !o.method || o.size > maxHeardBytes {
		return false
	}
	var m struct {
		ID     jsontext.Value `json:"id"`
		Method string         `json:"method"`
		Params jsontext.Value `json:"params"`
	}
	if json.Unmarshal(text, &m, jsontext.AllowInvalidUTF8(true)) != nil {
		return false
	}
	answer := func(result []byte) {
		reply([]byte(`{"jsonrpc":"2.0","id":` + string(m.ID) + `,"result":` + string(result) + `}`))
	}
	switch {
	case m.Method == "notifications/progress":
		e.progress(m.Params)
	// A change may fall between the first list and the subscription.
	case m.Method == "notifications/tools/list_changed", m.Method == "notifications/subscriptions/acknowledged":
		e.cfg.Front.ToolsChanged()
	case m.ID == nil || e.asking.Load() >= maxOpenRequests:
		return false
	case m.Method == "ping": // the SDK does not read the stream that watch opens
		e.later(func() { answer([]byte("{}")) })
	case m.Method == elicitMethod:
		suspects := []*caller{during}
		if during == nil {
			suspects = e.ofOneListener()
		}
		e.later(func() { answer(elicit(suspects, m.Params)) })
	default:
		return false
	}
	return true
}

func (e *ear) later(work func()) {
	e.asking.Add(1)
	go func() {
		defer e.asking.Add(-1)
		work()
	}()
}

func (e *ear) progress(params []byte) {
	var p struct {
		Token    int64   `json:"progressToken"`
		Progress float64 `json:"progress"`
		Total    float64 `json:"total"`
		Message  string  `json:"message"`
	}
	if json.Unmarshal(params, &p, jsontext.AllowInvalidUTF8(true)) != nil {
		return
	}
	e.mu.Lock()
	c := e.calls[p.Token]
	e.mu.Unlock()
	if c != nil && c.listener != nil {
		c.listener.Progress(p.Progress, p.Total, e.cfg.quote(p.Message, maxFeedbackBytes))
	}
}

// ofOneListener returns the calls under way, or none if their listeners differ. On a shared
// stream a question does not say which call it is about, and it must not reach the wrong person.
func (e *ear) ofOneListener() (calls []*caller) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, c := range e.calls {
		if calls != nil && (!reflect.ValueOf(c.listener).Comparable() || c.listener != calls[0].listener) {
			return nil
		}
		calls = append(calls, c)
	}
	return calls
}
