package report

import (
	"cmp"
	"slices"

	"github.com/ptc/ptc/internal/evidence"
	"github.com/ptc/ptc/internal/fault"
	"github.com/ptc/ptc/internal/page"
)

// cause returns the step that explains a run that did not succeed, or nil: the last one
// that is unfinished, or that failed with no program or reply of its agent going well after it.
func (r *report) cause() *node {
	switch {
	case r.run.Status == evidence.OK || r.lostSteps():
		return nil
	case r.run.Status == evidence.Unfinished:
		// An inner step's node comes before the results that wait for it.
		if i := slices.IndexFunc(r.nodes, func(n *node) bool { return n.tone == open && !isEntryCall(n.step) }); i >= 0 {
			return r.nodes[i]
		}
		return nil
	}
	var second *node
	recovered := map[int]bool{}
	for _, n := range slices.Backward(r.nodes) {
		switch s := n.step; {
		case isEntryCall(s) || recovered[s.Conversation]:
		case n.tone == bad && r.saysLittle(s):
			second = cmp.Or(second, n)
		case n.tone == bad:
			return n
		case n.kind == note && s.Name == "stop" && s.Text == "turn-limit" && n.group.tone() != bad:
			return n
		case n.kind == result || n.kind == reply:
			recovered[s.Conversation] = true
		}
	}
	return second
}

// saysLittle reports whether a failed step is more likely an effect than a cause, as when a parallel agent's failure cut it short.
func (r *report) saysLittle(s *evidence.Step) bool {
	switch s.Kind {
	case evidence.KindLimit, evidence.KindKernel:
		return true
	case evidence.KindModel, evidence.KindTool:
		return s.Call.Result == nil && r.run.Files.Inspection != ""
	default:
		return s.Evaluation != nil && s.Evaluation.Error != nil && s.Evaluation.Error.Reason == string(fault.Canceled)
	}
}

// verdict writes the card under the header: the result, or why there is none.
func (r *report) verdict() {
	run, entry := r.run, new(evidence.Evaluation)
	if len(run.Steps) > 0 && isEntryCall(run.Steps[0]) {
		entry = run.Steps[0].Evaluation
	}
	if run.Status == evidence.OK && run.Result == nil {
		return
	}
	class, _ := Outcome(run.Status)
	r.Put(`<section class="card verdict ?">`, class)
	switch {
	case run.Status == evidence.OK:
		r.ending(entry)
	case run.Status == evidence.Unfinished:
		r.Put(`<p>The record ends before the run does. It was killed, or is still going.</p>`)
		r.explain("Under way", r.cause())
	case entry.Error != nil: // the workflow's own mistake or limit, whatever came before
		r.Put(`<h2>What ended the run</h2>`)
		r.ending(entry)
		r.explain("Before that", r.cause())
	default:
		r.explain("Cause", r.cause())
		r.Put(`<h2>What ended the run</h2>`)
		r.ending(entry)
	}
	r.Put(`</section>`)
}

func (r *report) explain(heading string, n *node) {
	if n == nil {
		return
	}
	r.Put(`<h2>? <a href="#?">? · ?</a></h2>`, heading, n.id, n.group.title(), n.kind)
	switch s := n.step; {
	case n.kind == result && s.Evaluation.Error != nil:
		r.evaluationError(s.Evaluation, true, mostBytes)
	case n.kind == result:
		if s.Evaluation.Source != "" {
			r.lisp(page.Code{Source: s.Evaluation.Source}, mostBytes)
		}
		if r.titled("Given to fail", s.Evaluation.FailValue, mostBytes); s.Evaluation.FailValue == nil {
			r.Put(`<p>The status of the program is <code>?</code>.</p>`, s.Status)
		}
	case n.kind == reply && n.tone == open:
		r.Put(`<p>Waiting for a reply from <code>?</code>.</p>`, cmp.Or(s.Call.Alias, s.Name))
	case s.Call != nil && callFailure(s) != "":
		r.callError(s, mostBytes)
	default:
		r.Put(`<p>?</p>`, r.gist(n))
		if last := n.group.lastReply(); n.kind == note && last != nil {
			r.Put(`<p class="dim">Its last reply had no program that could be run:</p>`)
			r.message(last.Call.Value(), "Reply", mostBytes)
		}
	}
}

// lastReply returns the model call of a turn that came to no program, or nil.
func (g *group) lastReply() (call *evidence.Step) {
	for _, n := range g.nodes {
		switch {
		case n.kind == program:
			return nil
		case n.kind == reply && n.step.Call.Value() != nil && g.turn > 0:
			call = n.step
		}
	}
	return call
}
