package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/cmd/ptc/internal/replay"
	"github.com/ptc/ptc/cmd/ptc/internal/reply"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/record/saved"
)

// maxPageBytes is what one answer may spend of a model's context.
const maxPageBytes = 16_000

const maxLimit = 1000

func (d *Debugger) addReads(s *mcp.Server) {
	add(s, "inspect_runs", reads, "Lists the recorded runs and sessions, newest first.", d.runs)
	add(s, "inspect_overview", reads, "Says what a run ran, what it spent, and its result or why it failed.", d.overview)
	add(s, "inspect_journal", reads, "Gives the failure of a run or of one entry, how its model calls ended, and a page of its steps. "+
		"An entry is a form of a session, or a program that a model wrote. Start here.", d.journal)
	for read, description := range map[string]string{
		"source": "Gives the source of an entry, by default the last.",
		"output": "Gives what an entry printed, and then its value or its error.",
	} {
		add(s, "inspect_"+read, reads, description+paging, func(_ context.Context, in entryQuery) ([]byte, error) {
			return d.window(read, promptQuery{entryQuery: in})
		})
	}
	add(s, "inspect_prompt", reads, "Gives the request, the reply or the error of a model call, by default the run's last."+paging,
		func(_ context.Context, in promptQuery) ([]byte, error) { return d.window("prompt", in) })
	add(s, "inspect_call", reads, "Gives one call of a tool or a model: its arguments, its result, and what went on the wire.", d.call)
	add(s, "inspect_replay_check", reads, "Runs a run again offline, on the recorded answers, and shows the first difference. "+
		"With an override from `ptc materialize`, that is what the new source changes. It costs nothing.", d.check)
	add(s, "inspect_replay_status", reads, "Says how far a `ptc replay serve` on this machine has got.",
		func(ctx context.Context, in replayServer) ([]byte, error) { return marshal(in.port().Status(ctx)) })
}

const paging = " For more, pass its next or previous as the arguments."

func marshal[T any](answer T, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	return json.Marshal(answer)
}

type page struct {
	Offset int  `json:"offset,omitempty" jsonschema:"How many rows, or code points of a text, to skip."`
	Limit  *int `json:"limit,omitempty" jsonschema:"From 1 to 1000. Without it, 20 rows or 4096 code points."`
}

func (p page) check() error {
	if p.Offset < 0 || p.Limit != nil && (*p.Limit < 1 || *p.Limit > maxLimit) {
		return fmt.Errorf("the limit must be from 1 to %d, and the offset must not be negative", maxLimit)
	}
	return nil
}

type runsQuery struct {
	page
	Status string `json:"status,omitempty" jsonschema:"Only the runs that are ok, error, unfinished or running."`
}

func (d *Debugger) runs(_ context.Context, in runsQuery) ([]byte, error) {
	if err := in.check(); err != nil {
		return nil, err
	}
	if !slices.Contains([]string{"", saved.OK, saved.Failed, saved.Unfinished, saved.Running}, in.Status) {
		return nil, errors.New("the status must be ok, error, unfinished or running")
	}
	all, skipped, err := saved.List(d.folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // the first run makes the folder
		return nil, err
	}
	all = slices.DeleteFunc(all, func(s *saved.Summary) bool { return in.Status != "" && d.status(s) != in.Status })
	rows := all[min(in.Offset, len(all)):]
	rows = rows[:min(*cmp.Or(in.Limit, new(20)), len(rows))]
	return canon.Object(canon.Int("total", len(all)), canon.Int("unreadable_files", len(skipped)).If(len(skipped) > 0),
		canon.Raw("runs", canon.Array(rows, func(s *saved.Summary) []byte { return canon.Object(d.summary(s)...) }))), nil
}

func (d *Debugger) status(s *saved.Summary) string {
	if d.isOpen(s.RunID) {
		return saved.Running
	}
	return s.Status
}

func (d *Debugger) summary(s *saved.Summary) []canon.Member {
	tokens, _ := json.Marshal(s.Tokens) // they were read from JSON
	return []canon.Member{
		canon.Text("run_id", s.RunID), canon.Text("status", d.status(s)), canon.Some("reason", s.Reason), canon.Bool("private", true).If(s.Private),
		canon.Text("started", s.Start.Format(time.RFC3339)), canon.Int("duration_ms", s.Duration().Milliseconds()),
		canon.Int("model_calls", s.ModelCalls), canon.Int("programs", s.Evaluations), canon.Raw("tokens", tokens),
	}
}

func (d *Debugger) overview(_ context.Context, in runName) ([]byte, error) {
	run, err := d.open(in.RunID)
	if err != nil {
		return nil, err
	}
	journal, err := run.Journal(saved.Query{})
	if err != nil {
		return nil, err
	}
	failure, _ := json.Marshal(journal.Failure) // both were read from JSON
	usage, _ := json.Marshal(run.Usage)
	origin := cmp.Or(run.Origin, new(record.Origin))
	return canon.Object(append(d.summary(&run.Summary),
		canon.Some("manifest", origin.Manifest), canon.Some("override_descriptor", origin.Override), canon.Int("steps", journal.Total),
		bounded("input", run.Input), bounded("result", run.Result), bounded("failure", failure), canon.Raw("usage", usage),
		canon.Raw("components", canon.Array(run.Components, func(c saved.Component) []byte {
			return canon.Object(canon.Text("id", c.ID), canon.Some("mission", c.Mission))
		})))...), nil
}

