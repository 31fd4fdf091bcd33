package replay

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/record/saved"
	"github.com/ptc/ptc/internal/version"
)

// A Report is the outcome of a Check.
type Report struct {
	first  *difference // nil if there is none before the ending
	was    *saved.Run
	now    *saved.Run
	missed bool // the replay asked for an answer that the record does not have
}

// A difference is one call, program or outcome that the two records disagree on.
type difference struct {
	what     string // a sentence that holds no payload
	was, now []byte // canonical JSON; nil for what is absent

	// When it came in each record. A time is zero where it never did.
	replayed, recorded time.Time
}

// compare takes shown, which says of an evaluation whether a model was shown its prints.
func compare(was, now *saved.Run, shown func(id string) bool) *Report {
	r := &Report{was: was, now: now}
	before, after := scenesOf(was), scenesOf(now)
	ids := slices.AppendSeq(slices.Collect(maps.Keys(before.byID)), maps.Keys(after.byID))
	slices.Sort(ids)
	var found []*difference
	for _, id := range slices.Compact(ids) {
		abandoned := before.abandoned[id] || after.abandoned[id]
		if d := compareScenes(before.byID[id], after.byID[id], abandoned, shown(id)); d != nil {
			found = append(found, d)
		}
		r.missed = r.missed || !abandoned && after.byID[id].reason() == notRecorded
	}
	if found != nil {
		r.first = slices.MinFunc(found, func(a, b *difference) int {
			return cmp.Or(neverLast(a.replayed, b.replayed), neverLast(a.recorded, b.recorded))
		})
	}
	return r
}

func neverLast(a, b time.Time) int {
	if a.IsZero() || b.IsZero() {
		return b.Compare(a)
	}
	return a.Compare(b)
}

// compareScenes returns the first difference between two scenes, of which one
// may be nil. Of an abandoned program it compares only what both got to.
func compareScenes(was, now *scene, abandoned, shown bool) *difference {
	switch {
	case abandoned && (was == nil || now == nil):
		return nil
	case now == nil:
		return &difference{what: title(was.Step) + " does not run", was: was.program(), recorded: was.Start}
	case was == nil:
		return &difference{what: title(now.Step) + " is new", now: now.program(), replayed: now.Start}
	case was.Evaluation.Source != now.Evaluation.Source:
		return &difference{title(was.Step) + " is another program", was.program(), now.program(), now.Start, was.Start}
	}
	both := min(len(was.calls), len(now.calls))
	for i := range both {
		if a, b := was.calls[i], now.calls[i]; string(callJSON(a)) != string(callJSON(b)) {
			return &difference{was.callTitle(a) + " differs", callJSON(a), callJSON(b), b.Start, a.Start}
		}
	}
	var end time.Time // what the workflow leaves undone ranks with the programs that it does not run
	if !now.IsEntryCall() {
		end = now.Start.Add(now.Duration)
	}
	switch {
	case abandoned:
	case both < len(now.calls):
		b := now.calls[both]
		return &difference{what: now.callTitle(b) + " is new", now: callJSON(b), replayed: b.Start}
	case both < len(was.calls):
		a := was.calls[both]
		return &difference{what: was.callTitle(a) + " is not made", was: callJSON(a), replayed: end, recorded: a.Start}
	case !was.IsEntryCall() && string(was.outcome()) != string(now.outcome()):
		return &difference{title(was.Step) + " ends differently", was.outcome(), now.outcome(), end, was.Start.Add(was.Duration)}
	case shown && !interrupts(was.reason()) && !slices.Equal(was.Evaluation.Prints, now.Evaluation.Prints):
		return &difference{title(was.Step) + " prints something else for the model", was.prints(), now.prints(), end, was.Start.Add(was.Duration)}
	}
	return nil
}

func (s *scene) program() []byte { return canon.Object(canon.Text("source", s.Evaluation.Source)) }

func (s *scene) prints() []byte {
	return canon.Object(canon.Raw("prints", canon.Strings(s.Evaluation.Prints)))
}

func callJSON(s *saved.Step) []byte {
	arguments := canonical(s.Call.Arguments)
	if s.Kind == saved.KindModel {
		return canon.Object(canon.Some("model", s.Call.Alias), canon.Raw("request", arguments))
	}
	return canon.Object(canon.Text("tool", s.Name), canon.Raw("arguments", arguments))
}

