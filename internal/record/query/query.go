// Package query asks questions of saved runs, and offers them as tools.
//
// The questions are PtcRunner's, in its shapes, over a capture that never
// changes. The snapshot providers, the REPL profiles and ptc transcript all ask
// through Source.Ask. The four reads of an entry are package saved's.
//
// An answer quotes the lines of a run, so that keys which we do not know reach the asker.
// A record is chosen by its declared type, flattened into an item, and joined with its
// answer by their correlation. Conversations are rebuilt from the model calls alone: a
// call continues the one whose messages and reply its own messages begin with.
// The tool read pages through those items, and evidence.go links them to one another.
package query

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/record/saved"
)

// MaxResultBytes is the usual bound on one answer.
const MaxResultBytes = 1_000_000

// A Source answers questions about a capture. It is a provider.Provider.
type Source struct {
	*saved.Capture
	MaxResultBytes int
	// Prefix goes before a question's name to make its tool's. With none, there are no tools.
	Prefix string
}

// questions are those that are about one run.
var questions = []struct {
	name, description string
	private           bool // it has no public answer
	answer            func(*Source, *saved.Run) []byte
}{
	{"overview", "A run's summary and, with private evidence, its result.", false, (*Source).overview},
	{"activity", "A run's events and, with private evidence, its tool calls, prints and errors.", false, (*Source).activity},
	{"failure", "Why a run failed and, with private evidence, the programs involved.", false, (*Source).failure},
	{"conversation", "A run's model conversations, turn by turn. Needs private evidence.", true, (*Source).conversation},
	{"source", "A run's components and generated programs. Needs private evidence.", true, (*Source).source},
	{"open", "A run's overview, and its collections with their filters.", false, (*Source).open},
}

// Capabilities implements provider.Provider.
func (s *Source) Capabilities() []provider.Capability {
	if s.Prefix == "" {
		return nil
	}
	tools := []provider.Capability{tool(s.Prefix+"runs", "A page of runs, newest first. Takes limit, cursor, view (full or summary), "+
		"and the filters status, run_id, trace_id, name, model, provider, bundle, tags, from and to.", s.runs)}
	for _, q := range questions {
		tools = append(tools, tool(s.Prefix+q.name, q.description+" Takes run_id.", func(args []byte) ([]byte, error) {
			var about struct {
				RunID string `json:"run_id"`
				Limit *int   `json:"limit"` // the answer is whole whatever it is
			}
			if err := readArguments(args, &about); err != nil {
				return nil, err
			}
			if _, err := pageLimit(about.Limit); err != nil {
				return nil, err
			}
			return s.Ask(q.name, about.RunID)
		}))
	}
	return append(tools, tool(s.Prefix+"read", "A page of one of the collections that open lists. Takes run_id, collection, limit, cursor and its filters.", s.read))
}

// Acquisition implements provider.Provider.
func (s *Source) Acquisition() json.RawMessage {
	folder := s.Traces
	if s.Inspection != nil {
		folder = *s.Inspection
	}
	return canon.Object(canon.Text("content_snapshot_hash", folder.Hash), canon.Int("file_count", folder.Files), canon.Int("run_count", folder.Runs))
}

// Close implements provider.Provider.
func (*Source) Close(context.Context) error { return nil }

// ErrTooLarge is in the error for an answer that is over its bound.
var ErrTooLarge = errors.New("the answer is too large")

// Ask answers a question about one run, in canonical JSON.
func (s *Source) Ask(question, runID string) ([]byte, error) {
	for _, q := range questions {
		if q.name != question {
			continue
		}
		run, err := s.find(runID, question, q.private)
		if err != nil {
			return nil, err
		}
		return s.deliver(q.answer(s, run))
	}
	panic("no question " + question)
}

// find returns the run that what is asked of.
func (s *Source) find(runID, what string, private bool) (*saved.Run, error) {
	run := s.Run(runID)
	switch {
	case runID == "":
		return nil, errors.New(`"run_id" is needed`)
	case private && s.Inspection == nil:
		return nil, fmt.Errorf("%s needs private evidence, which is not granted", what)
	case run == nil:
		return nil, missing("there is no such run")
	case private && run.Records == nil:
		return nil, missing("the run has no inspection file")
	}
	return run, nil
}

// deliver makes an answer canonical, for the files that it quotes need not be.
func (s *Source) deliver(answer []byte) ([]byte, error) {
	if len(answer) > s.MaxResultBytes {
		return nil, fmt.Errorf("%w: it has %d bytes, and the limit is %d", ErrTooLarge, len(answer), s.MaxResultBytes)
	}
	answer, err := canon.Exact(answer)
	if err != nil {
		return nil, errors.New("the record holds a number that is too large")
	}
	return answer, nil
}

type missing string

func (m missing) Error() string { return string(m) }
func (missing) Unwrap() error   { return saved.ErrNotFound }

// tool makes a capability of a read, whose errors are all refusals.
func tool(name, description string, read func(args []byte) ([]byte, error)) provider.Capability {
	return provider.Capability{
		Name: name, Description: description, Effect: provider.Read, ModelVisible: true,
		Call: func(_ context.Context, args json.RawMessage) (json.RawMessage, error) {
			answer, err := read(args)
			switch {
			case errors.Is(err, saved.ErrNotFound):
				return nil, &provider.Error{Reason: provider.NotFound, Details: err.Error()}
			case err != nil:
				return nil, &provider.Error{Reason: provider.InvalidRequest, Details: err.Error()}
			}
			return answer, nil
		},
	}
}

func readArguments[T any](args []byte, into *T) error {
	err := jsonv2.Unmarshal(args, into, jsonv2.RejectUnknownMembers(true))
	wrong, ok := errors.AsType[*jsonv2.SemanticError](err)
	switch {
	case !ok:
		return err
	case errors.Is(err, jsonv2.ErrUnknownName):
		return fmt.Errorf("there is no option %.64q", wrong.JSONPointer.LastToken())
	}
	want := map[string]string{"int": "an integer", "string": "a string", "time.Time": "an RFC 3339 time"}[fmt.Sprint(wrong.GoType)]
	if want == "" {
		want = "a map"
	}
	return fmt.Errorf("%.64q must be %s", wrong.JSONPointer.LastToken(), want)
}
