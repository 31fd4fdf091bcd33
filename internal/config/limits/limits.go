// Package limits is the catalog of a run's limits.
//
// Each limit has a default and a ceiling. A host document replaces ceilings.
// A manifest may ask for any value up to the ceiling, and otherwise gets the
// smaller of the two. A few limits are the host's alone, and it sets them directly.
//
// A [Limit] is a row of the catalog, and a [Set] is an array with a number for
// each row. A run's is [Enforced] of two others: the ceilings, and what was asked.
// Reading the documents and the advice on hitting a limit both follow from the row.
package limits

import (
	"fmt"
	"iter"
	"time"

	"github.com/ptc/ptc/internal/config/jsondoc"
)

// A Limit is a row of the catalog.
type Limit uint8

// The limits. The host's own come last.
const (
	RunDuration Limit = iota
	WorkflowTimeout
	EvaluationTimeout
	EvaluationAdmissionTimeout
	ParallelTimeout
	WorkflowHeap
	EvaluationHeap
	ProviderHeap
	LiveProviderTasks
	WorkflowCapabilityCalls
	MissionCapabilityCalls
	WorkflowCapabilityCallsPerName
	MissionCapabilityCallsPerName
	SubordinateEvaluations
	SubordinateSourceChecks
	ProtocolErrors
	EntrySourceBytes
	SubordinateSourceBytes
	EvaluationMemoryBytes
	EvaluationHistoryBytes
	CapabilityArgumentBytes
	CapabilityResultBytes
	TerminalResultBytes
	EventPayloadBytes
	NormalEventCount
	NormalEventBytes
	ProviderCleanupTimeout
	LocalPreflightTimeout
	SelectionValidationTimeout
	DoctorConnectivityTimeout
	count
)

var catalog = [count]struct {
	name             string
	initial, ceiling int64
	bounds           string
}{
	RunDuration:                    {"run_duration_ms", 30_000, 1_800_000, "The run, provider start-up included"},
	WorkflowTimeout:                {"workflow_timeout_ms", 30_000, 1_800_000, "The entry call"},
	EvaluationTimeout:              {"evaluation_timeout_ms", 30_000, 600_000, "One mission evaluation or REPL form"},
	EvaluationAdmissionTimeout:     {"evaluation_admission_timeout_ms", 10_000, 600_000, "Waiting for a turn to evaluate"},
	ParallelTimeout:                {"parallel_timeout_ms", 60_000, 600_000, "One `pmap` or `pcalls`"},
	WorkflowHeap:                   {"workflow_heap_words", 8_000_000, 8_000_000, "Live data of the entry call, in 8-byte words"},
	EvaluationHeap:                 {"evaluation_heap_words", 1_250_000, 1_250_000, "Live data of a mission evaluation, in 8-byte words"},
	ProviderHeap:                   {"provider_heap_words", 5_000_000, 5_000_000, "Nothing; accepted from PtcRunner's documents. A call is bounded by its bytes."},
	LiveProviderTasks:              {"live_provider_tasks", 8, 8, "Provider calls and parallel workers at once"},
	WorkflowCapabilityCalls:        {"workflow_capability_calls", 256, 4_096, "The workflow's tool calls"},
	MissionCapabilityCalls:         {"mission_capability_calls", 256, 4_096, "The missions' tool calls"},
	WorkflowCapabilityCallsPerName: {"workflow_capability_calls_per_name", 128, 2_048, "The workflow's calls to one tool"},
	MissionCapabilityCallsPerName:  {"mission_capability_calls_per_name", 128, 2_048, "The missions' calls to one tool"},
	SubordinateEvaluations:         {"subordinate_evaluations", 128, 2_048, "Mission evaluations"},
	SubordinateSourceChecks:        {"subordinate_source_checks", 128, 2_048, "Compile-only checks of mission programs"},
	ProtocolErrors:                 {"protocol_errors", 64, 512, "Recoverable protocol errors"},
	EntrySourceBytes:               {"entry_source_bytes", 262_144, 4_000_000, "The entry expression"},
	SubordinateSourceBytes:         {"subordinate_source_bytes", 131_072, 2_000_000, "One mission program"},
	EvaluationMemoryBytes:          {"evaluation_memory_bytes", 2_000_000, 32_000_000, "Definitions kept between turns"},
	EvaluationHistoryBytes:         {"evaluation_history_bytes", 1_000_000, 16_000_000, "`*1`; and together with `*2` and `*3`, of which the oldest are forgotten to fit"},
	CapabilityArgumentBytes:        {"capability_argument_bytes", 262_144, 4_000_000, "One tool call's arguments"},
	CapabilityResultBytes:          {"capability_result_bytes", 1_000_000, 16_000_000, "One tool call's result"},
	TerminalResultBytes:            {"terminal_result_bytes", 1_000_000, 16_000_000, "The result, as JSON"},
	EventPayloadBytes:              {"event_payload_bytes", 262_144, 4_000_000, "One trace event"},
	NormalEventCount:               {"normal_event_count", 256, 4_096, "Trace events kept; the rest are counted in `usage.events_dropped`"},
	NormalEventBytes:               {"normal_event_bytes", 4_000_000, 64_000_000, "All trace events kept"},
	ProviderCleanupTimeout:         {"provider_cleanup_timeout_ms", 5_000, 5_000, "Closing the providers"},
	LocalPreflightTimeout:          {"local_preflight_timeout_ms", 5_000, 5_000, "A provider's local check"},
	SelectionValidationTimeout:     {"selection_validation_timeout_ms", 5_000, 5_000, "Nothing; accepted from PtcRunner's documents"},
	DoctorConnectivityTimeout:      {"doctor_connectivity_timeout_ms", 10_000, 10_000, "One probe of `ptc doctor --connect`"},
}

