package cli

import (
	"context"
	"fmt"

	"github.com/ptc/ptc/cmd/ptc/internal/repl"
	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/record/query"
	"github.com/ptc/ptc/internal/record/saved"
	"github.com/ptc/ptc/internal/run/kernel"
)

// A sessionRecorder is the debug record of a REPL, which may begin at any form.
type sessionRecorder struct {
	*call
	attempt
	session *kernel.Session // nil until it has started
}

// watch gives r the command :debug, and has its failures name the read that explains them.
func (s *sessionRecorder) watch(c *call, r *repl.REPL) {
	s.call, s.session, r.Refer = c, r.Session, s.refer
	r.Commands = append(r.Commands, repl.Command{
		Name: ":debug", Help: "Record the session from here on, or say where the record is",
		Run: func(ctx context.Context, _ string) error { return s.start(ctx) },
	})
}

func (s *sessionRecorder) start(ctx context.Context) error {
	if s.record != nil {
		s.sayRecording(s.record)
		return nil
	}
	library, err := bundle.Build(ctx, query.EntryComponent())
	if err != nil {
		return diag.From(err)
	}
	s.startRecording(&s.attempt)
	if s.record == nil {
		return nil
	}
	return s.session.Record(s.record.Sink, library, query.EntryTools(s.read))
}

func (s *sessionRecorder) read(runID string) (*saved.Run, error) {
	run, err := saved.Read(s.record.Files, runID)
	if err == nil {
		run.Live = true
	}
	return run, err
}

func (s *sessionRecorder) refer(e *kernel.Evaluation) string {
	if s.record == nil {
		return ""
	}
	run, err := saved.Skim(s.record.Files)
	if err != nil {
		return ""
	}
	for _, step := range run.Steps {
		switch {
		case step.ID != e.ID || step.Entry == 0:
		case s.interactive() && !s.has("mission"):
			return fmt.Sprintf(`(entry/journal {"entry" %d})`, step.Entry)
		default:
			return fmt.Sprintf("%s --entry %d", s.journalCommand(run), step.Entry)
		}
	}
	return ""
}
