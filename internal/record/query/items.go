package query

import (
	"maps"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/record/saved"
)

// An item is one private record, or a request joined with its answer, as a flat object.
type item struct {
	fields
	first, second int // the sequences of its records; 0 for one that is missing
	facets        map[string][]string
}

// private is a run's items, each list in the order of the file.
type private struct {
	preludes, programs, prints, errors []*item
	models, calls, exchanges           []*item
	result                             *item
	analyses                           map[string][]preludeCall // by evaluation; only PtcRunner records them
}

func (f fields) text(key string) (s string) {
	_ = json.Unmarshal(f[key], &s) // anything else counts as ""
	return s
}

func (f fields) setText(key, s string) { f[key] = canon.AppendString(nil, s) }

func (f fields) json(more ...canon.Member) []byte {
	for key, value := range f {
		more = append(more, canon.Raw(key, value))
	}
	return canon.Object(more...)
}

func items(key string, all []*item) canon.Member {
	return canon.Raw(key, canon.Array(all, func(it *item) []byte { return it.json() }))
}

// newItem flattens a record as it was written, with the keys that we do not know.
// role goes before the keys of its sequence and timestamp.
func newItem(r *saved.Record, role string) *item {
	var line struct {
		Correlation fields `json:"correlation"`
		Payload     fields `json:"payload"`
	}
	_ = json.Unmarshal(r.Line, &line) // it has been read once
	f := line.Payload
	maps.Copy(f, line.Correlation)
	f.setText("run_id", r.RunID)
	f.setText("trace_id", r.TraceID)
	f.setText(role+"timestamp", r.Timestamp)
	f[role+"sequence"] = strconv.AppendInt(nil, int64(r.Sequence), 10)
	if hash := f.text("source_hash"); hash != "" && !canon.IsDigest(hash) {
		f.setText("source_hash", "sha256:"+hash)
	}
	if body, ok := f["body"]; ok && role != "" {
		f[role[:len(role)-1]] = body
		delete(f, "body")
	}
	return &item{fields: f, first: r.Sequence}
}

func gather(r *saved.Run) *private {
	p, asked := &private{analyses: map[string][]preludeCall{}}, map[[2]string]*item{}
	key := func(it *item) [2]string { return [2]string{it.text("capability_id"), string(it.fields["request_id"])} }
	ask := func(it *item, unanswered ...string) *item {
		for _, name := range unanswered {
			it.fields[name] = []byte("null")
		}
		asked[key(it)] = it
		return it
	}
	answer := func(it *item) {
		if request := asked[key(it)]; request != nil {
			maps.Copy(request.fields, it.fields)
			request.second = it.first
		}
	}
	for i := range r.Records {
		line := &r.Records[i]
		switch payload := line.Payload.(type) {
		case *record.PreludeSource:
			p.preludes = append(p.preludes, newItem(line, ""))
		case *record.EvaluationSource:
			p.programs = append(p.programs, newItem(line, ""))
		case *record.ExecutionPrints:
			p.prints = append(p.prints, newItem(line, ""))
		case *record.ExecutionError:
			p.errors = append(p.errors, newItem(line, ""))
		case *record.RunResult:
			p.result = newItem(line, "")
		case *record.CapabilityInput:
			it := ask(newItem(line, "input_"), "result", "output_sequence", "output_timestamp")
			if payload.Name == provider.ModelRequest {
				p.models = append(p.models, it)
			} else {
				p.calls = append(p.calls, it)
			}
		case *record.CapabilityOutput:
			answer(newItem(line, "output_"))
		case *record.MCPRequest:
			p.exchanges = append(p.exchanges, ask(newItem(line, "request_"), "response", "response_sequence", "response_timestamp"))
		case *record.MCPResponse:
			answer(newItem(line, "response_"))
		case nil:
			p.addLater(line, asked)
		}
	}
	return p
}

// addLater takes in the records that version 7 of the format adds.
func (p *private) addLater(r *saved.Record, asked map[[2]string]*item) {
	var line struct {
		Type    string `json:"record_type"`
		Payload fields `json:"payload"`
	}
	_ = json.Unmarshal(r.Line, &line) // it has been read once
	var calls []preludeCall
	switch call := asked[[2]string{r.About.CapabilityID, ""}]; {
	case line.Type == "evaluation-analysis" && json.Unmarshal(line.Payload["prelude_calls"], &calls) == nil:
		p.analyses[r.About.EvaluationID] = calls
	case line.Type == "capability-exception" && call != nil:
		call.fields["exception"] = line.Payload.json()
	case line.Type == "mcp-stderr" && call != nil:
		call.fields["stderr"] = line.Payload.json()
	}
}
