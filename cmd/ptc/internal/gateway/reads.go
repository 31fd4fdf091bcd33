package gateway

import (
	"context"
	"fmt"
	"maps"
	"sync"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/run/units"
	"github.com/ptc/ptc/internal/toolgate"
)

const maxReadBytes = 32 << 20

// reads are the answers that a program has got since its last write. If it fails, its next try may use them.
type reads struct {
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
	if p.reuses && c.kept != nil {
		c.kept.mu.Lock()
		defer c.kept.mu.Unlock()
		r.earlier = maps.Clone(c.kept.answers)
	}
	return r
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
