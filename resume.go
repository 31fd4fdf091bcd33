package ptc

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"strconv"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/image"
	"github.com/ptc/ptc/internal/core/machine"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/journal"
	"github.com/ptc/ptc/internal/toolgate"
	"github.com/ptc/ptc/lang"
)

// The names in the journal of a Pause. The facts are added at the first pause, so a run that never pauses does not copy its data.
const (
	evaluationID = "the program"
	programFact  = "program"
	dataFact     = "data"
	kindFact     = "kind"
	historyFact  = "values before"
)

// A runKind says who can resume a run.
type runKind string

const (
	programRun  runKind = "Env"
	sessionTurn runKind = "Session"
)

// Resume goes on with a run that was suspended under an equal Env, perhaps in another process. The program is run
// again, and gets the answers, the time and the chance that it had. A call with no decision stays pending.
//
// If a component has changed, or the program asks for anything else than before, nothing is called, and p can be resumed again.
func (e *Env) Resume(ctx context.Context, p *Pause, decisions ...Decision) (Result, error) {
	return e.resume(ctx, p, decisions, programRun, func(a *attempt) (Result, error) {
		program, err := e.Compile(ctx, a.source)
		if err != nil {
			return Result{Status: Errored}, err
		}
		return a.run(ctx, program.evaluate)
	})
}

// Resume is [Env.Resume] for a turn. A suspended turn has changed nothing, and goes on in s, which may be a restored copy.
// If other turns have run since, it sees their definitions. It is refused if it names *1, *2 or *3, and they have changed those.
func (s *Session) Resume(ctx context.Context, p *Pause, decisions ...Decision) (Result, error) {
	return s.env.resume(ctx, p, decisions, sessionTurn, func(a *attempt) (Result, error) { return a.run(ctx, s.turns.Eval) })
}

func (e *Env) resume(ctx context.Context, p *Pause, decisions []Decision, kind runKind, run func(*attempt) (Result, error)) (Result, error) {
	switch {
	case e.header == nil:
		return refused(fault.NoJournal, "the Env is not Resumable")
	case p == nil || p.journal == nil:
		return refused(fault.NoJournal, "there is no pause to resume")
	case p.isTaken.Swap(true):
		return refused(fault.NoJournal, "the pause has been resumed already")
	}
	a := e.attemptOver(ctx, p.journal, p.read, kind)
	p.read = nil
	defer func() { p.isTaken.Store(a.wentOn) }()
	if was := a.Fact(kindFact); was != string(kind) {
		return refused(fault.Diverged, "the pause is for %s.Resume", was)
	}
	if part := a.Changed(e.parts); part != "" {
		return refused(fault.Diverged, "%s has changed since the run began", part)
	}
	if err := a.readInputs(); err != nil {
		return refused(fault.NoJournal, "the pause cannot be read: %v", err)
	}
	if err := e.decide(ctx, a.Journal, decisions); err != nil {
		return refused(fault.Diverged, "%v", err)
	}
	return run(a)
}

func refused(reason fault.Reason, format string, args ...any) (Result, error) {
	return Result{Status: Errored}, lang.ErrorOf(fault.New(reason, format, args...))
}

// makeResumable gives e the first line of all its journals.
func (e *Env) makeResumable(b *bundle.Bundle) (err error) {
	for _, c := range b.Components() {
		if digest := c.OwnDigest(); digest != "" {
			e.parts = append(e.parts, journal.Part{Name: "the component " + c.ID, Digest: digest})
		}
	}
	e.gate = toolgate.New(toolgate.Links{Outside: []toolgate.Link{passJournal}}, e.hooks.links())
	e.header, err = journal.New(&journal.Header{Parts: e.parts})
	return err
}

func passJournal(c *toolgate.Call, next toolgate.Gate) error {
	return c.Thread.Host.(*host).journal.Pass(c, next, nil)
}

// An attempt is a run, or a part of one, that keeps a journal.
type attempt struct {
	*journal.Journal
	env    *Env
	store  memory
	kind   runKind
	source string
	data   value.Value
	wentOn bool // it has got past its journal
}

type memory struct{ bytes.Buffer }

func (*memory) Sync() error { return nil }

