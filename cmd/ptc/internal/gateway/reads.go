package gateway

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/run/units"
	"github.com/ptc/ptc/internal/toolgate"
)

const (
	maxReadBytes = 32 << 20
	// A model may send reuse_reads out of habit, days after the failure.
	maxReadAge = 10 * time.Minute
)

// reads are the answers that a program has got since its last write. If it fails, its next try may use them.
type reads struct {
	failedAt time.Time // the client's turn guards it

	mu      sync.Mutex
	earlier map[string][]byte // of the try before; each is used once, so that a program which polls gets news
	answers map[string][]byte // by tool and arguments
	bytes   int
	writes  int // that have begun or ended, so that a read which overlaps one is not kept
	writing int
}

// readsFor returns those of a new program.
func (c *client) readsFor(p *program) *reads {
	r := &reads{answers: map[string][]byte{}}
	if c.kept != nil && time.Since(c.kept.failedAt) > maxReadAge {
		c.kept = nil
	}
	if p.reuses && c.kept != nil {
		c.kept.mu.Lock()
		defer c.kept.mu.Unlock()
		r.earlier = maps.Clone(c.kept.answers)
	}
	return r
}

// omitNils is a link of the gate. It leaves out a read's optional arguments that are nil and may not be, as the cursor of a first
// page is. A write gets no such help, since leaving out its filter could widen it.
func omitNils(call *toolgate.Call, next toolgate.Gate) error {
	h, tool := &call.Thread.Heap, call.Tool
	if !tool.LooseKeywords || tool.Effect != provider.Read || tool.Input == nil {
		return next.Pass(call)
	}
	if _, vals := h.Entries(call.Args); !slices.ContainsFunc(vals, value.Value.IsNil) {
		return next.Pass(call)
	}
	call.Args = tool.Input.AsMeant(h, call.Args)
	for _, f := range tool.Input.Type().Fields() {
		for _, key := range [...]value.Value{value.FrozenString(f.Name), value.FrozenKeyword(f.Name)} {
			if v, has := h.Lookup(call.Args, key); has && v.IsNil() && !f.Required && f.Type.Check(h, v) != nil {
				call.Args = h.Dissoc(call.Args, key)
				h.Hold(call.Args)
			}
		}
	}
	return next.Pass(call)
}

func (r *reads) interceptor(call *toolgate.Call) toolgate.Interceptor {
	tool, arguments := call.Tool.Name, call.JSON
	return func(ctx context.Context, send func(context.Context) (toolgate.Answer, error)) (answer toolgate.Answer, err error) {
		sorted, _ := canon.Exact(arguments) // the gate has written them
		key := tool + " " + string(sorted)
		r.mu.Lock()
		answer.JSON = r.earlier[key]
		delete(r.earlier, key)
		writes := r.writes
		r.mu.Unlock()
		if answer.JSON == nil {
			answer, err = send(ctx)
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		if size := r.bytes + len(key) + len(answer.JSON); err == nil && size <= maxReadBytes && writes == r.writes && r.writing == 0 {
			r.answers[key], r.bytes = answer.JSON, size
		}
		return answer, err
	}
}

// forgetAround stands around a write, after which any earlier answer may be stale.
func (r *reads) forgetAround(ctx context.Context, send func(context.Context) (toolgate.Answer, error)) (toolgate.Answer, error) {
	r.forget(1)
	defer r.forget(-1)
	return send(ctx)
}

func (r *reads) forget(writing int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.earlier, r.answers, r.bytes = nil, map[string][]byte{}, 0
	r.writes, r.writing = r.writes+1, r.writing+writing
}

func (r *reads) count() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.answers)
}

func (r *reads) offer() string {
	return fmt.Sprintf(`Send the next try with "reuse_reads": true, and the same reads (%s) are answered without being made again.`, units.Count(r.count(), "call"))
}
