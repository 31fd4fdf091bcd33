package kernel

import (
	"maps"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/core/catalog"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/machine"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/journal"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/toolgate"
	"github.com/ptc/ptc/internal/wording"
)

// Options are what differs from one run of a Kernel to the next.
type Options struct {
	Input     value.Value      // frozen
	Recorder  *record.Recorder // nil to record nothing; the kernel writes all of its events
	Started   time.Time        // when run_duration_ms began to count; zero for now
	Script    Script           // if not nil, it takes the place of the providers and the clock
	LineChars int              // see eval.Settings
	Journal   *journal.Journal // nil to keep none; it must have been started
	Tally     *Tally           // nil to count nothing
	Wording   *wording.Book    // nil for one of the run's own, if it needs any
	Links     toolgate.Links   // join the gate, after the kernel's own

	// Checked makes a Session refuse a mission's program in which the checker finds something.
	Checked bool

	// Publish, if not nil, gets the result of a Run that has succeeded, before the record ends.
	// Its error goes into the record, but not into the Outcome.
	Publish func(result []byte) error
}

// A run is the state of one Run or Session.
type run struct {
	*Kernel
	Options
	*budget
	gate    toolgate.Gate
	turns   queue
	delays  meter.Delays
	answers catalog.Answers
	// journalID, if set, names the one evaluation that the journal is of, whose id differs in each attempt.
	journalID string
	pin       *eval.Pin // of that evaluation

	retries atomic.Int64 // of requests to models

	mu       sync.Mutex // guards the counts here and in budget, and what missions keep
	serial   int
	accounts accounts
	sessions map[record.Place]*missionState
}

// A budget is the quotas of a run. A Session may get a new one for each evaluation.
type budget struct {
	deadline                    time.Time
	workflowCalls, missionCalls toolgate.Quota
	slots                       chan struct{} // one for each call under way
	evaluations                 map[string]int
	evaluated, checks           int
	protocolErrors              int
}

// A missionState is what a mission keeps between its evaluations.
type missionState struct {
	session   *machine.Session
	kept      record.Memory
	committed bool
}

func (k *Kernel) begin(o *Options) *run {
	r := &run{Kernel: k, Options: *o}
	if r.Started.IsZero() {
		r.Started = time.Now()
	}
	r.Started = r.Started.Add(-r.Journal.Waited())
	if r.Wording == nil && k.needsWording(r.Recorder) {
		r.Wording = new(wording.Book)
	}
	r.budget, r.gate = r.newBudget(r.Started), r.newGate()
	if r.Recorder != nil {
		r.Recorder.StartRun(k.start(), r.inputJSON)
	}
	return r
}

// needsWording reports whether a model's request may be looked up among fixtures, in this run or from its record.
func (k *Kernel) needsWording(recorder *record.Recorder) bool {
	for _, model := range k.workflow.models {
		if recorder.Private() || model.Replayed {
			return true
		}
	}
	return false
}

func (r *run) newBudget(start time.Time) *budget {
	l := &r.limits
	quota := func(calls, perName limits.Limit) toolgate.Quota {
		return toolgate.Quota{
			ArgumentBytes: l[limits.CapabilityArgumentBytes], ResultBytes: l[limits.CapabilityResultBytes],
			Calls: l.Int(calls), CallsPerName: l.Int(perName), Limit: calls.String(), PerNameLimit: perName.String(),
		}
	}
	return &budget{
		deadline:      start.Add(l.Duration(limits.RunDuration)),
		workflowCalls: quota(limits.WorkflowCapabilityCalls, limits.WorkflowCapabilityCallsPerName),
		missionCalls:  quota(limits.MissionCapabilityCalls, limits.MissionCapabilityCallsPerName),
		slots:         make(chan struct{}, l.Int(limits.LiveProviderTasks)),
	}
}

func (b *budget) quota(place record.Place) *toolgate.Quota {
	if place == record.Workflow {
		return &b.workflowCalls
	}
	return &b.missionCalls
}

// settings returns what all evaluations of a run have in common.
func (c *caller) settings(timeout, heap limits.Limit) *eval.Settings {
	return &eval.Settings{
		Scope: c.bundle.Scope(), Host: c, Clock: c.clock(), LineChars: c.LineChars, Seed: c.seed, Sleep: c.sleep,
		Limits: meter.Limits{Timeout: c.limits.Duration(timeout), HeapBytes: c.limits.HeapBytes(heap), Spent: c.part.Spent()},
		Delays: &c.delays, HistoryBytes: c.limits[limits.EvaluationHistoryBytes], Pin: c.pin,
		Workers: c.limits.Int(limits.LiveProviderTasks), ParallelTimeout: c.limits.Duration(limits.ParallelTimeout),
	}
}

func (r *run) nextID(place record.Place) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.serial++
	if place == record.Workflow {
		return "workflow-evaluation-" + strconv.Itoa(r.serial)
	}
	return "mission-evaluation-" + strconv.Itoa(r.serial)
}

// closed reports whether one protocol error too many has ended the run.
func (r *run) closed() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.protocolErrors > r.limits.Int(limits.ProtocolErrors)
}

// spend takes one from a quota, and reports whether there was one left.
func (r *run) spend(used *int, quota limits.Limit) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if *used >= r.limits.Int(quota) {
		return false
	}
	*used++
	return true
}

func (r *run) remaining() time.Duration { return max(time.Until(r.deadline), 0) }

func (r *run) usage() record.Usage {
	u := record.Usage{
		WorkflowCalls: r.workflowCalls.Counts(), MissionCalls: r.missionCalls.Counts(),
		Remaining: r.remaining(), Closed: r.closed(), Busy: r.turns.busy(), Retries: int(r.retries.Load()),
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	u.Evaluations, u.SourceChecks, u.ProtocolErrors = maps.Clone(r.evaluations), r.checks, r.protocolErrors
	for place, m := range r.sessions {
		if m.committed {
			u.Committed = append(u.Committed, string(place))
		}
		u.Memory.Definitions += m.kept.Definitions
		u.Memory.DefinitionBytes += m.kept.DefinitionBytes
		u.Memory.History += m.kept.History
		u.Memory.HistoryBytes += m.kept.HistoryBytes
	}
	slices.Sort(u.Committed)
	r.accounts.report(&u)
	return u
}
