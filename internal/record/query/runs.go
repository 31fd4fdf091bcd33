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
	Bundle   *string           `json:"bundle,omitzero"`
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
	bundle := ""
	if started, ok := r.Events[0].Data.(*record.RunStarted); ok {
		bundle = started.Workflow.Hash
	}
	return differ(f.Bundle, bundle) || differ(f.Status, r.Status) || differ(f.RunID, r.RunID) || differ(f.TraceID, r.TraceID) ||
		differ(f.Name, r.Labels.Name) || differ(f.Model, r.Labels.Model) || differ(f.Provider, r.Labels.Provider) ||
		f.From != nil && r.Start.Before(*f.From) || f.To != nil && r.Start.After(*f.To)
}

func pageLimit(limit *int) (int, error) {
	if n := *cmp.Or(limit, new(20)); n >= 1 && n <= 1000 {
		return n, nil
	}
	return 0, errors.New(`"limit" must be from 1 to 1000`)
}

// A pager is a request for one page.
type pager struct {
	selection []byte // what is paged through
	hash      string // of the capture
	limit     *int
	cursor    *string
	more      canon.Member
}

// place returns the cursor for an offset in this selection from this capture, and in nothing else.
func (p *pager) place(offset int) string {
	place := strconv.Itoa(offset)
	return place + "-" + canon.Sum(slices.Concat(p.selection, []byte(p.hash+place)))[:24]
}

// turnPage answers with a page of n items, which ends early if the next would make it too large.
func (s *Source) turnPage(p pager, n int, item func(i int) []byte) ([]byte, error) {
	limit, err := pageLimit(p.limit)
	if err != nil {
		return nil, err
	}
	offset := 0
	if p.cursor != nil {
		place, _, _ := strings.Cut(*p.cursor, "-")
		if offset, _ = strconv.Atoi(place); offset < 0 || offset > n || *p.cursor != p.place(offset) {
			return nil, errors.New(`the "cursor" is not from this capture with these filters`)
		}
	}
	const frame = 256 // a page without its items is smaller
	var items [][]byte
	size := frame + len(canon.Object(p.more)) - len("{}")
	for i := offset; i < min(offset+limit, n); i++ {
		text := item(i)
		size += len(text) + 1
		if size > s.MaxResultBytes && items != nil {
			break
		}
		items = append(items, text)
	}
	next, left := "", n-offset-len(items)
	if left > 0 {
		next = p.place(offset + len(items))
	}
	return s.deliver(page(items, p.hash, next, left, p.more))
}

func page(items [][]byte, hash, next string, left int, more ...canon.Member) []byte {
	return canon.Object(append(more, list("items", items), canon.TextOrNull("next_cursor", next), canon.Bool("truncated", left > 0),
		canon.Int("omitted_count", left), canon.Text("snapshot_hash", hash), canon.Bool("complete?", left == 0))...)
}

func (s *Source) runs(args []byte) ([]byte, error) {
	var q struct {
		filter
		Limit  *int    `json:"limit"`
		Cursor *string `json:"cursor"`
		View   *string `json:"view"`
	}
	if err := readArguments(args, &q); err != nil {
		return nil, err
	}
	show := map[string]func(*saved.Run) []byte{"full": runJSON, "summary": summaryJSON}[*cmp.Or(q.View, new("full"))]
	if show == nil {
		return nil, errors.New(`"view" must be full or summary`)
	}
	selected := slices.DeleteFunc(slices.Clone(s.Runs), q.rejects)
	selection, _ := json.Marshal(&q.filter, json.Deterministic(true)) // it came from JSON
	p := pager{selection: selection, hash: s.Traces.Hash, limit: q.Limit, cursor: q.Cursor}
	return s.turnPage(p, len(selected), func(i int) []byte { return show(selected[i]) })
}

func summaryJSON(r *saved.Run) []byte {
	var all fields
	_ = json.Unmarshal(runJSON(r), &all) // it has just been written
	var kept []canon.Member
	for key := range strings.FieldsSeq("run_id status duration_ms llm_calls evaluations terminal_reason complete truncated") {
		kept = append(kept, all.or(key, "null"))
	}
	return canon.Object(kept...)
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
	evaluations := 0
	for i := range r.Events {
		_, started := r.Events[i].Data.(*record.EvaluationStarted)
		evaluations += one(started)
	}
	return canon.Object(canon.Int("evaluations", evaluations),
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
