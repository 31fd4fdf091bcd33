package application

import (
	"maps"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/version"
)

// An Identity tells whether stored work is of an application, whichever release stored it.
type Identity struct {
	// Effective is the effective digest under this release.
	Effective string
	// Own is that digest without what belongs to a release: its number, its libraries and its default limits.
	Own string
	// First is that digest under version.First, whose batches hold no other.
	First string
}

// Identity computes the application's identity.
func (a *App) Identity() Identity {
	chosen, defaults := map[string]int64{}, limits.Defaults()
	for l := range limits.All() {
		if n := a.config.Limits[l]; n != defaults[l] || a.Manifest.Asks(l) {
			chosen[l.String()] = n
		}
	}
	under := func(release string, enforced map[string]int64) string {
		bundles := map[string]string{}
		for _, e := range a.Manifest.Environments() {
			bundles[e.Name] = bundle.HashIn(release, e.Components, e.Libraries())
		}
		return a.effective(release, bundles, enforced)
	}
	first := maps.Clone(firstDefaults)
	maps.Copy(first, chosen)
	return Identity{Effective: a.Digests().Effective, Own: under("", chosen), First: under(version.First, first)}
}

// firstDefaults are the default limits of version.First.
var firstDefaults = map[string]int64{
	"run_duration_ms": 30_000, "workflow_timeout_ms": 30_000, "evaluation_timeout_ms": 30_000,
	"evaluation_admission_timeout_ms": 10_000, "parallel_timeout_ms": 60_000, "workflow_heap_words": 8_000_000,
	"evaluation_heap_words": 1_250_000, "provider_heap_words": 5_000_000, "live_provider_tasks": 8,
	"workflow_capability_calls": 256, "mission_capability_calls": 256, "workflow_capability_calls_per_name": 128,
	"mission_capability_calls_per_name": 128, "subordinate_evaluations": 128, "subordinate_source_checks": 128,
	"protocol_errors": 64, "entry_source_bytes": 262_144, "subordinate_source_bytes": 131_072,
	"evaluation_memory_bytes": 2_000_000, "evaluation_history_bytes": 1_000_000, "capability_argument_bytes": 262_144,
	"capability_result_bytes": 1_000_000, "terminal_result_bytes": 1_000_000, "event_payload_bytes": 262_144,
	"normal_event_count": 256, "normal_event_bytes": 4_000_000, "provider_cleanup_timeout_ms": 5_000,
	"local_preflight_timeout_ms": 5_000, "selection_validation_timeout_ms": 5_000, "doctor_connectivity_timeout_ms": 10_000,
}
