// Package toolgate is the one gate that every tool call passes.
//
// In order, the gate turns the arguments into JSON within their size limit,
// checks them against the tool's schema, spends the quota, calls, and checks
// the answer's size and schema. A call refused at one of the first three steps
// reaches no provider, spends nothing and leaves no capability event.
//
// All of it runs on the evaluation's goroutine and under its meter, except the
// call itself, which is awaited and sees only bytes. So a tool that hangs can
// be abandoned, and one that panics harms nothing.
package toolgate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"sync"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/contract"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/record"
)

// A Tool is a capability with its schemas read. Runs may share it.
type Tool struct {
	provider.Capability
	Input, Output *contract.Schema // nil where the capability has none

	// Alias and Revision are set for a model, and name its installation.
	Alias, Revision string
}

// NewTool prepares c. It fails if a schema is not JSON.
func NewTool(c provider.Capability) (*Tool, error) {
	tool := &Tool{Capability: c}
	var err error
	if c.InputSchema != nil {
		tool.Input, err = contract.ToolSchema(c.InputSchema)
	}
	if c.OutputSchema != nil && err == nil {
		tool.Output, err = contract.ToolSchema(c.OutputSchema)
	}
	if err != nil {
		return nil, fmt.Errorf("a schema of the tool %s is not JSON: %w", c.Name, err)
	}
	return tool, nil
}

// A Handle is a capability with no exported field, for the public Tool to be defined over.
type Handle struct{ capability provider.Capability }

// HandleOf wraps c.
func HandleOf(c provider.Capability) Handle { return Handle{c} }

// Capability returns what h wraps.
func (h Handle) Capability() provider.Capability { return h.capability }

// Limits bound the calls through one gate.
type Limits struct {
	ArgumentBytes, ResultBytes int64 // of one call's JSON
	Calls                      int
	CallsPerName               int // 0 for no such limit, and then no count by name is kept
}

// A Gate holds the quota of one run. Set its fields and use it; it needs no
// constructor. Evaluations on different goroutines may share one.
type Gate struct {
	Limits
	Recorder *record.Recorder // may be nil
	// Slots, if not nil, bounds the calls under way at once by its capacity. The others wait.
	Slots chan struct{}
	// Script, if not nil, answers every call, and no tool is called.
	Script Script
	// BeforeWrite, if set, is called before a tool that is not a read, on the call's
	// goroutine. If it fails, the tool is not called.
	BeforeWrite func() error
	// AfterModel, if set, is told of each request to a model, and of its tokens if the reply has any.
	AfterModel func(answered bool, tokens *provider.Tokens)

	mu     sync.Mutex
	total  int
	byName map[string]int
}

// Counts returns the calls let through, by name.
func (g *Gate) Counts() map[string]int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return maps.Clone(g.byName)
}

func (g *Gate) spend(name string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.total >= g.Calls || g.CallsPerName > 0 && g.byName[name] >= g.CallsPerName {
		return false
	}
	g.total++
	if g.CallsPerName > 0 {
		if g.byName == nil {
			g.byName = map[string]int{}
		}
		g.byName[name]++
	}
	return true
}

// Call passes one call through the gate, and returns the tool's answer. Its
// error is a *Failure, or else the evaluation has been stopped and it says why.
// The place and the turn are only for the record.
func (g *Gate) Call(t *eval.Thread, place record.Place, turn record.Turn, tool *Tool, args value.Value) (value.Value, error) {
	form := codec.ToolArguments
	if tool.ExactKeys {
		form = codec.Result
	}
	if tool.Respelled && tool.Input != nil {
		args = tool.Input.Type().AsListed(&t.Heap, args)
	}
	json, err := encode(t, args, form, g.ArgumentBytes)
	if err == nil && tool.Input != nil {
		err = checkArguments(t, tool.Input, json)
	}
	if err != nil {
		return value.Nil, err
	}
	if !g.spend(tool.Name) {
		g.Recorder.LimitExceeded(place, CapabilityQuota)
		return value.Nil, &Failure{Kind: LimitExceeded, Reason: CapabilityQuota}
	}
	t.ToolCalls++

	call := g.Recorder.StartCall(place, record.Callee{Name: tool.Name, Alias: tool.Alias, Revision: tool.Revision})
	if g.Recorder.Private() {
		sorted, _ := canon.JSON(json) // we have just written it
		call.Input(sorted, turn)
	}
	answer, err := g.await(t, place, tool, json, call)
	var v value.Value
	if err == nil {
		v, err = g.decode(t, tool, answer)
	}
	if f, ok := errors.AsType[*Failure](err); ok {
		f.after(tool.Effect)
	}
	if g.AfterModel != nil && tool.Alias != "" {
		g.AfterModel(answer != nil, provider.TokensOf(answer))
	}
	if call != nil {
		g.record(call, tool, answer, err)
	}
	return v, err
}

// Encode returns the JSON that a tool gets for args, or a *Failure of kind ProtocolError.
func Encode(t *eval.Thread, args value.Value, limit int64) ([]byte, error) {
	return encode(t, args, codec.ToolArguments, limit)
}

