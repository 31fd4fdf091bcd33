package report

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/record/saved"
	"github.com/ptc/ptc/internal/toolgate"
)

// A blame is what the steps say of a run that did not succeed. Any of its nodes may be nil.
//
// A tool's error is a value, which a workflow may handle. So that a step failed
// before the run did proves nothing: the ending must carry that step's failure.
type blame struct {
	cause    *node // the ending carries its failure; or it was under way when the run was stopped
	underWay bool  // the second of those
	missed   *node // the call for a correction of the cause, which no fixture answered
	earlier  *node // with no cause: the last failure that nothing put right, which may be unrelated
}

func (r *report) findBlame() blame {
	switch {
	case r.run.Status == saved.OK || r.lostSteps():
		return blame{}
	case r.run.Status == saved.Failed && r.run.Result != nil: // it failed after all its steps
		return blame{}
	case r.run.Status == saved.Unfinished:
		// An inner step's node comes before the results that wait for it.
		i := slices.IndexFunc(r.nodes, func(n *node) bool { return n.tone == open && !n.step.IsEntryCall() })
		if i < 0 {
			return blame{}
		}
		return blame{cause: r.nodes[i], underWay: true}
	}
	failures, said := r.failures(), r.endingTexts()
	if n := r.interrupted(failures); n != nil {
		return blame{cause: n, underWay: true}
	}
	if i := slices.IndexFunc(failures, func(n *node) bool { return r.carried(n, said) }); i >= 0 {
		if fault := r.uncorrected(failures[i]); fault != nil {
			return blame{cause: fault, missed: failures[i]}
		}
		return blame{cause: failures[i]}
	}
	if i := slices.IndexFunc(failures, func(n *node) bool { return !n.passed }); i >= 0 {
		return blame{earlier: failures[i]}
	}
	return blame{}
}

// failures returns the steps that could be to blame, the likeliest first, and marks those that the run got past.
// A mistake that an agent put right on a later turn is not among them.
func (r *report) failures() []*node {
	var likely, unlikely []*node
	recovered, answered := map[int]bool{}, map[[2]string]bool{}
	for _, n := range slices.Backward(r.nodes) {
		s := n.step
		switch failed := n.tone == bad || isTurnLimit(n) && n.group.tone() != bad; {
		case s.IsEntryCall() || recovered[s.Conversation] && n.group.turn > 0:
		case s.Kind == saved.KindLimit && s.Mission == "" && s.Name == r.run.Reason: // the ending itself
		case failed:
			n.passed = recovered[s.Conversation] || n.kind == tool && answered[callKey(s)]
			if r.saysLittle(s) {
				unlikely = append(unlikely, n)
			} else {
				likely = append(likely, n)
			}
		case n.kind == result || n.kind == reply:
			recovered[s.Conversation] = true
		case n.kind == tool:
			answered[callKey(s)] = true
		}
	}
	return append(likely, unlikely...)
}

// callKey is the same for a call and its retry.
func callKey(s *saved.Step) [2]string { return [2]string{s.Name, string(s.Call.Arguments)} }

func isStop(n *node) bool { return n.step.Kind == saved.KindNote && n.step.Name == "stop" }

func isTurnLimit(n *node) bool { return isStop(n) && n.step.Text == "turn-limit" }

// saysLittle reports whether a failed step is more likely an effect than a cause, as when a parallel agent's failure cut it short.
func (r *report) saysLittle(s *saved.Step) bool {
	switch s.Kind {
	case saved.KindLimit, saved.KindKernel:
		return true
	case saved.KindModel, saved.KindTool:
		return s.Call.Result == nil && r.run.Files.Inspection != "" || s.Call.CutShort()
	default:
		return s.Evaluation != nil && s.Evaluation.Error != nil && s.Evaluation.Error.Reason == string(fault.Canceled)
	}
}

// unwinding is about the longest that it takes to stop what is under way, and to write that down.
const unwinding = 50 * time.Millisecond

// interrupted returns the innermost step that a timeout or a signal cut short along with the workflow, or nil.
func (r *report) interrupted(failures []*node) (innermost *node) {
	entry := r.run.EntryCall()
	if entry == nil || !interrupts(r.run.Reason) {
		return nil
	}
	for _, n := range failures {
		s, cut := n.step, false
		if s.Call != nil {
			reason, _ := refusalOf(s)
			cut = s.Call.Result == nil || interrupts(reason) || reason == "provider_timeout"
		} else if e := s.Evaluation; e != nil {
			cut = e.Error == nil && e.Outcome == "" || e.Error != nil && interrupts(e.Error.Reason)
		}
		// A step that ran out of its own time, and was handled, ended well before the workflow.
		left := entry.Start.Add(entry.Duration).Sub(s.Start.Add(s.Duration))
		if cut && n.kind != note && left < entry.Duration/10+unwinding && (innermost == nil || s.Start.After(innermost.step.Start)) {
			innermost = n
		}
	}
	return innermost
}

