// Package explore is the two fixed environments in which people query saved
// runs: a mission with the analysis library and its tools, and nothing else.
//
// A [Profile] opens a kernel session whose tools read one capture of the runs.
// Public sees only traces. Private sees inspection files too, and so withholds
// the text of its errors, which may quote them.
//
// No document configures a profile, so what a session could see and spend is
// known from its id and digest alone.
package explore

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/record/query"
	"github.com/ptc/ptc/internal/record/saved"
	"github.com/ptc/ptc/internal/safefile"
)

// A Profile is one of the two ids.
type Profile string

// The profiles.
const (
	Public  Profile = "run-analysis-v1"
	Private Profile = "private-run-analysis-v1"
)

// ErrOverlap is in the error for folders that are missing, or are not kept apart.
var ErrOverlap = errors.New("the folders must exist, and lie apart")

// Resources returns the names of the folders that p needs.
func (p Profile) Resources() []string {
	if p == Private {
		return []string{"traces", "inspection"}
	}
	return []string{"traces"}
}

// Capture reads a folder of traces and, unless inspection is "", one of
// inspection files. Private traces are read only with those.
func Capture(traces, inspection string) (*saved.Capture, error) {
	for _, folder := range [...]string{traces, inspection} {
		if _, err := os.Stat(folder + "/"); folder != "" && err != nil { // the slash refuses a file
			return nil, fmt.Errorf("%w: %w", ErrOverlap, jsondoc.FileError(folder, err))
		}
	}
	// Traces may be handed around, so nothing private lies among them. A debug folder is private as a whole.
	if inspection != "" && (!safefile.Same(traces, inspection) || !saved.IsDebugFolder(traces)) {
		if err := Apart(traces, inspection); err != nil {
			return nil, err
		}
	}
	c, err := saved.CaptureTraces(traces, inspection != "", saved.Bounds{Files: saved.MaxCaptureFiles, Bytes: saved.MaxTraceCaptureBytes})
	if err != nil || inspection == "" {
		return c, err
	}
	return c.WithInspection(inspection, saved.Bounds{Files: saved.MaxCaptureFiles, Bytes: saved.MaxInspectionCaptureBytes})
}

// Apart fails if a and b are one folder, or one holds the other.
func Apart(a, b string) error {
	if safefile.Within(a, b) || safefile.Within(b, a) {
		return fmt.Errorf("%w: %s and %s overlap", ErrOverlap, a, b)
	}
	return nil
}

func fixedLimits() limits.Set {
	l := limits.Defaults()
	l[limits.RunDuration], l[limits.EvaluationTimeout] = 30*60_000, 10_000
	l[limits.SubordinateEvaluations], l[limits.SubordinateSourceBytes] = 64, 65_536
	l[limits.MissionCapabilityCalls], l[limits.MissionCapabilityCallsPerName] = 512, 256
	l[limits.NormalEventCount] = 1408
	// There must be room for several of the largest answers, as values.
	l[limits.EvaluationHeap], l[limits.EvaluationMemoryBytes], l[limits.EvaluationHistoryBytes] = 16_000_000, 32_000_000, 32_000_000
	return l
}

// components are in compile order.
func (p Profile) components() []bundle.Component {
	all, _ := bundle.Libraries("analysis") // it is shipped
	slices.Reverse(all)
	if p == Private {
		all = append(all, query.EntryComponent())
	}
	return all
}

// Namespaces returns the namespaces of a session, sorted.
func (p Profile) Namespaces() []string { return slices.Sorted(slices.Values(p.componentIDs())) }

func (p Profile) componentIDs() (ids []string) {
	for _, c := range p.components() {
		ids = append(ids, c.ID)
	}
	return ids
}

func (p Profile) tools(c *saved.Capture) []provider.Capability {
	source := &query.Source{Capture: c, MaxResultBytes: query.MaxResultBytes, Prefix: "analysis-"}
	if p == Private {
		return append(source.Capabilities(), query.EntryTools(source.Entries)...)
	}
	return source.Capabilities()
}

func (p Profile) toolNames() (names []string) {
	for _, tool := range p.tools(nil) {
		names = append(names, tool.Name)
	}
	slices.Sort(names)
	return names
}

// Describe returns the members of the JSON object that describes p.
func (p Profile) Describe() []canon.Member {
	summary := "Query the traces of saved runs, which hold no payloads."
	if p == Private {
		summary = "Query saved runs with their prompts, replies, programs and tool payloads."
	}
	var resources, fixed []canon.Member
	for _, name := range p.Resources() {
		resources = append(resources, canon.Raw(name, canon.Object(canon.Bool("required", true), canon.Text("kind", "directory"))))
	}
	set := fixedLimits()
	for l := range limits.All() {
		fixed = append(fixed, canon.Int(l.String(), set[l]).If(!l.HostOnly()))
	}
	return []canon.Member{
		canon.Text("id", string(p)), canon.Text("summary", summary), canon.Raw("resources", canon.Object(resources...)),
		canon.Raw("components", canon.Strings(p.componentIDs())), canon.Raw("namespaces", canon.Strings(p.Namespaces())),
		canon.Raw("explicit_capabilities", canon.Strings(p.toolNames())), canon.Raw("limits", canon.Object(fixed...)),
		canon.Raw("frontend", canon.Object(canon.Raw("formats", canon.Strings([]string{"clojure", "jsonl"})),
			canon.Bool("continue_on_error", p == Public), canon.Bool("private", p == Private))),
	}
}

// Digest identifies p's description and the source of its components.
func (p Profile) Digest() string {
	parts := []canon.Record{{Payload: canon.Object(p.Describe()...)}}
	for _, c := range p.components() {
		parts = append(parts, canon.Record{Name: c.ID, Payload: []byte(c.Source)})
	}
	return "sha256:" + canon.Frame("ptc.profile.v1", parts)
}
