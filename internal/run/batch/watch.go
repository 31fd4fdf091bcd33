package batch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/toolgate"
)

// A watch is a batch's links in the gate of one run, and what they have seen.
type watch struct {
	note  func() error    // says in the folder that the run is about to write; only the first call does; nil if a journal sees to that
	spend func(*spending) // likewise, what a request has cost; a run with a journal goes on, and counts it then
	wrote atomic.Bool

	mu         sync.Mutex
	spent      spending
	outages    []outage // calls that failed by their provider's fault, and have not succeeded since
	heardModel bool
	silence    time.Duration // the longest wait for a model that a time limit ended
}

type outage struct{ call, why string }

func (w *watch) links() toolgate.Links {
	return toolgate.Links{Record: []toolgate.Link{w.count}, Outside: []toolgate.Link{w.noteWrite}}
}

// noteWrite lets no call but a read go out before the run has been noted.
func (w *watch) noteWrite(call *toolgate.Call, next toolgate.Gate) error {
	if call.Tool.Effect == provider.Read || w.note == nil {
		return next.Pass(call)
	}
	call.Around(func(ctx context.Context, proceed func(context.Context) error) error {
		w.wrote.Store(true)
		if w.note() != nil {
			return &provider.Error{Reason: provider.Unavailable, Details: "the call could not be noted first", NotSent: true}
		}
		return proceed(ctx)
	})
	return next.Pass(call)
}

// count takes account of how a call to a provider ended.
func (w *watch) count(call *toolgate.Call, next toolgate.Gate) error {
	if call.Tool.Served() {
		return next.Pass(call)
	}
	began := time.Now()
	err := next.Pass(call)
	w.mu.Lock()
	defer w.mu.Unlock()
	model := call.Tool.Alias != ""
	if model {
		var turn spending
		turn.addTurn(call.Answer, call.Effort)
		w.spent.add(&turn)
		if w.spend != nil {
			w.spend(&turn)
		}
	}
	failed, _ := errors.AsType[*provider.Error](err)
	stopped, _ := errors.AsType[*fault.Error](err)
	switch {
	case err == nil:
		w.heardModel = w.heardModel || model
		if len(w.outages) > 0 {
			same := callDigest(call)
			w.outages = slices.DeleteFunc(w.outages, func(o outage) bool { return o.call == same })
		}
	case failed != nil && failed.Outage():
		who := "tool/" + call.Tool.Name
		if model {
			who = fmt.Sprintf("the model %q", call.Tool.Alias)
		}
		w.outages = append(w.outages, outage{callDigest(call), fmt.Sprintf("%s failed with %v", who, failed)})
	case model && stopped != nil && stopped.Reason == fault.Timeout:
		w.silence = max(w.silence, time.Since(began))
	}
	return err
}

// callDigest leaves out the alias, so that another model's answer mends a request too.
func callDigest(call *toolgate.Call) string {
	sorted, _ := canon.Exact(call.JSON) // the gate has written it
	return call.Tool.Name + canon.Sum(sorted)
}

// outage says how a provider failed a run that has ended and took so long, in words that
// hold no run-time value. It is "" if none did, or if each such call succeeded later.
func (w *watch) outage(took time.Duration) string {
	switch {
	case len(w.outages) > 0:
		return w.outages[0].why
	case !w.heardModel && w.silence > took/2:
		return "no model answered within the run's time limit"
	}
	return ""
}
