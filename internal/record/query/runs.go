package query

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/record/saved"
)

// A filter selects runs. Its zero value selects all.
type filter struct {
	Status   *string           `json:"status"`
	RunID    *string           `json:"run_id"`
	TraceID  *string           `json:"trace_id"`
	Name     *string           `json:"name"`
	Model    *string           `json:"model"`
	Provider *string           `json:"provider"`
	Tags     map[string]string `json:"tags"`
	From     *time.Time        `json:"from"`
	To       *time.Time        `json:"to"`
}

func (f *filter) rejects(r *saved.Run) bool {
	differ := func(want *string, got string) bool { return want != nil && (*want != got || got == "") }
	for key, want := range f.Tags {
		if got, ok := r.Labels.Tags[key]; !ok || got != want {
			return true
		}
	}
	return differ(f.Status, r.Status) || differ(f.RunID, r.RunID) || differ(f.TraceID, r.TraceID) ||
		differ(f.Name, r.Labels.Name) || differ(f.Model, r.Labels.Model) || differ(f.Provider, r.Labels.Provider) ||
		f.From != nil && r.Start.Before(*f.From) || f.To != nil && r.Start.After(*f.To)
}

func pageLimit(limit *int) (int, error) {
	if n := *cmp.Or(limit, new(20)); n >= 1 && n <= 1000 {
		return n, nil
	}
	return 0, errors.New(`"limit" must be from 1 to 1000`)
}

// cursor names a place in what f selects from this capture, and in nothing else.
func (s *Source) cursor(f *filter, offset int) string {
	selection, _ := json.Marshal(f, json.Deterministic(true)) // it came from JSON
	place := strconv.Itoa(offset)
	return place + "-" + canon.Sum(append(selection, s.Traces.Hash+place...))[:24]
}

// runs answers with a page, which ends early if the next run would make it too large.
func (s *Source) runs(args []byte) ([]byte, error) {
	var q struct {
		filter
		Limit  *int    `json:"limit"`
		Cursor *string `json:"cursor"`
	}
	if err := readArguments(args, &q); err != nil {
		return nil, err
	}
	limit, err := pageLimit(q.Limit)
	if err != nil {
		return nil, err
	}
	selected, offset := slices.DeleteFunc(slices.Clone(s.Runs), q.rejects), 0
	if q.Cursor != nil {
		place, _, _ := strings.Cut(*q.Cursor, "-")
		if offset, _ = strconv.Atoi(place); offset < 0 || offset > len(selected) || *q.Cursor != s.cursor(&q.filter, offset) {
			return nil, errors.New(`the "cursor" is not from this capture with these filters`)
		}
	}
	const frame = 256 // a page without its items is smaller
	var items [][]byte
	size := frame
	for _, run := range selected[offset:min(offset+limit, len(selected))] {
		item := runJSON(run)
		size += len(item) + 1
		if size > s.MaxResultBytes && items != nil {
			break
		}
		items = append(items, item)
	}
	next, left := "", len(selected)-offset-len(items)
	if left > 0 {
		next = s.cursor(&q.filter, offset+len(items))
	}
	return s.deliver(s.page(items, next, left))
}

func (s *Source) page(items [][]byte, next string, left int) []byte {
	return canon.Object(list("items", items), canon.TextOrNull("next_cursor", next), canon.Bool("truncated", left > 0),
		canon.Int("omitted_count", left), canon.Text("snapshot_hash", s.Traces.Hash), canon.Bool("complete?", left == 0))
}

func list(key string, items [][]byte) canon.Member {
	return canon.Raw(key, canon.Array(items, func(item []byte) []byte { return item }))
}

// fields are the members of an object, as they were written.
type fields map[string]jsontext.Value

// or returns the member key of f, with the JSON absent as its value if f has none.
func (f fields) or(key, absent string) canon.Member {
	if f[key] == nil {
		return canon.Raw(key, []byte(absent))
	}
	return canon.Raw(key, f[key])
}

func runJSON(r *saved.Run) []byte {
	var first struct {
		Data fields `json:"data"`
	}
	_ = json.Unmarshal(r.Events[0].Line, &first) // it has been read once
	var labels fields
	_ = json.Unmarshal(first.Data["labels"], &labels) // there may be none

	stopped, status, stop, duration, source := r.Status != saved.Unfinished, "", "", "null", "sanitized"
	if stopped {
		status, stop, duration = r.Status, r.Events[len(r.Events)-1].Timestamp, strconv.FormatInt(r.Duration().Milliseconds(), 10)
	}
	if r.Private {
		source = "private"
	}
	return canon.Object(
		canon.Text("run_id", r.RunID), canon.Text("trace_id", r.TraceID), canon.Text("start_timestamp", r.Events[0].Timestamp),
		canon.TextOrNull("stop_timestamp", stop), canon.Raw("duration_ms", []byte(duration)), canon.TextOrNull("status", status),
		canon.TextOrNull("terminal_reason", r.Reason), canon.TextOrNull("result_hash", r.ResultHash),
		first.Data.or("labels", "{}"), labels.or("tags", "{}"), labels.or("name", "null"), labels.or("model", "null"), labels.or("provider", "null"),
		first.Data.or("workflow_prelude", `{"component_ids":[],"dependency_indices":[],"hash":null}`), first.Data.or("missions", "{}"),
		first.Data.or("component_overrides", "[]"), first.Data.or("connector_snapshots", "[]"), first.Data.or("session_profile", "null"),
		canon.Int("workflow_capability_calls", r.WorkflowCalls), canon.Int("mission_capability_calls", r.MissionCalls),
		canon.Int("llm_calls", r.ModelCalls), canon.Int("subordinate_evaluations", r.Evaluations),
		canon.Int("subordinate_source_checks", cmp.Or(r.Usage, new(record.Spent)).SourceChecks), canon.Int("error_count", r.Errors),
		canon.Bool("complete", stopped), canon.Bool("truncated", len(r.Dropped) > 0), canon.Raw("positions", []byte("[1]")),
		canon.Int("schema_version", record.TraceVersion), canon.Text("source", source))
}
