package query

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/record/saved"
)

// The states of a link.
const (
	complete    = "complete"
	ambiguous   = "ambiguous"
	unavailable = "unavailable"
	incomplete  = "incomplete"
)

// An evidence is a run's items, and what is needed to link them.
type evidence struct {
	*private
	run     *saved.Run
	whole   bool              // the trace has ended, and dropped nothing
	parents map[string]string // a mission evaluation's id → the workflow's
	ended   map[string]string // an evaluation's id → its status
	talk    *talk             // set by linkedPrograms
}

func newEvidence(r *saved.Run) *evidence {
	e := &evidence{private: gather(r), run: r, whole: r.Status != saved.Unfinished && len(r.Dropped) == 0, parents: workflowsOf(r), ended: map[string]string{}}
	for i := range r.Events {
		switch d := r.Events[i].Data.(type) {
		case *record.EvaluationStarted:
			e.parents[d.ID] = cmp.Or(d.ParentID, e.parents[d.ID])
		case *record.EvaluationStopped:
			e.ended[d.ID] = d.Status
		}
	}
	return e
}

// A link leads from an item to those that filters select from a collection.
type link struct {
	Rel       string            `json:"rel"`
	Semantics string            `json:"semantics"`
	Target    string            `json:"target_collection"`
	Filters   map[string]string `json:"filters"` // nil if it cannot be followed
	State     string            `json:"state"`
}

func (it *item) link(links []link) {
	it.fields["relationships"], _ = json.Marshal(append([]link{}, links...), json.FormatNilMapAsNull(true)) // strings that were read as JSON
}

// state judges a link that should have one target, and has found so many. whole says that no other can have been lost.
func state(found int, whole bool) string {
	switch {
	case found > 1:
		return ambiguous
	case found == 1:
		return complete
	case whole:
		return unavailable
	}
	return incomplete
}

func one(found bool) int {
	if found {
		return 1
	}
	return 0
}

func (e *evidence) allKept() bool { return e.whole && !e.run.Cut() }

func (e *evidence) activity() []*item {
	all := make([]*item, len(e.run.Events))
	for i := range all {
		it, data := new(item), fields{}
		_ = json.Unmarshal(e.run.Events[i].Line, &it.fields) // it has been read once
		_ = json.Unmarshal(it.fields["data"], &data)
		it.facet("status", cmp.Or(data.text("status"), data.text("outcome")))
		it.facet("evaluation_id", data.text("evaluation_id"))
		it.facet("parent_evaluation_id", cmp.Or(data.text("parent_evaluation_id"), e.parents[data.text("evaluation_id")]))
		it.facet("mission_name", data.text("mission_name"))
		if data["capability_id"] != nil {
			it.facet("capability", data.text("name"))
		}
		all[i] = it
	}
	return all
}

func (e *evidence) linkedErrors() []*item {
	for _, it := range e.errors {
		id := it.text("evaluation_id")
		if id == "" { // the run never started
			it.link(nil)
			continue
		}
		hasChildren := slices.Contains(slices.Collect(maps.Values(e.parents)), id)
		children := state(one(hasChildren && e.whole), e.whole)
		it.link(append([]link{
			{"boundary_failure", "causation", activity, map[string]string{"evaluation_id": id, "status": saved.Failed}, state(one(e.ended[id] == saved.Failed), e.whole)},
			{"child_evaluations", "nesting", activity, map[string]string{"parent_evaluation_id": id}, children},
		}, e.producers(it)...))
	}
	return e.errors
}

// producers links an error to each evaluation whose answer the workflow returned, and to its program.
func (e *evidence) producers(failure *item) (links []link) {
	const rel = "direct_boundary_producer"
	var details struct {
		Producer record.Producer `json:"boundary_producer"`
	}
	_ = json.Unmarshal(failure.fields["details"], &details) // without one, nothing is proved
	ids, whole := details.Producer.EvaluationIDs, details.Producer.Complete
	if len(ids) == 0 {
		return []link{{rel, "causation", activity, nil, state(0, whole)}}
	}
	for _, id := range ids {
		producer := link{rel, "causation", activity, map[string]string{"evaluation_id": id, "status": e.ended[id]}, state(len(ids), whole)}
		if e.ended[id] == "" {
			producer.Filters, producer.State = nil, incomplete
		} else if !whole {
			producer.State = incomplete
		}
		recorded := slices.ContainsFunc(e.programs, func(p *item) bool { return p.text("evaluation_id") == id })
		links = append(links, producer,
			link{"generated_source", "association", generatedSources, map[string]string{"evaluation_id": id}, state(one(recorded), e.allKept())})
	}
	return links
}

