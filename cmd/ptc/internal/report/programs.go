package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ptc/ptc/cmd/ptc/internal/htmlpage"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/record/saved"
	"github.com/ptc/ptc/internal/run/units"
)

const (
	// An excerpt has this many lines on either side of the failing one.
	excerptLines = 3
	// Every failure may point into the same large component, so excerpts stop after this much source.
	quotedBytes = 8 << 20
)

func (r *report) programGist(s *saved.Step) string {
	if !s.IsEntryCall() {
		return line(s.Evaluation.Source, "In "+placeName(s.Mission))
	}
	if o := r.run.Origin; o != nil && o.Entry != "" {
		return line(o.Entry + " " + start(r.run.Input, gistBytes))
	}
	return "The workflow begins"
}

func (r *report) program(s *saved.Step, limit int) {
	entry := ""
	if s.Entry > 0 {
		entry = strconv.Itoa(s.Entry)
	}
	if s.IsEntryCall() {
		r.titled("Input", r.run.Input, mostBytes)
	} else if s.Evaluation.Source != "" {
		r.lisp(r.marked(s.Evaluation), limit)
	}
	r.facts("entry", entry, "in", placeName(s.Mission), "source hash", units.Clip(s.Evaluation.SourceHash, 12), "id", s.ID)
}

// marked returns a program with a mark on the innermost of its forms that was under way when it failed.
func (r *report) marked(e *saved.Evaluation) htmlpage.Code {
	code := htmlpage.Code{Source: e.Source}
	err := cmp.Or(e.Error, e.FailSite())
	if err == nil {
		return code
	}
	places := []*record.Position{err.Place}
	for _, frame := range err.Stack {
		places = append(places, frame.Place)
	}
	if i := slices.IndexFunc(places, func(p *record.Position) bool { return p != nil && r.sourceAt(p) == e.Source }); i >= 0 {
		code.Line, code.Column = places[i].Line, places[i].Column
	}
	return code
}

func (r *report) sourceAt(p *record.Position) string {
	text, known := r.sources[p.SourceHash]
	if !known {
		text, _ = r.run.Source(p)
		r.sources[p.SourceHash] = text
	}
	return text
}

func (r *report) resultGist(s *saved.Step) string {
	switch e, failure := s.Evaluation, r.run.Failure; {
	case e.Error != nil:
		return line(cmp.Or(e.Error.Reason, r.run.Reason) + ": " + e.Error.Message)
	case e.FailValue != nil:
		return line("fail " + start(e.FailValue, gistBytes))
	case s.Status == "returned" && e.Printed != "":
		return line("return " + units.Clip(e.Printed, gistBytes))
	case !s.IsEntryCall() && len(e.Prints) > 0:
		return line(shorten(e.Printed, gistBytes/3) + " ; printed " + units.Clip(e.Prints[0], gistBytes))
	case !s.IsEntryCall():
		return line(e.Printed, s.Status)
	case failure != nil:
		return line(failure.Message, failure.Reason)
	case s.Failed():
		return line(r.run.Reason, s.Status)
	default:
		return line(start(r.run.Result, gistBytes), s.Status)
	}
}

func (r *report) result(s *saved.Step, limit int) {
	e := s.Evaluation
	switch {
	case s.IsEntryCall():
		r.ending(e)
	case e.Error != nil:
		r.evaluationError(e, false, limit)
	case e.FailValue != nil:
		r.titled("Given to fail", e.FailValue, limit)
		r.failSite(e, limit)
	case e.Printed != "":
		r.lisp(htmlpage.Code{Source: e.Printed}, limit)
	}
	if len(e.Prints) > 0 {
		r.Put(`<h4>Printed</h4>`)
		r.text(strings.Join(e.Prints, "\n"), limit)
	}
	r.facts("outcome", s.Status, "id", s.ID)
}