// outcome leaves out what an edit changes without changing behaviour: places and prints.
func (s *scene) outcome() []byte {
	e := s.Evaluation
	if interrupts(s.reason()) {
		return interruptedJSON()
	}
	var why canon.Member
	if e.Error != nil {
		why = canon.Text("error", e.Error.Reason+": "+e.Error.Message)
	}
	return canon.Object(canon.Text("outcome", e.Outcome), why, canon.Some("value", e.Printed).If(e.FailValue == nil), canon.Raw("fail", canonical(e.FailValue)))
}

func interruptedJSON() []byte { return canon.Object(canon.Text("error", "out of time, or canceled")) }

// ending returns how a run ended, and nil for a session.
func ending(run *saved.Run) []byte {
	switch f := run.Failure; {
	case run.Result != nil:
		return canon.Object(canon.Raw("result", canonical(run.Result)))
	case f == nil:
		return nil
	case interrupts(fault.Reason(f.Reason)):
		return interruptedJSON()
	case f.Message == "":
		return canon.Object(canon.Raw("fail", canonical(f.Value)))
	default:
		return canon.Object(canon.Text("error", f.Reason+": "+f.Message), canon.Raw("fail", canonical(f.Value)))
	}
}

// Match reports whether the replay made the same calls, and had the same outcomes and result.
func (r *Report) Match() bool { return r.first == nil && r.sameEnding() }

func (r *Report) sameEnding() bool { return string(ending(r.was)) == string(ending(r.now)) }

// Text returns the report, safe for a terminal. Without payloads it says only what a trace could.
func (r *Report) Text(payloads bool) string {
	var b strings.Builder
	say := func(was, now []byte, format string, args ...any) {
		b.WriteString(fault.Printable(fmt.Sprintf(format, args...)) + "\n")
		if payloads {
			b.WriteString(diff(was, now))
		}
	}
	was, now := ending(r.was), ending(r.now)
	switch {
	case r.Match():
		say(nil, nil, "match: %s%s", census(r.was), sameEnding(r.was))
	case r.first == nil:
		say(was, now, "first difference: the run %s, after the same calls", newEnding(r.was, r.now))
	case r.missed:
		say(r.first.was, r.first.now, "first difference: %s", r.first.what)
		say(nil, nil, "\nThe record has no answer to a call of the replay, so only a live run can say how it would end.")
	default:
		say(r.first.was, r.first.now, "first difference: %s", r.first.what)
		if r.sameEnding() && was != nil {
			say(nil, nil, "\nOn the recorded answers, the run then ends as it did.")
		} else if was != nil {
			say(was, now, "\nOn the recorded answers, the run then %s.", newEnding(r.was, r.now))
		}
	}
	if !r.Match() && slices.ContainsFunc(r.was.Steps, timeMattered) {
		say(nil, nil, "\nThe recorded run was canceled or hit a time limit, and a replay does not take the same time.")
	}
	if made := r.was.Origin.Version; made != version.Number {
		say(nil, nil, "\nAnother version made the record: ptc %s, and this is %s. Their own prompts and messages are not compared.", made, version.Number)
	}
	return b.String()
}

func timeMattered(s *saved.Step) bool {
	return s.Kind == saved.KindLimit && (s.Name == "admission_timeout" || s.Name == "deadline_expired") ||
		s.Evaluation != nil && interrupts((&scene{Step: s}).reason())
}

func census(run *saved.Run) string {
	count := func(is func(*saved.Step) bool, one, many string) string {
		n := len(slices.DeleteFunc(slices.Clone(run.Steps), func(s *saved.Step) bool { return !is(s) }))
		if n == 1 {
			return "1 " + one
		}
		return fmt.Sprint(n, " ", many)
	}
	return count(func(s *saved.Step) bool { return s.Kind == saved.KindModel }, "prompt", "prompts") + ", " +
		count(func(s *saved.Step) bool { return s.Kind == saved.KindTool }, "tool call", "tool calls") + ", " +
		count(func(s *saved.Step) bool { return s.Entry > 0 }, "entry", "entries")
}

func sameEnding(run *saved.Run) string {
	switch {
	case run.Result != nil:
		return ", and the same result"
	case run.Failure != nil:
		return ", and the same failure"
	}
	return ""
}

func newEnding(was, now *saved.Run) string {
	switch {
	case now.Result == nil && was.Result == nil:
		return "fails in another way"
	case now.Result == nil:
		return "fails"
	case was.Result == nil:
		return "succeeds"
	}
	return "has another result"
}
