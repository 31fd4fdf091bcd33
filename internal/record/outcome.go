package record

import (
	"strconv"
	"strings"
	"time"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/fault"
)

// maxReadings bounds the readings of the clock that one evaluation keeps.
const maxReadings = 10_000

// An Outcome is how an evaluation ended, payloads included.
type Outcome struct {
	Verdict string       // as a mission's status in the trace
	Printed string       // the value as pr-str shows it, or a preview; "" if there is none
	Failure []byte       // the value given to fail, in canonical JSON; else nil
	Err     *fault.Error // may be nil
	Prints  []string

	FailStack []fault.Frame // the call of fail and those around it, innermost first
	Rejected  []byte        // what the entry gave that could not be the result, in canonical JSON; else nil
}

// Outcome keeps how the evaluation ended, and what it read from Clock. The recorder must be private.
func (e *Evaluation) Outcome(o *Outcome) {
	readings := canon.Array(e.readings, func(t time.Time) []byte { return canon.AppendString(nil, t.UTC().Format(time.RFC3339Nano)) })
	e.extra("evaluation-outcome", canon.Text("outcome", o.Verdict), canon.Some("printed", o.Printed),
		canon.Raw("fail_value", o.Failure), canon.Raw("error", errorJSON(o.Err)), canon.Raw("prints", canon.Strings(o.Prints)),
		canon.Raw("fail_stack", stackJSON(o.FailStack)).If(o.FailStack != nil), canon.Raw("rejected_result", o.Rejected),
		canon.Raw("timings", canon.Array(e.timings, func(ms int64) []byte { return strconv.AppendInt(nil, ms, 10) })).If(e.timings != nil),
		canon.Raw("clock", readings).If(e.readings != nil), canon.Bool("clock_truncated", true).If(e.moreReadings))
}

// Clock returns the clock for the evaluation's program: now, which may be nil
// for the real one, with its readings kept if a sink is private.
func (e *Evaluation) Clock(now func() time.Time) func() time.Time {
	if e == nil || !e.r.Private() {
		return now
	}
	if now == nil {
		now = time.Now
	}
	return func() time.Time {
		t := now()
		if e.room() {
			e.readings = append(e.readings, t)
		}
		return t
	}
}

// Timing keeps, if a sink is private, a count of milliseconds that the program was told.
func (e *Evaluation) Timing(ms int64) {
	if e != nil && e.r.Private() && e.room() {
		e.timings = append(e.timings, ms)
	}
}

func (e *Evaluation) room() bool {
	e.moreReadings = len(e.readings)+len(e.timings) == maxReadings
	return !e.moreReadings
}

// Brief returns as much of an error's words as a record keeps. A program can make them of any length.
func Brief(text string) string { return clip(text, 128<<10) }

func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

func errorJSON(e *fault.Error) []byte {
	if e == nil {
		return nil
	}
	return canon.Object(canon.Some("reason", string(e.Reason)), canon.Text("message", Brief(e.Text())), canon.Some("hint", Brief(e.Advice())),
		placeMember(e.Place), canon.Raw("stack", stackJSON(e.Stack)), canon.Int("frames_omitted", e.Omitted).If(e.Omitted > 0))
}

func stackJSON(stack []fault.Frame) []byte {
	return canon.Array(stack, func(f fault.Frame) []byte {
		return canon.Object(canon.Some("function", f.Function), placeMember(f.Place))
	})
}

// placeMember names the source by its hash, for every mission's program has the same name.
func placeMember(p fault.Place) canon.Member {
	if p.Source == nil {
		return canon.Member{}
	}
	line, column := p.LineColumn()
	return canon.Raw("place", canon.Object(canon.Some("file", p.Source.Name), canon.Text("source_hash", canon.Sum([]byte(p.Source.Text))),
		canon.Int("offset", p.Offset), canon.Int("line", line), canon.Int("column", column)))
}