// ending writes how the run ended. e is the call of its entry, or is empty.
func (r *report) ending(e *saved.Evaluation) {
	run := r.run
	failure := cmp.Or(run.Failure, new(saved.Failure))
	switch {
	case run.Status != saved.Failed:
		r.titled("Result", run.Result, mostBytes)
	case e.Error != nil:
		r.evaluationError(e, false, mostBytes)
		r.titled("Rejected result", e.Rejected, mostBytes)
	default:
		reason, message := cmp.Or(failure.Reason, run.Reason, "error"), cmp.Or(failure.Message, run.FailureKind)
		if reason == "explicit_failure" && message == "" {
			message = "the workflow called fail"
		}
		r.problem(reason, message, mostBytes)
		if value := cmp.Or(string(e.FailValue), string(failure.Value)); value != "" {
			r.json(value, mostBytes)
		}
		r.hint(failure.Hint, mostBytes)
		r.failSite(e, mostBytes)
		r.titled("Unpublished result", run.Result, mostBytes)
	}
}

// evaluationError writes an error and where it arose. withProgram adds e's own lines.
func (r *report) evaluationError(e *saved.Evaluation, withProgram bool, limit int) {
	r.problem(cmp.Or(e.Error.Reason, r.run.Reason), e.Error.Message, limit)
	r.hint(e.Error.Hint, limit)
	r.site(e, e.Error, withProgram, limit)
	if e.FailValue != nil { // by a task of pmap or pcalls
		r.titled("Given to fail", e.FailValue, limit)
		r.failSite(e, limit)
	}
}

func (r *report) hint(text string, limit int) {
	if text != "" {
		r.Put(`<p class="hint"><b>Hint</b> ?</p>`, units.Clip(text, limit))
		r.cut(text, limit, r.plainFrom)
	}
}

// failSite writes where e called fail, if the record says.
func (r *report) failSite(e *saved.Evaluation, limit int) {
	if site := e.FailSite(); site != nil {
		r.site(e, site, false, limit)
	}
}

// site writes the stack of err, with the lines around its place if that is in
// a component or an earlier program. withProgram adds e's own lines.
func (r *report) site(e *saved.Evaluation, err *record.Error, withProgram bool, limit int) {
	excerpt := func(caption string, code htmlpage.Code) {
		code.Around = excerptLines
		r.Put(`<figure><figcaption>?</figcaption>`, caption)
		r.lisp(code, limit)
		r.Put(`</figure>`)
	}
	r.Put(`<div class="excerpts">`)
	if withProgram && e.Source != "" {
		excerpt("The program", r.marked(e))
	}
	if p := cmp.Or(saved.OwnPlace(err), err.Place); p != nil {
		if text := r.sourceAt(p); text != "" && text != e.Source && r.quoted < quotedBytes {
			r.quoted += len(text)
			excerpt(place(p), htmlpage.Code{Source: text, Line: p.Line, Column: p.Column})
		}
	}
	r.Put(`</div>`)
	if len(err.Stack) < 2 {
		return // the mark says as much
	}
	r.Put(`<ol class="stack" aria-label="Calls under way, innermost first">`)
	for rest := err.Stack; len(rest) > 0; {
		frame, times := rest[0], 1
		for times < len(rest) && rest[times].Function == frame.Function && place(rest[times].Place) == place(frame.Place) {
			times++
		}
		where := place(frame.Place)
		if times > 1 {
			where += fmt.Sprintf(" (%d times)", times)
		}
		r.Put(`<li><code>? <span class="dim">?</span></code></li> `, cmp.Or(frame.Function, "top level"), where)
		rest = rest[times:]
	}
	if err.FramesOmitted > 0 {
		r.Put(`<li class="dim">? left out</li>`, units.Count(err.FramesOmitted, "call"))
	}
	r.Put(`</ol>`)
}

func place(p *record.Position) string {
	if p == nil {
		return ""
	}
	return fmt.Sprintf("%s:%d:%d", cmp.Or(p.File, "program"), p.Line, p.Column)
}
