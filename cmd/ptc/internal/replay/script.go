package replay

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/record/saved"
	"github.com/ptc/ptc/internal/toolgate"
	"github.com/ptc/ptc/internal/wording"
)

// notRecorded ends an evaluation that makes a call to which the record has no answer.
const notRecorded fault.Reason = "not_recorded"

// A script is the kernel.Script of one replay. It finds an answer by the call
// and not by its position, so that a candidate which drops or reorders calls
// can still be followed to its end.
type script struct {
	run *saved.Run
	scenes
	like *likeness // nil if only the very call will do

	mu      sync.Mutex
	answers map[question][]*answer // in the order they were asked for
	waiting []*answer              // all that have not been given, in that order too
	given   map[string]int         // answers so far, by evaluation
	read    map[string]int         // readings of the clock so far, by evaluation
	timed   map[string]int         // and timings
	cancel  context.CancelFunc     // of the outermost evaluation
}

type question struct{ mission, tool, alias, arguments string }

type answer struct {
	question
	call *saved.Step
	in   *scene
}

func newScript(run *saved.Run) *script {
	s := &script{run: run, scenes: scenesOf(run), answers: map[question][]*answer{}, given: map[string]int{}, read: map[string]int{}, timed: map[string]int{}}
	owners := map[*saved.Step]*scene{}
	for _, in := range s.byID {
		for _, call := range in.calls {
			owners[call] = in
		}
	}
	for _, call := range run.Steps {
		if in := owners[call]; in != nil {
			q := question{call.Mission, call.Name, call.Call.Alias, string(canonical(call.Call.Arguments))}
			a := &answer{q, call, in}
			s.answers[q], s.waiting = append(s.answers[q], a), append(s.waiting, a)
		}
	}
	return s
}

// lenientScript is for the unchanged application. It also answers a call that is in other words of ours.
func lenientScript(run *saved.Run) *script {
	s := newScript(run)
	s.like = new(likenessTo(run, new(wording.Book)))
	return s
}

// take returns the next answer to q, or nil.
func (s *script) take(q question) *answer {
	if len(s.answers[q]) == 0 && s.like != nil {
		i := slices.IndexFunc(s.waiting, func(a *answer) bool {
			return a.mission == q.mission && a.tool == q.tool && a.alias == q.alias && s.like.call(a.call, []byte(q.arguments))
		})
		if i >= 0 {
			q = s.waiting[i].question
		}
	}
	if len(s.answers[q]) == 0 {
		return nil
	}
	a := s.answers[q][0]
	s.given[a.in.ID]++
	i := slices.Index(s.waiting, a)
	s.answers[q], s.waiting = s.answers[q][1:], slices.Delete(s.waiting, i, i+1)
	return a
}

// canonical undoes the layout of a record that some other program has saved.
func canonical(json []byte) []byte {
	text, _ := canon.Exact(json) // what is absent stays so
	return text
}

// begin returns the context of the entry's call, or of one form.
func (s *script) begin(ctx context.Context) (context.Context, context.CancelFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	ctx, s.cancel = context.WithCancel(ctx)
	return ctx, s.cancel
}

// Answer is the link that answers a call from the record.
func (s *script) Answer(call *toolgate.Call, _ toolgate.Gate) error {
	envelope, stop := s.recall(question{call.Mission, call.Tool.Name, call.Tool.Alias, string(canonical(call.JSON))})
	// Workers change only while one waits, so they must wait here as they did then.
	if err := call.Thread.Await(func(context.Context) {}); err != nil {
		return err
	}
	if stop != nil {
		return call.Thread.Trip(stop)
	}
	answer, failure := toolgate.ReadEnvelope(envelope)
	if failure != nil {
		return failure
	}
	call.Answer = answer
	return nil
}

