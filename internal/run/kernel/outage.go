package kernel

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/toolgate"
)

// outages are the calls of a run that failed by their provider's fault.
type outages struct {
	open []outage // those that have not succeeded since

	heardModel bool
	silence    time.Duration // the longest wait for a model that a time limit ended
}

type outage struct{ call, why string }

// Outage says how a provider failed a run that took so long, in words that hold
// no run-time value. It is "" if none did, or if each such call succeeded later.
func (t *Tally) Outage(took time.Duration) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case len(t.open) > 0:
		return t.open[0].why
	case !t.heardModel && t.silence > took/2:
		return "no model answered within the run's time limit"
	}
	return ""
}

// call takes account of how a call to a provider ended.
func (t *Tally) call(tool *toolgate.Tool, args value.Value, err error, began time.Time) {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	failed, _ := errors.AsType[*provider.Error](err)
	stopped, _ := errors.AsType[*fault.Error](err)
	switch model := tool.Alias != ""; {
	case err == nil:
		t.heardModel = t.heardModel || model
		if len(t.open) > 0 {
			same := callDigest(tool, args)
			t.open = slices.DeleteFunc(t.open, func(o outage) bool { return o.call == same })
		}
	case failed != nil && failed.Outage():
		who := "tool/" + tool.Name
		if model {
			who = fmt.Sprintf("the model %q", tool.Alias)
		}
		t.open = append(t.open, outage{callDigest(tool, args), fmt.Sprintf("%s failed with %v", who, failed)})
	case model && stopped != nil && stopped.Reason == fault.Timeout:
		t.silence = max(t.silence, time.Since(began))
	}
}

// callDigest leaves out the alias, so that another model's answer mends a request too.
func callDigest(tool *toolgate.Tool, args value.Value) string {
	json, _ := codec.AppendCanonical(scratchHeap(), nil, args, codec.Result, math.MaxInt32) // the gate has bounded them
	return tool.Name + canon.Sum(json)
}