// bounded is a member for JSON or, if that is long, one named KEY_start for its first characters.
func bounded(key string, json []byte) canon.Member {
	if len(json) > maxPageBytes {
		return canon.Text(key+"_start", reply.Cut(string(json), reply.MaxErrorBytes))
	}
	return canon.Raw(key, json)
}

type entryQuery struct {
	runName
	page
	Entry *int `json:"entry,omitempty" jsonschema:"From 1, or from -1 for the last."`
}

func (q entryQuery) query(run *saved.Run) saved.Query {
	return saved.Query{RunID: run.RunID, Entry: q.Entry, Offset: q.Offset, Limit: q.Limit}
}

type promptQuery struct {
	entryQuery
	Prompt *int   `json:"prompt,omitempty" jsonschema:"Among the entry's model calls, or with no entry the run's. From 1, or from -1 for the last."`
	Field  string `json:"field,omitempty" jsonschema:"request, reply or error."`
}

func (d *Debugger) journal(_ context.Context, in entryQuery) ([]byte, error) {
	run, err := d.open(in.RunID)
	if err = cmp.Or(in.check(), err); err != nil {
		return nil, err
	}
	return marshal(run.Journal(in.query(run)))
}

func (d *Debugger) window(read string, in promptQuery) ([]byte, error) {
	run, err := d.open(in.RunID)
	if err = cmp.Or(in.check(), err); err != nil {
		return nil, err
	}
	q := in.query(run)
	q.Prompt, q.Field = in.Prompt, in.Field
	w, err := run.Window(read, q)
	if err != nil {
		return nil, err
	}
	for _, q := range [...]*saved.Query{w.Next, w.Previous} {
		if q != nil && *q.Limit > maxLimit {
			q.Limit = nil // the usual window, which no limit may ask for
		}
	}
	return json.Marshal(w)
}

type callQuery struct {
	runName
	Position int `json:"position" jsonschema:"That of a step of type tool or model in inspect_journal."`
	Offset   int `json:"offset,omitempty" jsonschema:"A long call comes as text, in parts. This is the last part's next_offset."`
}

func (d *Debugger) call(_ context.Context, in callQuery) ([]byte, error) {
	run, err := d.open(in.RunID)
	if err != nil {
		return nil, err
	}
	if in.Position < 1 || in.Position > len(run.Steps) || run.Steps[in.Position-1].Call == nil || run.Steps[in.Position-1].Call.Arguments == nil {
		return nil, fmt.Errorf("the run has no recorded call of a tool or a model at position %d", in.Position)
	}
	s := run.Steps[in.Position-1]
	exchange, _ := json.Marshal(s.Call.Exchange) // it was read from JSON
	whole := canon.Ordered(canon.Text("name", s.Name), canon.Some("mission", s.Mission), canon.Some("model", s.Call.Alias), canon.Text("status", s.Status),
		canon.Raw("arguments", s.Call.Arguments), canon.Raw("result", s.Call.Result), canon.Raw("wire", exchange).If(s.Call.Exchange != nil),
		canon.Raw("mcp_messages", canon.Array(s.Call.Messages, func(m saved.Message) []byte { return m.Body })).If(s.Call.Messages != nil))
	switch {
	case in.Offset == 0 && len(whole) <= maxPageBytes:
		return whole, nil
	case in.Offset < 0 || in.Offset >= len(whole) || !utf8.RuneStart(whole[in.Offset]):
		return nil, errors.New("the offset is not where a part begins")
	}
	end := min(in.Offset+maxPageBytes, len(whole))
	for end < len(whole) && !utf8.RuneStart(whole[end]) {
		end--
	}
	return canon.Object(canon.Text("text", string(whole[in.Offset:end])), canon.Int("total", len(whole)), canon.Int("next_offset", end).If(end < len(whole))), nil
}

type candidate struct {
	Override string `json:"override_descriptor,omitempty" jsonschema:"The path of a descriptor.json that ptc materialize wrote."`
}

type checkQuery struct {
	runName
	candidate
}

func (d *Debugger) check(ctx context.Context, in checkQuery) ([]byte, error) {
	run, err := d.open(in.RunID)
	if err != nil {
		return nil, err
	}
	report, err := replay.Check(ctx, run, replay.Options{Override: in.Override})
	if err != nil {
		return nil, err
	}
	return canon.Object(canon.Bool("match", report.Match()), canon.Text("report", report.Text(true))), nil
}

type replayServer struct {
	Port *uint16 `json:"port,omitempty" jsonschema:"The server's, on 127.0.0.1; by default 8888."`
}

func (r replayServer) port() replay.Port {
	return replay.Port(*cmp.Or(r.Port, new(uint16(replay.DefaultPort))))
}