func interrupts(reason string) bool {
	return reason == string(fault.Timeout) || reason == string(fault.Canceled)
}

// texts are the strings in a value, without the keys of its maps.
type texts map[string]bool

func textsOf(value jsontext.Value) texts {
	found, decoder := texts{}, jsontext.NewDecoder(bytes.NewReader(value))
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return found
		}
		within, read := decoder.StackIndex(decoder.StackDepth())
		if isKey := within == '{' && read%2 == 1; token.Kind() == '"' && !isKey && token.String() != "" {
			found[token.String()] = true
		}
	}
}

// quote reports whether a message is one of t or, if it is too long to be there by chance, is inside one.
func (t texts) quote(message string) bool {
	const telling = 12
	for text := range t {
		if text == message || len(message) >= telling && strings.Contains(text, message) {
			return true
		}
	}
	return false
}

func (t texts) include(others texts) bool {
	for text := range others {
		if !t[text] {
			return false
		}
	}
	return len(others) > 0
}

// endingTexts returns what the run's failure says: its reason, and the texts in the value given to fail.
func (r *report) endingTexts() texts {
	said := textsOf(cmp.Or(r.run.Failure, new(saved.Failure)).Value)
	for _, word := range [...]string{r.run.Reason, r.run.FailureKind} {
		if word != "" {
			said[word] = true
		}
	}
	return said
}

// carried reports whether the run's ending, which says said, passes on the failure of n.
func (r *report) carried(n *node, said texts) bool {
	switch s := n.step; {
	case r.run.EntryCall() == nil: // a session ends with its form
		return s.Parent == nil
	case n.group.turn > 0 && r.agentFailed(n, said):
		return true
	case s.Kind == saved.KindLimit:
		return said[s.Name]
	case s.Kind == saved.KindNote:
		return s.Name == "refusal" && (said[string(toolgate.ProtocolError)] || said["evaluation-unavailable"] || said["protocol_errors"])
	case s.Call != nil:
		e := s.Call.Ending()
		if _, details := refusalOf(s); details != "" && e.Details.Kind() == '"' {
			return said.quote(details)
		}
		return said[e.Kind] && said[e.Reason]
	case s.Evaluation != nil:
		e := s.Evaluation
		return said[s.ID] || e.Error != nil && said.quote(e.Error.Message) || said.include(textsOf(e.FailValue))
	}
	return false
}

// agentFailed reports whether the run failed with the failure of the agent whose turn n is in.
func (r *report) agentFailed(n *node, said texts) bool {
	if last := n.group.nodes[len(n.group.nodes)-1]; isStop(last) {
		return said[last.step.Text]
	}
	switch {
	case n.kind == reply: // an error that was recorded must be found itself, since it may be another agent's
		return n.step.Call.Result == nil && said["llm-provider-error"]
	case n.kind == note:
		return said["llm-provider-error"] || said["evaluation-unavailable"]
	default: // only a record with no notes leaves the agent's stop unsaid
		return n.group.conversation == 0 && (said["turn-limit"] || said["model-program-failed"] || said["non-retryable-evaluation"])
	}
}

// uncorrected returns the failure that n asked a scripted model to correct, or nil. Fixtures
// answer only the requests that were foreseen, so such a miss follows from that failure.
func (r *report) uncorrected(n *node) *node {
	if n.kind != reply || n.group.turn < 2 {
		return nil
	}
	exchange := cmp.Or(n.step.Call.Exchange, new(record.ModelExchange))
	if reason, _ := refusalOf(n.step); reason != string(provider.NotFound) || exchange.HTTPStatus != 0 {
		return nil
	}
	i := slices.IndexFunc(r.groups, func(g *group) bool { return g.conversation == n.group.conversation && g.turn == n.group.turn-1 })
	if i < 0 {
		return nil
	}
	for _, before := range slices.Backward(r.groups[i].nodes) {
		if before.tone == bad && (before.kind == result || before.step.Name == "rejection") {
			return before
		}
	}
	return nil
}
