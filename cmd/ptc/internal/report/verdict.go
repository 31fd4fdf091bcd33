package report

import (
	"cmp"
	"slices"

	"github.com/ptc/ptc/cmd/ptc/internal/htmlpage"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/record/saved"
)

// verdict writes the card under the header: the result, or why there is none.
func (r *report) verdict() {
	run, entry, b := r.run, new(saved.Evaluation), r.blame
	if call := run.EntryCall(); call != nil {
		entry = call.Evaluation
	}
	if run.Status == saved.OK && run.Result == nil {
		return
	}
	ending := func() {
		r.Put(`<h2>What ended the run</h2>`)
		r.ending(entry)
	}
	class, _ := Outcome(&run.Summary)
	r.Put(`<section class="card verdict ?">`, class)
	switch {
	case run.Status == saved.OK:
		r.ending(entry)
	case run.Unstarted():
		r.refusal()
	case run.Paused():
		r.Put(`<p>The run waits for a decision on a call. When it goes on, it makes a new record, which holds all of this one.</p>`)
	case run.Status == saved.Unfinished:
		r.Put(`<p>The record ends before the run does. It was killed, or is still going.</p>`)
		r.explain("Under way", b.cause)
	case b.underWay:
		ending()
		r.explain("Under way at the time", b.cause)
	case b.cause != nil:
		r.explain("Cause", b.cause)
		if b.missed != nil {
			r.heading("Then", b.missed)
			r.Put(`<p>The agent asked for a correction, and the model's fixtures have no answer to that request.</p>`)
		}
		ending()
	default:
		ending()
		if b.earlier != nil {
			r.heading("Earlier", b.earlier)
			r.Put(`<p class="dim">The workflow went on after this step failed, so it may be unrelated.</p>`)
			r.failure(b.earlier)
		}
	}
	r.Put(`</section>`)
}

// refusal writes why the run never started.
func (r *report) refusal() {
	run := r.run
	failure := cmp.Or(run.Failure, new(saved.Failure))
	r.Put(`<h2>What kept the run from starting</h2>`)
	r.problem(run.Phase+"/"+run.Reason, failure.Message, mostBytes)
	why := failure.Error
	if why == nil {
		return
	}
	if why.Message != "" {
		r.Put(`<p class="error">?</p>`, shorten(why.Message, mostBytes))
	}
	r.hint(why.Hint, mostBytes)
	r.site(new(saved.Evaluation), why, false, mostBytes)
	if failure.Source == "" && failure.Excerpt != "" {
		r.Put("<pre class=\"caret\">\n?</pre>", failure.Excerpt)
	}
}

func (r *report) heading(heading string, n *node) {
	r.Put(`<h2>? <a href="#?">? · ?</a></h2>`, heading, n.id, n.group.title(), n.kind)
}

func (r *report) explain(heading string, n *node) {
	if n != nil {
		r.heading(heading, n)
		r.failure(n)
	}
}

// failure writes what went wrong in a step, or what it was waiting for.
func (r *report) failure(n *node) {
	switch s := n.step; {
	case n.kind == result && s.Evaluation.Error != nil:
		r.evaluationError(s.Evaluation, true, mostBytes)
	case n.kind == result:
		r.titled("Given to fail", s.Evaluation.FailValue, mostBytes)
		r.site(s.Evaluation, cmp.Or(s.Evaluation.FailSite(), new(record.Error)), true, mostBytes)
		if s.Evaluation.FailValue == nil {
			r.Put(`<p>The status of the program is <code>?</code>.</p>`, s.Status)
		}
	case n.kind == reply && (n.tone == open || r.blame.underWay):
		r.Put(`<p>Waiting for a reply from <code>?</code>.</p>`, cmp.Or(s.Call.Alias, s.Name))
	case n.kind == tool && r.blame.underWay:
		r.Put(`<p>Waiting for <code>?</code>.</p>`, line("tool/"+s.Name+" "+start(s.Call.Arguments, gistBytes)))
	case s.Call != nil && callFailure(s) != "":
		if n.kind == tool {
			r.Put(`<p><code>?</code></p>`, line("tool/"+s.Name+" "+start(s.Call.Arguments, gistBytes)))
		}
		r.callError(s, mostBytes)
	case s.Name == "rejection" && s.Kind == saved.KindNote:
		r.problem("result_contract_failed", s.Text, mostBytes)
		if returned := n.group.resultBefore(n); returned != nil && returned.Printed != "" {
			r.Put(`<h4>Rejected result</h4>`)
			r.lisp(htmlpage.Code{Source: returned.Printed}, mostBytes)
		}
	default:
		r.Put(`<p>?</p>`, r.gist(n))
		if last := n.group.lastReply(); n.kind == note && last != nil {
			r.Put(`<p class="dim">Its last reply had no program that could be run:</p>`)
			r.message(last.Call.Value(), "Reply", mostBytes)
		}
	}
}

// resultBefore returns the program of a turn that ended before n, or nil.
func (g *group) resultBefore(n *node) *saved.Evaluation {
	i := slices.IndexFunc(g.nodes, func(other *node) bool { return other.kind == result || other == n })
	if g.turn == 0 || g.nodes[i] == n {
		return nil
	}
	return g.nodes[i].step.Evaluation
}

// lastReply returns the model call of a turn that came to no program, or nil.
func (g *group) lastReply() (call *saved.Step) {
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