// toPrelude links to a component of a mission or, for "", of the workflow.
func (e *evidence) toPrelude(rel, semantics, mission, id string) link {
	filters := map[string]string{"component_id": id, "environment": "workflow"}
	if mission != "" {
		filters["environment"], filters["mission_name"] = "mission", mission
	}
	found := 0
	for _, c := range e.run.Components {
		found += one(c.ID == id && c.Mission == mission)
	}
	return link{rel, semantics, preludeSources, filters, state(found, e.allKept())}
}

// outline returns the trace's graph of an environment's components.
func (e *evidence) outline(mission string) record.PreludeOutline {
	started, ok := e.run.Events[0].Data.(*record.RunStarted)
	switch {
	case !ok:
		return record.PreludeOutline{}
	case mission == "":
		return started.Workflow
	}
	return started.Missions[mission].Prelude
}

func (e *evidence) linkedPreludes() []*item {
	const rel, semantics = "dependency_prelude_source", "dependency"
	for _, it := range e.preludes {
		mission := it.text("mission_name")
		graph := e.outline(mission)
		at := slices.Index(graph.ComponentIDs, it.text("component_id"))
		if at < 0 || len(graph.Dependencies) != len(graph.ComponentIDs) || slices.ContainsFunc(graph.Dependencies[at], func(i int) bool { return i < 0 || i >= at }) {
			it.link([]link{{rel, semantics, preludeSources, nil, incomplete}})
			continue
		}
		var links []link
		for _, i := range graph.Dependencies[at] {
			links = append(links, e.toPrelude(rel, semantics, mission, graph.ComponentIDs[i]))
		}
		it.link(links)
	}
	return e.preludes
}

func (e *evidence) linkedPrograms() []*item {
	const rel, semantics = "referenced_prelude_source", "association"
	e.talk = e.converse()
	written := map[*item]bool{}
	for _, t := range slices.Concat(e.talk.streams...) {
		for _, program := range t.generated {
			written[program] = true
		}
	}
	exports := map[string]*exports{} // by mission
	for _, it := range e.programs {
		id, mission := it.text("evaluation_id"), it.text("mission_name")
		if parent := e.parents[id]; parent != "" {
			it.setText("parent_evaluation_id", parent)
		}
		links := []link{{"producing_turn", semantics, turns, map[string]string{"evaluation_id": id}, state(one(written[it]), e.allKept() && e.talk.ambiguous == nil)}}
		calls, known := e.analyses[id]
		if !known {
			if exports[mission] == nil {
				exports[mission] = e.exportsOf(mission)
			}
			calls, known = exports[mission].namedIn(it.text("source"))
		}
		it.fields["prelude_calls_available?"] = strconv.AppendBool(nil, known)
		it.fields["prelude_calls"], _ = json.Marshal(calls) // strings that were read as JSON
		for _, call := range calls {
			it.facet("prelude_call", call.Ref)
			if !slices.Contains(it.facets["prelude_component"], call.Component) {
				it.facet("prelude_component", call.Component)
				links = append(links, e.toPrelude(rel, semantics, mission, call.Component))
			}
		}
		if !known {
			links = append(links, link{rel, semantics, preludeSources, nil, incomplete})
		}
		it.link(links)
	}
	return e.programs
}

func (e *evidence) turnItems() (all []*item) {
	e.linkedPrograms()
	for _, t := range slices.Concat(e.talk.streams...) {
		it := new(item)
		_ = json.Unmarshal(t.json(), &it.fields) // it has just been written
		it.setText("stream_id", streamID(t.stream))
		for _, program := range t.generated {
			it.facet("evaluation_id", program.text("evaluation_id"))
			it.facet("parent_evaluation_id", program.text("parent_evaluation_id"))
			for key, values := range program.facets {
				it.facet(key, values...)
			}
		}
		all = append(all, it)
	}
	return all
}

// completeness says how far the turns can be trusted to be all.
func (e *evidence) completeness() []byte {
	missing := e.run.ModelCalls
	for _, call := range e.models {
		missing -= one(call.second > 0)
	}
	missing = max(missing, 0)
	return canon.Object(canon.Bool("complete?", e.allKept() && missing == 0 && e.talk.ambiguous == nil), canon.Bool("canonical_complete?", e.whole),
		canon.Int("missing_exchange_count", missing), canon.Int("ambiguity_count", len(e.talk.ambiguous)))
}