// recall returns a call's envelope, or else the error that is to end its evaluation.
func (s *script) recall(q question) ([]byte, *fault.Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if a := s.take(q); a != nil {
		// A failure of these two kinds reached no program: its evaluation had ended.
		switch _, f := toolgate.ReadEnvelope(a.call.Call.Result); {
		case f == nil || f.Kind != toolgate.Timeout && f.Kind != toolgate.LimitExceeded:
			return a.call.Call.Result, nil
		case f.Kind == toolgate.Timeout && a.in.reason() == fault.Timeout, f.Reason == string(a.in.reason()):
			why := a.in.Evaluation.Error
			return nil, &fault.Error{Reason: a.in.reason(), Message: why.Message, Hint: why.Hint}
		}
	}
	return nil, fault.New(notRecorded, "the record has no answer to this call of tool/%s", q.tool)
}

// Now stands still once the recorded readings are used up.
func (s *script) Now(evaluation string) time.Time {
	if in := s.byID[evaluation]; in != nil && len(in.Evaluation.Clock) > 0 {
		return in.Evaluation.Clock[s.next(s.read, evaluation, len(in.Evaluation.Clock))]
	}
	return s.run.Start
}

// Seed gives an evaluation that drew no random numbers then the same ones in every replay.
func (s *script) Seed(evaluation string) string {
	if in := s.byID[evaluation]; in != nil && in.Evaluation.Seed != "" {
		return in.Evaluation.Seed
	}
	return evaluation
}

func (s *script) LastSleep(evaluation string) int {
	if in := s.byID[evaluation]; in != nil && interrupts(in.reason()) {
		return in.Evaluation.LastSleep
	}
	return 0
}

func (s *script) Timing(evaluation string) int64 {
	if in := s.byID[evaluation]; in != nil && len(in.Evaluation.Timings) > 0 {
		return in.Evaluation.Timings[s.next(s.timed, evaluation, len(in.Evaluation.Timings))]
	}
	return 0
}

func (s *script) next(counts map[string]int, evaluation string, recorded int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	counts[evaluation]++
	return min(counts[evaluation], recorded) - 1
}

// Interrupted gives a program that ran out of time, now as then, the error that
// it had then, for an agent shows the place to its model.
func (s *script) Interrupted(evaluation string, why *fault.Error) *fault.Error {
	in := s.byID[evaluation]
	if !interrupts(in.reason()) {
		return why
	}
	if s.abandoned[evaluation] && s.callerInterrupted(in) {
		s.mu.Lock()
		s.cancel() // the time was the whole run's, which a replay does not use up
		s.mu.Unlock()
	}
	was := in.Evaluation.Error
	e := &fault.Error{Reason: in.reason(), Message: was.Message, Hint: was.Hint, Place: s.place(was.Place), Omitted: was.FramesOmitted}
	for _, frame := range was.Stack {
		e.Stack = append(e.Stack, fault.Frame{Function: frame.Function, Place: s.place(frame.Place)})
	}
	return e
}

// Overran holds only for the unchanged application, since a candidate may be the quicker.
func (s *script) Overran(evaluation string) bool {
	in := s.byID[evaluation]
	if s.like == nil || in.reason() != fault.Timeout || in.IsEntryCall() {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.given[evaluation] >= len(in.calls)
}

// RanDespite takes a program as refused if it ended at the finding, having done nothing. Had it run that far, nobody could tell.
func (s *script) RanDespite(evaluation string, finding *fault.Error) bool {
	in := s.byID[evaluation]
	if in == nil {
		return false
	}
	was := in.Evaluation
	return in.reason() != finding.Reason || len(in.calls) > 0 || len(was.Prints) > 0 || len(was.Error.Stack) > 0 ||
		was.Error.Place == nil || was.Error.Place.Offset != finding.Place.Offset
}

// callerInterrupted reports whether the form or entry that asked for a program was interrupted.
func (s *script) callerInterrupted(program *scene) bool {
	outermost := program.Step
	for outermost.Parent != nil {
		outermost = outermost.Parent
	}
	if call := s.run.EntryCall(); call != nil {
		outermost = call
	}
	return interrupts(s.byID[outermost.ID].reason())
}

func (s *script) place(p *record.Position) fault.Place {
	text, ok := s.run.Source(cmp.Or(p, new(record.Position)))
	if !ok {
		return fault.Place{}
	}
	return fault.Place{Source: &fault.Source{Name: p.File, Text: text}, Offset: p.Offset}
}
