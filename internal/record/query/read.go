package query

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/record/saved"
)

// The collections that links lead to.
const (
	activity         = "activity"
	turns            = "turns"
	generatedSources = "generated_sources"
	preludeSources   = "prelude_sources"
)

// A collection is one list of a run's evidence. All but activity are private.
type collection struct {
	name, filters, order string
	items                func(*evidence) []*item
}

var collections = []collection{
	{activity, "status evaluation_id parent_evaluation_id capability mission_name", "sequence", (*evidence).activity},
	{turns, "stream_id capability_id evaluation_id parent_evaluation_id prelude_call prelude_component", "stream, then request_sequence", (*evidence).turnItems},
	{"model_exchanges", "capability_id input_sequence", "input_sequence", func(e *evidence) []*item { return answered(e.models) }},
	{"capability_calls", "capability_id mission_name name", "input_sequence", func(e *evidence) []*item { return answered(e.calls) }},
	{"provider_exchanges", "capability_id mission_name request_id", "request_sequence", func(e *evidence) []*item { return e.exchanges }},
	{generatedSources, "evaluation_id parent_evaluation_id mission_name prelude_call prelude_component", "sequence", (*evidence).linkedPrograms},
	{preludeSources, "component_id environment mission_name", "sequence", (*evidence).linkedPreludes},
	{"execution_prints", "evaluation_id", "sequence", func(e *evidence) []*item { return e.prints }},
	{"execution_errors", "evaluation_id", "sequence", (*evidence).linkedErrors},
}

func answered(calls []*item) []*item {
	for _, call := range calls {
		call.fields["complete?"] = fmt.Append(nil, call.second > 0)
	}
	return calls
}

func (s *Source) open(r *saved.Run) []byte {
	var f fields
	_ = json.Unmarshal(s.overview(r), &f) // it has just been written
	return f.json(canon.Raw("collections", canon.Array(collections, func(c collection) []byte {
		authority := "private"
		if c.name == activity {
			authority = "public"
		}
		return canon.Object(canon.Text("name", c.name), canon.Text("authority", authority), canon.Bool("available?", c.name == activity || r.Records != nil),
			canon.Raw("filters", canon.Strings(strings.Fields(c.filters))), canon.Text("order", c.order))
	})))
}

// read answers with a page of one collection.
func (s *Source) read(args []byte) ([]byte, error) {
	var q struct {
		RunID      string  `json:"run_id"`
		Collection string  `json:"collection"`
		Limit      *int    `json:"limit"`
		Cursor     *string `json:"cursor"`
		Filters    fields  `json:",embed"`
	}
	if err := readArguments(args, &q); err != nil {
		return nil, err
	}
	at := slices.IndexFunc(collections, func(c collection) bool { return c.name == q.Collection })
	if at < 0 {
		return nil, errors.New(`"collection" must be one that open lists`)
	}
	c := collections[at]
	for _, key := range slices.Sorted(maps.Keys(q.Filters)) {
		if !slices.Contains(strings.Fields(c.filters), key) {
			return nil, fmt.Errorf("%s has no filter %.64q; it has %s", c.name, key, strings.ReplaceAll(c.filters, " ", ", "))
		} else if kind := q.Filters[key].Kind(); kind != '"' && kind != '0' {
			return nil, fmt.Errorf("%q must be a string or an integer", key)
		}
	}
	run, err := s.find(q.RunID, c.name, c.name != activity)
	if err != nil {
		return nil, err
	}
	p := pager{selection: q.Filters.json(canon.Text("run_id", q.RunID), canon.Text("collection", c.name)), hash: s.Traces.Hash, limit: q.Limit, cursor: q.Cursor}
	if c.name != activity {
		p.hash = s.Inspection.Hash
		if p.limit == nil {
			p.limit = new(100)
		}
	}
	e := newEvidence(run)
	selected := slices.DeleteFunc(c.items(e), func(it *item) bool { return !it.matches(q.Filters) })
	if c.name == turns {
		p.more = canon.Raw("evidence", e.completeness())
	}
	return s.turnPage(p, len(selected), func(i int) []byte { return selected[i].json() })
}

// matches reports whether every filter names a value of the item, or one of its facets.
func (it *item) matches(filters fields) bool {
	for key, want := range filters {
		if it.facets[key] != nil && want.Kind() == '"' {
			if !slices.Contains(it.facets[key], filters.text(key)) {
				return false
			}
		} else if got, _ := canon.JSON(it.fields[key]); !bytes.Equal(got, canonical(want)) {
			return false
		}
	}
	return true
}

func canonical(text []byte) []byte {
	text, _ = canon.JSON(text) // it has been read as JSON
	return text
}

// facet adds a value by which a filter finds the item, although it is not one of its members.
func (it *item) facet(key string, values ...string) {
	if it.facets == nil {
		it.facets = map[string][]string{}
	}
	for _, v := range values {
		if v != "" {
			it.facets[key] = append(it.facets[key], v)
		}
	}
}