func encode(t *eval.Thread, args value.Value, form codec.Form, limit int64) ([]byte, error) {
	json, err := codec.AppendJSON(&t.Heap, nil, args, form, limit)
	if err == nil || t.Err() != nil {
		return json, t.Err()
	}
	f := &Failure{Kind: ProtocolError, Reason: InvalidArguments, Cause: err}
	if errors.Is(err, codec.ErrTooLarge) {
		f.Reason = ArgumentExceeded
	} else if form, ok := errors.AsType[*codec.FormError](err); ok && form.Collision {
		f.Reason = AmbiguousArguments
	}
	return nil, f
}

// checkArguments reads the JSON back, so that the schema judges exactly what the tool would get.
func checkArguments(t *eval.Thread, schema *contract.Schema, json []byte) error {
	const reported = 3
	if _, broken, err := schema.CheckJSON(&t.Heap, json, reported); t.Err() == nil && (err != nil || broken != nil) {
		return &Failure{Kind: ProtocolError, Reason: InvalidArguments, Violations: broken, Cause: err}
	}
	return t.Err()
}

func (g *Gate) await(t *eval.Thread, place record.Place, tool *Tool, args []byte, call *record.Call) ([]byte, error) {
	if err := g.Recorder.Err(); err != nil {
		return nil, t.Trip(fault.From(err)) // what cannot be recorded is not done
	}
	if g.Script != nil {
		return g.recite(t, place, tool, args)
	}
	if tool.Announce != nil {
		tool.Announce(t.Context(), args)
	}
	var (
		answer []byte
		failed error
	)
	slots, limit, observed, beforeWrite := g.Slots, g.ResultBytes, g.Recorder.Private(), g.BeforeWrite // the work may outlive g
	err := t.Await(func(ctx context.Context) {
		if slots != nil {
			select {
			case slots <- struct{}{}:
				defer func() { <-slots }()
			case <-ctx.Done():
			}
		}
		if observed {
			ctx = provider.WithObserver(ctx, call)
		}
		if failed = ctx.Err(); failed == nil && beforeWrite != nil && tool.Effect != provider.Read && beforeWrite() != nil {
			failed = &provider.Error{Reason: provider.Unavailable, Details: "the call could not be noted first", NotSent: true}
		}
		if failed == nil {
			answer, failed = tool.Call(context.WithValue(ctx, limitKey{}, limit), args)
		}
		if failed != nil {
			failed = failureOf(failed, ctx.Err() != nil)
		}
	})
	if crash, ok := errors.AsType[*eval.Panic](err); ok {
		return nil, &Failure{Kind: ProviderError, Reason: string(provider.Exception), Cause: crash}
	}
	if err == nil && failed != nil {
		err = t.Poll() // a tool that gave up at the deadline must not let the program go on
	}
	if err != nil {
		return nil, err
	}
	return answer, failed
}

type limitKey struct{}

// ResultLimit returns the most bytes that the gate will accept from the call with this context.
func ResultLimit(ctx context.Context) int64 {
	if limit, ok := ctx.Value(limitKey{}).(int64); ok {
		return limit
	}
	return math.MaxInt64
}

// ErrOversized is for a tool to return in place of an answer over its ResultLimit.
var ErrOversized = errors.New("the answer is too large")

func (g *Gate) decode(t *eval.Thread, tool *Tool, answer []byte) (value.Value, error) {
	if int64(len(answer)) > g.ResultBytes {
		return value.Nil, failureOf(ErrOversized, false)
	}
	v, err := codec.ParseJSON(&t.Heap, string(answer), codec.ParseOptions{Strict: true})
	if err != nil && t.Err() == nil {
		return value.Nil, &Failure{Kind: ProviderError, Reason: string(provider.InvalidResult), Cause: err}
	}
	if tool.Output == nil || err != nil {
		return v, t.Err()
	}
	broken := tool.Output.Check(&t.Heap, v, 1)
	switch {
	case broken == nil || t.Err() != nil:
		return v, t.Err()
	case tool.OffSchema != nil:
		return value.Nil, failureOf(tool.OffSchema, false)
	}
	return value.Nil, &Failure{Kind: InvalidResult, Reason: "output_schema_mismatch", Cause: &broken[0]}
}

// record spends none of the program's quota, so that a run ends the same way with and without it.
func (g *Gate) record(call *record.Call, tool *Tool, answer []byte, err error) {
	if g.Recorder.Private() {
		call.Output(err == nil, envelopeJSON(tool, answer, err))
	}
	var tokens *provider.Tokens
	if tool.Alias != "" && err == nil {
		tokens = provider.TokensOf(answer)
	}
	call.Stop(err == nil, tokens)
}

func envelopeJSON(tool *Tool, answer []byte, err error) []byte {
	if err == nil {
		answer, _ = canon.AsWritten(answer) // it has just been read as strictly; a replay must see its order
		return canon.Object(canon.Text("status", "ok"), canon.Raw("value", answer))
	}
	f, ok := errors.AsType[*Failure](err)
	if !ok {
		f = stopped(fault.From(err))
		f.after(tool.Effect)
	}
	return f.json()
}
