package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/ptc/ptc/internal/evidence"
	"github.com/ptc/ptc/internal/page"
)

const (
	// An excerpt has this many lines on either side of the failing one.
	excerptLines = 3
	// Every failure may point into the same large component, so excerpts stop after this much source.
	quotedBytes = 8 << 20
)

func (r *report) programGist(s *evidence.Step) string {
	if !isEntryCall(s) {
		return line(s.Evaluation.Source, "In "+placeName(s.Mission))
	}
	if o := r.run.Origin; o != nil && o.Entry != "" {
		return line(o.Entry + " " + start(r.run.Input, gistBytes))
	}
	return "The workflow begins"
}

func (r *report) program(s *evidence.Step, limit int) {
	entry := ""
	if s.Entry > 0 {
		entry = strconv.Itoa(s.Entry)
	}
	if isEntryCall(s) {
		r.titled("Input", r.run.Input, mostBytes)
	}
	r.source(s.Evaluation, 0, limit)
	r.facts("entry", entry, "in", placeName(s.Mission), "source hash", page.Clip(s.Evaluation.SourceHash, 12), "id", s.ID)
}

// source writes a program, and marks the innermost of its forms that was under way when it failed.
func (r *report) source(e *evidence.Evaluation, around, limit int) {
	if e.Source == "" {
		return
	}
	code := page.Code{Source: e.Source, Around: around}
	if e.Error != nil {
		places := []*evidence.Place{e.Error.Place}
		for _, frame := range e.Error.Stack {
			places = append(places, frame.Place)
		}
		for _, p := range places {
			if p != nil && r.sourceAt(p) == e.Source {
				code.Line, code.Column = p.Line, p.Column
				break
			}
		}
	}
	r.lisp(code, limit)
}

func (r *report) sourceAt(p *evidence.Place) string {
	text, known := r.sources[p.SourceHash]
	if !known {
		text, _ = r.run.Source(p)
		r.sources[p.SourceHash] = text
	}
	return text
}

func (r *report) resultGist(s *evidence.Step) string {
	switch e, failure := s.Evaluation, r.run.Failure; {
	case e.Error != nil:
		return line(e.Error.Reason + ": " + e.Error.Message)
	case e.FailValue != nil:
		return line("fail " + start(e.FailValue, gistBytes))
	case s.Status == "returned" && e.Printed != "":
		return line("return " + page.Clip(e.Printed, gistBytes))
	case !isEntryCall(s):
		return line(e.Printed, s.Status)
	case failure != nil:
		return line(failure.Message, failure.Reason)
	case s.Failed():
		return line(r.run.Reason, s.Status)
	default:
		return line(start(r.run.Result, gistBytes), s.Status)
	}
}

func (r *report) result(s *evidence.Step, limit int) {
	e := s.Evaluation
	if isEntryCall(s) {
		r.ending(e)
	} else {
		r.outcome(e, limit)
	}
	if len(e.Prints) > 0 {
		r.Put(`<h4>Printed</h4>`)
		r.text(strings.Join(e.Prints, "\n"), limit)
	}
	r.facts("outcome", s.Status, "id", s.ID)
}

func (r *report) outcome(e *evidence.Evaluation, limit int) {
	switch {
	case e.Error != nil:
		r.evaluationError(e, limit)
	case e.FailValue != nil:
		r.titled("Given to fail", e.FailValue, limit)
	case e.Printed != "":
		r.lisp(page.Code{Source: e.Printed}, limit)
	}
}

// ending writes how the run ended. e is the call of its entry, or is empty.
func (r *report) ending(e *evidence.Evaluation) {
	run := r.run
	switch failure := cmp.Or(run.Failure, new(evidence.Failure)); {
	case run.Status != evidence.Failed:
		r.titled("Result", run.Result, mostBytes)
	case e.Error != nil:
		r.evaluationError(e, mostBytes)
	default:
		r.problem(cmp.Or(failure.Reason, run.Reason, "error"), cmp.Or(failure.Message, run.FailureKind), mostBytes)
		if value := cmp.Or(string(e.FailValue), string(failure.Value)); value != "" {
			r.json(value, mostBytes)
		}
	}
}

// evaluationError writes an error, the lines around its place unless that is in e's own source, and the stack.
func (r *report) evaluationError(e *evidence.Evaluation, limit int) {
	err := e.Error
	r.problem(err.Reason, err.Message, limit)
	if err.Hint != "" {
		r.Put(`<p class="hint"><b>Hint</b> ?</p>`, page.Clip(err.Hint, limit))
	}
	if p := err.Place; p != nil {
		if text := r.sourceAt(p); text != "" && text != e.Source && r.quoted < quotedBytes {
			r.quoted += len(text)
			r.Put(`<p class="dim"><code>?</code></p>`, place(p))
			r.Lisp(page.Code{Source: text, Line: p.Line, Column: p.Column, Around: excerptLines})
		}
	}
	if len(err.Stack) < 2 {
		return // the mark says as much
	}
	r.Put(`<ol class="stack" aria-label="Calls under way, innermost first">`)
	for _, frame := range err.Stack {
		r.Put(`<li><code>in ? <span class="dim">?</span></code></li>`, cmp.Or(frame.Function, "the top level"), place(frame.Place))
	}
	if err.FramesOmitted > 0 {
		r.Put(`<li class="dim">? left out</li>`, page.Count(err.FramesOmitted, "call"))
	}
	r.Put(`</ol>`)
}

func place(p *evidence.Place) string {
	if p == nil {
		return ""
	}
	return fmt.Sprintf("%s:%d:%d", cmp.Or(p.File, "program"), p.Line, p.Column)
}
