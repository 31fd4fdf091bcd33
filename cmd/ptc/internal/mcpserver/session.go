package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/cmd/ptc/internal/replay"
	"github.com/ptc/ptc/cmd/ptc/internal/reply"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/record/debugrecord"
	"github.com/ptc/ptc/internal/record/saved"
	"github.com/ptc/ptc/internal/run/application"
	"github.com/ptc/ptc/internal/run/kernel"
)

// maxSessions bounds the open sessions, each of which may have servers running.
const maxSessions = 16

// A session is one that a Debugger's client has opened.
//
// Its state is never copied. A fork or an undo is a new session, with a record
// of its own, which evaluates the earlier forms again on their recorded answers.
type session struct {
	*kernel.Session
	id    string
	app   *application.App
	files *debugrecord.Record
	turn  chan struct{} // holds a token while no tool uses the session; closed when it has ended
}

func (d *Debugger) addSessionTools(s *mcp.Server) {
	add(s, "mutate_start_session", spends, "Opens a recorded REPL session in the application, or with none in the bare language."+ifProviders, d.startSession)
	add(s, "mutate_submit_form", spends, "Evaluates PTC-Lisp in an open session, which keeps its definitions."+ifProviders, d.submit)
	add(s, "mutate_fork_session", spends, "Opens a new session in the state of a recorded one, open or not, after some of its forms. "+
		"No call is made again."+ifProviders, d.fork)
	add(s, "mutate_undo_turn", discards, "Takes back a session's last form, but not what its tool calls did. "+
		"The session goes on under a new run_id, and the old record stays. It needs confirm.", d.undo)
	add(s, "mutate_close_session", discards, "Ends a session and stops its servers. Its record stays. It needs confirm.", d.closeSession)
}

func (d *Debugger) isOpen(id string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.sessions[id] != nil
}

// begin opens a session of app, after the first forms of from, which may be nil. On failure it closes nothing of app's.
func (d *Debugger) begin(ctx context.Context, app *application.App, from *saved.Run, forms int) (_ *session, err error) {
	s := &session{app: app, turn: make(chan struct{}, 1)}
	if s.id, s.files, err = d.record(); err != nil {
		return nil, err
	}
	recorder := app.Recorder(s.id, s.files.Sink)
	if from != nil {
		s.Session, err = replay.Resume(ctx, from, forms, app, recorder)
	} else if k, failed := app.Kernel(ctx); failed == nil {
		s.Session = k.Open(&kernel.Options{Input: app.Input, Recorder: recorder}, kernel.PerEvaluation)
	} else {
		err = failed
	}
	if err != nil {
		s.files.Close()
		return nil, err
	}
	s.turn <- struct{}{}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.sessions[s.id] = s
	return s, nil
}

// launch is begin for an application that is loaded for the session alone.
func (d *Debugger) launch(ctx context.Context, in start, from *saved.Run, forms int) ([]byte, error) {
	d.mu.Lock()
	open := slices.Sorted(maps.Keys(d.sessions))
	d.mu.Unlock()
	if len(open) >= maxSessions {
		return nil, fmt.Errorf("%d sessions are open, so close one first: %s", len(open), strings.Join(open, ", "))
	}
	app, err := d.load(ctx, in)
	if err != nil {
		return nil, err
	}
	s, err := d.begin(ctx, app, from, forms)
	if err != nil {
		return nil, cmp.Or(err, app.Close())
	}
	return s.describe(forms), nil
}

func (s *session) describe(forms int) []byte {
	var missions []string
	for _, m := range s.app.Manifest.Missions {
		missions = append(missions, m.Name)
	}
	return canon.Object(canon.Text("run_id", s.id), canon.Int("forms", forms), canon.Raw("missions", canon.Strings(missions)))
}

