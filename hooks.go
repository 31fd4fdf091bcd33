package ptc

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/toolgate"
)

// Hooks let a host watch and steer its programs. Each may be nil. Each gets the context of the run, and many runs may call it at once.
type Hooks struct {
	// ToolCall stands around each call whose arguments have been accepted. It may call next, once or again, or not at all.
	// It runs as a tool does, and its answer and its error count as the tool's.
	ToolCall func(ctx context.Context, call ToolCall, next func(context.Context) (json.RawMessage, error)) (json.RawMessage, error)
	// Print sees each print as it happens, with the newline that ends its line. The program waits for it.
	Print func(ctx context.Context, text string)
	// Now is the clock that programs read. It has no bearing on their deadline.
	Now func(ctx context.Context) time.Time
	// Seed is asked once in a run, when the program first needs chance. The same seed gives the same numbers.
	Seed func(ctx context.Context) uint64
}

// A ToolCall is a call on its way to a tool.
type ToolCall struct {
	Name      string
	Effect    Effect
	Arguments json.RawMessage
}

func (h *Hooks) links() toolgate.Links {
	if h.ToolCall == nil {
		return toolgate.Links{}
	}
	return toolgate.Links{Outside: []toolgate.Link{h.intercept}}
}

func (h *Hooks) intercept(c *toolgate.Call, next toolgate.Gate) error {
	call := ToolCall{Name: c.Tool.Name, Arguments: slices.Clone(c.JSON)}
	if c.Tool.Effect == provider.Read {
		call.Effect = Read
	}
	c.Intercept(func(ctx context.Context, send func(context.Context) (toolgate.Answer, error)) (toolgate.Answer, error) {
		return h.around(ctx, call, send)
	})
	return next.Pass(c)
}

func (h *Hooks) around(ctx context.Context, call ToolCall, send func(context.Context) (toolgate.Answer, error)) (toolgate.Answer, error) {
	var last atomic.Pointer[toolgate.Answer] // the hook may call from any goroutine
	text, err := h.ToolCall(ctx, call, func(ctx context.Context) (json.RawMessage, error) {
		answer, err := send(ctx)
		last.Store(&answer)
		return answer.JSON, err
	})
	given := last.Load()
	switch {
	case given == nil && errors.Is(err, ErrSuspend) && Approved(ctx):
		return send(ctx)
	case given != nil && bytes.Equal(given.JSON, text):
		return *given, err
	}
	return toolgate.Answer{JSON: text}, err
}

// needContext reports whether the settings of a run depend on its context.
func (h *Hooks) needContext() bool { return h.Print != nil || h.Now != nil || h.Seed != nil }

func (h *Hooks) bind(ctx context.Context, s *eval.Settings) {
	if h.Print != nil {
		s.OnPrint = func(text string) { h.Print(ctx, text) }
	}
	if h.Now != nil {
		s.Clock = func() time.Time { return h.Now(ctx) }
	}
	if h.Seed != nil {
		s.Seed = func() string { return strconv.FormatUint(h.Seed(ctx), 16) }
	}
}