// All ranges over the catalog.
func All() iter.Seq[Limit] {
	return func(yield func(Limit) bool) {
		for l := range count {
			if !yield(l) {
				return
			}
		}
	}
}

// String returns the limit's key in documents.
func (l Limit) String() string { return catalog[l].name }

// Bounds says, in Markdown, what the limit bounds.
func (l Limit) Bounds() string { return catalog[l].bounds }

// HostOnly reports whether a manifest may not name the limit.
func (l Limit) HostOnly() bool { return l >= ProviderCleanupTimeout }

// Range returns the least and the greatest value that a document may give.
func (l Limit) Range() (low, high int64) {
	if l.HostOnly() {
		return 100, 30_000
	}
	return 1, 2_592_000_000
}

// A Set has a value for each limit, in the unit its name gives. Index it by Limit.
type Set [count]int64

// Ceilings returns the ceilings of a host that sets none.
func Ceilings() (s Set) {
	for l := range count {
		s[l] = catalog[l].ceiling
	}
	return s
}

// Defaults returns what is enforced when neither host nor manifest sets a limit.
func Defaults() Set { return Enforced(Ceilings(), Set{}) }

// Enforced returns the limits of a run. In asked, zero means not asked for;
// the caller has refused what is above its ceiling.
func Enforced(ceilings, asked Set) Set {
	for l := range count {
		switch {
		case l.HostOnly():
			asked[l] = ceilings[l]
		case asked[l] == 0:
			asked[l] = min(catalog[l].initial, ceilings[l])
		}
	}
	return asked
}

// Read sets the limits that a document's limits object names. Only
// a host document may name the host's own.
func (s *Set) Read(object jsondoc.Node, host bool) {
	var names []string
	for l := range count {
		if host || !l.HostOnly() {
			names = append(names, l.String())
		}
	}
	object = object.Object(names...)
	for l, name := range names {
		if n := object.Get(name); n.Present() {
			s[l] = n.Int(Limit(l).Range())
		}
	}
}

// Int returns a limit that counts things or bytes.
func (s *Set) Int(l Limit) int { return int(s[l]) }

// ByKey returns the limits under their keys in documents.
func (s *Set) ByKey() map[string]int64 {
	all := map[string]int64{}
	for l := range All() {
		all[l.String()] = s[l]
	}
	return all
}

// Duration returns a limit whose name ends in _ms.
func (s *Set) Duration(l Limit) time.Duration { return time.Duration(s[l]) * time.Millisecond }

// HeapBytes returns a limit whose name ends in _words.
func (s *Set) HeapBytes(l Limit) int64 { return s[l] * 8 }

// Advice tells a person whose run hit l how to raise it.
func (s *Set) Advice(l Limit) string {
	if l.HostOnly() {
		return fmt.Sprintf(`%s is %d; raise it under "limits" in the host document`, l, s[l])
	}
	where := fmt.Sprintf(`under "limits" in the manifest (above %d, in the host document too)`, catalog[l].ceiling)
	if s[l] >= catalog[l].ceiling {
		where = `under "limits" in both the manifest and the host document`
	}
	return fmt.Sprintf("%s is %d; raise it %s", l, s[l], where)
}