// take waits for the turn of an open session. The caller must release or end it.
func (d *Debugger) take(ctx context.Context, id string) (*session, error) {
	d.mu.Lock()
	s := d.sessions[id]
	d.mu.Unlock()
	if s != nil {
		select {
		case _, open := <-s.turn:
			if open {
				return s, nil
			}
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return nil, errors.New("no open session has that run_id; mutate_fork_session continues one that has ended")
}

func (s *session) release() { s.turn <- struct{}{} }

// end ends a session whose turn the caller has, and leaves its application open.
func (d *Debugger) end(s *session) {
	d.mu.Lock()
	delete(d.sessions, s.id)
	d.mu.Unlock()
	close(s.turn)
	_ = s.Close("") // a debug record never fails
	s.files.Close()
}

// Close ends the open sessions.
func (d *Debugger) Close() (err error) {
	d.mu.Lock()
	open := slices.Collect(maps.Keys(d.sessions))
	d.mu.Unlock()
	for _, id := range open {
		if s, ended := d.take(context.Background(), id); ended == nil {
			d.end(s)
			err = cmp.Or(err, s.app.Close())
		}
	}
	return err
}

func (d *Debugger) startSession(ctx context.Context, in start) ([]byte, error) {
	return d.launch(ctx, in, nil, 0)
}

type sessionName struct {
	consent
	RunID string `json:"run_id" jsonschema:"That of an open session."`
}

type form struct {
	sessionName
	Source  string `json:"source" jsonschema:"One or more forms."`
	Mission string `json:"mission,omitempty" jsonschema:"The mission to evaluate in, in place of the workflow's environment."`
}

func (d *Debugger) submit(ctx context.Context, in form) ([]byte, error) {
	s, err := d.take(ctx, in.RunID)
	if err != nil {
		return nil, err
	}
	defer s.release()
	if err := in.toReach(s.app); err != nil {
		return nil, err
	}
	if strings.TrimSpace(in.Source) == "" {
		return nil, errors.New("the source is empty")
	}
	e := s.Eval(ctx, in.Mission, "form", in.Source)
	return canon.Object(canon.Text("status", string(e.Verdict)), canon.Text("output", replyTo(e))), nil
}

type fork struct {
	consent
	runName
	Forms *int `json:"forms,omitempty" jsonschema:"How many forms to keep; by default all."`
}

func (d *Debugger) fork(ctx context.Context, in fork) ([]byte, error) {
	run, err := d.open(in.RunID)
	if err != nil {
		return nil, err
	}
	like := start{consent: in.consent, LikeRun: in.RunID}
	return d.launch(ctx, like, run, *cmp.Or(in.Forms, new(replay.Forms(run))))
}

func (d *Debugger) undo(ctx context.Context, in sessionName) ([]byte, error) {
	if err := in.to("discards what the last form defined"); err != nil {
		return nil, err
	}
	old, err := d.take(ctx, in.RunID)
	if err != nil {
		return nil, err
	}
	var s *session
	run, err := d.open(old.id)
	if err == nil && replay.Forms(run) == 0 {
		err = errors.New("the session has no form to undo")
	} else if err == nil {
		s, err = d.begin(ctx, old.app, run, replay.Forms(run)-1)
	}
	if err != nil {
		old.release()
		return nil, err
	}
	d.end(old)
	return s.describe(replay.Forms(run) - 1), nil
}

func (d *Debugger) closeSession(ctx context.Context, in sessionName) ([]byte, error) {
	if err := in.to("ends the session"); err != nil {
		return nil, err
	}
	s, err := d.take(ctx, in.RunID)
	if err != nil {
		return nil, err
	}
	d.end(s)
	return canon.Object(canon.Text("run_id", s.id), canon.Text("status", saved.OK)), s.app.Close()
}

func replyTo(e *kernel.Evaluation) string {
	text := reply.Text(e)
	if e.Wrote && (e.Err != nil || e.Verdict == kernel.Failed) {
		text += " Its tool calls may have changed something: check before you repeat them."
	}
	if e.Refusal != "" { // the envelope names no key, and the program may have dropped it
		text += "\nA call was not sent. " + reply.Cut(e.Refusal, reply.MaxErrorBytes)
	}
	return text
}