// attemptOver takes a journal that is known to be whole, and may have been read already.
func (e *Env) attemptOver(ctx context.Context, stored []byte, read *journal.Journal, kind runKind) *attempt {
	if read == nil {
		read, _, _ = journal.Read(stored)
	}
	a := &attempt{Journal: read, env: e, kind: kind}
	a.store.Write(stored)
	a.Start(ctx, &a.store)
	return a
}

// An evaluator runs a program or a turn.
type evaluator func(ctx context.Context, source string, data value.Value, settings *eval.Settings) (machine.Result, error)

// runResumably makes the first attempt at a run.
func (e *Env) runResumably(ctx context.Context, kind runKind, source string, data value.Value, evaluate evaluator) (Result, error) {
	a := e.attemptOver(ctx, e.header, nil, kind)
	a.source, a.data = source, data
	return a.run(ctx, evaluate)
}

func (a *attempt) run(ctx context.Context, evaluate evaluator) (Result, error) {
	part, ctx := a.Begin(ctx, evaluationID)
	s := a.env.settingsFor(ctx)
	s.Host.(*host).journal = part
	freshSeed := s.Seed
	s.Seed = func() string { return part.Seed(freshSeed) }
	s.Clock, s.Sleep, s.OnPrint, s.Limits.Spent = part.Clock(s.Clock), part.Sleep, a.Once(s.OnPrint), part.Spent()
	s.Commit = func(eval.Kept) error { return errorOrNil(a.Finish()) }
	s.OnHistory = a.checkHistory

	r, err := evaluate(ctx, a.source, a.data, s)
	why := a.Finish()
	a.wentOn = a.HasCaughtUp()
	if why != nil && why.Reason == fault.Suspended {
		return a.suspended(&r, fault.From(err))
	}
	a.Close()
	if why != nil && (err == nil || fault.From(err).Reason != why.Reason) {
		r.Value, r.Status, err = value.Nil, eval.Errored, why
	}
	return resultOf(&r), errorOf(&r, err)
}

// checkHistory keeps a turn from going on with the value of another.
func (a *attempt) checkHistory(values int64) error {
	now := strconv.FormatInt(values, 10)
	if then := a.Fact(historyFact); then != "" && then != now {
		return fault.New(fault.Diverged, "the turn reads *1, *2 or *3, and other turns have changed those since it paused").
			WithHint("nothing was called; resume it in a copy of the session that was saved at the pause")
	}
	a.Note(historyFact, now)
	return nil
}

func errorOrNil(why *fault.Error) error {
	if why == nil {
		return nil
	}
	return why
}

// suspended keeps the prints back. The run's last Result has them all.
func (a *attempt) suspended(r *machine.Result, why *fault.Error) (Result, error) {
	err := a.keepInputs()
	a.Close()
	if err != nil {
		return refused(fault.NoJournal, "the run cannot be paused: %v", err)
	}
	if why.Reason != fault.Suspended { // the deadline came first, while other calls were awaited
		why = a.Stopped()
	}
	why.Cause = paused{&Pause{journal: a.store.Bytes(), pending: a.Pending()}}
	result := resultOf(r)
	result.Status, result.Prints = Suspended, nil
	return result, lang.ErrorOf(why)
}

func (a *attempt) keepInputs() error {
	if a.Fact(kindFact) != "" {
		return nil
	}
	data, err := image.AppendData(journal.NewHeap(), nil, a.data)
	if err != nil {
		return err
	}
	encode := base64.StdEncoding.EncodeToString
	return cmp.Or(a.Mark(kindFact, string(a.kind)), a.Mark(dataFact, encode(data)), a.Mark(programFact, encode([]byte(a.source))))
}

func (a *attempt) readInputs() error {
	source, sourceErr := base64.StdEncoding.DecodeString(a.Fact(programFact))
	data, err := base64.StdEncoding.DecodeString(a.Fact(dataFact))
	if err = errors.Join(sourceErr, err); err != nil {
		return err
	}
	h := journal.NewHeap()
	a.source = string(source)
	if a.data, err = image.ReadData(h, data); err != nil {
		return err
	}
	return h.Freeze(a.data)
}
