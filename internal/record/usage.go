package record

import (
	"maps"
	"time"
)

// Usage is what a run has spent.
type Usage struct {
	WorkflowCalls, MissionCalls map[string]int // by capability; reserved tools are left out
	Evaluations                 map[string]int // by mission
	Committed                   []string       // the missions that have kept something, sorted
	SourceChecks                int
	ProtocolErrors              int
	Retries                     int // of requests to models
	Remaining                   time.Duration
	Closed                      bool // too many protocol errors have ended the run
	Busy                        bool // a mission is evaluating
	Memory                      Memory

	// Only an envelope has these.
	Models          []ModelUsage
	Refusals        map[string]int
	UnusableReplies int
}

// A UsageReport is a Usage as a trace and runtime-usage give it.
type UsageReport struct {
	Spent
	ByMission         map[string]int `json:"evaluations_by_mission"`
	Committed         []string       `json:"evaluation_missions"`
	ContinuationBytes int64          `json:"evaluation_continuation_bytes"`
	Closed            bool           `json:"closed?"`
	Busy              bool           `json:"evaluation_busy?"`
	Retries           int            `json:"model_retries,omitzero"`
	EventsDropped     map[string]int `json:"events_dropped,omitzero"` // by type
}

// Spent is the part of a UsageReport that quotas bound.
type Spent struct {
	Calls struct { // by capability; reserved tools are left out
		Workflow map[string]int `json:"workflow"`
		Mission  map[string]int `json:"mission"`
	} `json:"capability_calls"`
	Evaluations    int   `json:"subordinate_evaluations"`
	SourceChecks   int   `json:"subordinate_source_checks"`
	ProtocolErrors int   `json:"protocol_errors"`
	MemoryBytes    int64 `json:"evaluation_memory_bytes"`
	HistoryBytes   int64 `json:"evaluation_history_bytes"`
	RemainingMS    int64 `json:"remaining_ms"` // of run_duration_ms
}

// TotalEvaluations returns the evaluations of all missions.
func (u *Usage) TotalEvaluations() int {
	total := 0
	for n := range maps.Values(u.Evaluations) {
		total += n
	}
	return total
}

func (u *Usage) report() *UsageReport {
	r := &UsageReport{
		Spent: Spent{
			Evaluations: u.TotalEvaluations(), SourceChecks: u.SourceChecks, ProtocolErrors: u.ProtocolErrors,
			MemoryBytes: u.Memory.DefinitionBytes, HistoryBytes: u.Memory.HistoryBytes, RemainingMS: u.Remaining.Milliseconds(),
		},
		ByMission: u.Evaluations, Committed: u.Committed, ContinuationBytes: u.Memory.total().Bytes, Closed: u.Closed, Busy: u.Busy,
		Retries: u.Retries,
	}
	r.Calls.Workflow, r.Calls.Mission = u.WorkflowCalls, u.MissionCalls
	return r
}

// JSON returns u as runtime-usage gives it.
func (u *Usage) JSON() []byte { return encode(u.report()) }

// Memory is the size of what missions keep between evaluations.
type Memory struct {
	Definitions     int64 `json:"defined_count"`
	DefinitionBytes int64 `json:"memory_bytes"`
	History         int64 `json:"history_count"`
	HistoryBytes    int64 `json:"history_bytes"`
}

// A MemoryTotal is a Memory with the sum of its bytes.
type MemoryTotal struct {
	Memory
	Bytes int64 `json:"bytes"`
}

func (m Memory) total() *MemoryTotal { return &MemoryTotal{m, m.DefinitionBytes + m.HistoryBytes} }

// JSON returns m as traces and envelopes hold it.
func (m Memory) JSON() []byte { return encode(m.total()) }
