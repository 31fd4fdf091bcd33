package saved

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/record"
)

// A Journal is how an entry or a whole run went. Only its Failure holds a payload.
type Journal struct {
	RunID   string      `json:"run_id"`
	Entry   *int        `json:"entry"` // nil for the run
	Status  string      `json:"status"`
	Failure *Cause      `json:"failure"`
	Prompts []PromptEnd `json:"prompts"`
	Records []Line      `json:"records"`
	Cut     bool        `json:"cut,omitzero"` // the inspection file lacks payloads
	Span
}

// A Cause is all that was saved of a failure.
type Cause struct {
	Code string `json:"code,omitzero"` // of a run
	record.Error
	Excerpt string         `json:"excerpt,omitzero"` // the line of Place, with a caret
	Value   jsontext.Value `json:"value,omitzero"`   // given to fail
	// Rejected is what the workflow gave, if that could not be the run's result.
	Rejected jsontext.Value `json:"rejected_result,omitzero"`
	// For a run, these are the last entry that failed, and the last model call that failed or gave
	// its agent no program. A mistake that the agent got past is neither.
	Entry  int `json:"last_failed_entry,omitzero"`
	Prompt int `json:"last_failed_prompt,omitzero"`
}

// A PromptEnd is how a model call ended.
type PromptEnd struct {
	Prompt       int    `json:"prompt"`
	Status       string `json:"status"`
	Reason       string `json:"reason,omitzero"`
	HTTPStatus   int    `json:"http_status,omitzero"`
	FinishReason string `json:"finish_reason,omitzero"`
	Attempts     string `json:"attempts,omitzero"`
}

// A Line is a step, without its payloads.
type Line struct {
	Position int    `json:"position"` // among the run's steps, from 1
	Type     Kind   `json:"type"`
	Name     string `json:"name"` // of a program, its mission
	Status   string `json:"status"`
	Reason   string `json:"reason,omitzero"`
	Duration int64  `json:"duration_ms"`

	Entry        *int `json:"entry"`
	Prompt       *int `json:"prompt"` // as in the journal's Prompts
	Conversation int  `json:"conversation,omitzero"`
	Turn         int  `json:"turn,omitzero"`
}

// Journal answers the read of that name. It needs no inspection file.
func (r *Run) Journal(q Query) (*Journal, error) {
	if err := q.Check("journal"); err != nil {
		return nil, err
	}
	j := &Journal{RunID: r.RunID, Status: r.status(r.Status), Failure: r.cause(), Cut: r.Overflowed()}
	var entry *Step
	if q.Entry != nil {
		var err error
		if entry, err = r.entry(&q); err != nil {
			return nil, err
		}
		j.Entry, j.Status, j.Failure = q.Entry, r.status(entry.Status), r.causeOf(entry)
	}
	prompts := map[*Step]*int{}
	for i, s := range r.prompts(entry) {
		x := cmp.Or(s.Call.Exchange, new(record.ModelExchange))
		j.Prompts, prompts[s] = append(j.Prompts, PromptEnd{i + 1, r.status(s.Status), s.reason(), x.HTTPStatus, x.FinishReason, x.History()}), new(i+1)
	}
	positions := r.positions(entry, prompts)
	span, n, err := q.span(len(positions), 20)
	if err != nil {
		return nil, err
	}
	j.Span = span
	for _, i := range positions[q.Offset:][:n] {
		s := r.Steps[i]
		line := Line{
			Position: i + 1, Type: s.Kind, Name: cmp.Or(s.Name, s.Mission), Status: r.status(s.Status), Reason: s.reason(),
			Duration: s.Duration.Milliseconds(), Prompt: prompts[s], Conversation: s.Conversation, Turn: s.Turn,
		}
		if s.Entry > 0 {
			line.Entry = &s.Entry
		}
		j.Records = append(j.Records, line)
	}
	return j, nil
}

// positions returns where the steps of an entry are: its own, and those of the
// turns that led to it. For nil it is the run's. Plumbing that worked is left out.
func (r *Run) positions(entry *Step, prompts map[*Step]*int) (positions []int) {
	turns := map[[2]int]bool{}
	for s := range prompts {
		turns[[2]int{s.Conversation, s.Turn}] = s.Turn > 0
	}
	for i, s := range r.Steps {
		if s.Status == OK && (s.Kind == KindKernel || s.Kind == KindAnnotation && s.Name == record.AgentActionType) {
			continue
		}
		if entry == nil || s.within(entry) || prompts[s] != nil || s.Kind == KindNote && turns[[2]int{s.Conversation, s.Turn}] {
			positions = append(positions, i)
		}
	}
	return positions
}

func (s *Step) within(other *Step) bool {
	return s == other || s.Parent != nil && s.Parent.within(other)
}

// reason returns the fixed name, if there is one, of why s failed or why the loop decided as it did.
func (s *Step) reason() string {
	switch {
	case s.Status == Paused:
	case s.Kind == KindNote && !s.Failed():
		return s.Text
	case s.Evaluation != nil && s.Evaluation.Error != nil:
		return s.Evaluation.Error.Reason
	case s.Call != nil && s.Failed():
		return s.Call.Ending().Reason
	}
	return ""
}

// causeOf returns why an evaluation failed, or nil if it did not.
func (r *Run) causeOf(s *Step) *Cause {
	e := s.Evaluation
	switch {
	case !s.Failed():
		return nil
	case e.Error != nil:
		return &Cause{Error: *e.Error, Excerpt: r.excerpt(e.Error.Place), Value: e.FailValue}
	case e.FailValue != nil:
		c := &Cause{Error: record.Error{Reason: "explicit_failure", Message: "the program called fail"}, Value: e.FailValue}
		r.placeFail(c, e)
		return c
	}
	return &Cause{Error: record.Error{Reason: s.Status, Message: "no more was recorded"}}
}

// placeFail gives c the place where e called fail, if that was recorded.
func (r *Run) placeFail(c *Cause, e *Evaluation) {
	if site := e.FailSite(); site != nil {
		c.Place, c.Stack, c.Excerpt = site.Place, site.Stack, r.excerpt(site.Place)
	}
}

// cause returns why the run failed, or nil if it did not.
func (r *Run) cause() *Cause {
	if r.Status != Failed {
		return nil
	}
	c := &Cause{Error: record.Error{Reason: r.Reason, Message: "no more was recorded"}}
	if f := r.Failure; f != nil {
		c.Message, c.Value = cmp.Or(f.Message, "the workflow called fail"), f.Value
		c.Hint = f.Hint
		if f.Error != nil {
			c.Error, c.Excerpt = *f.Error, f.Excerpt
			c.Reason, c.Message = cmp.Or(c.Reason, r.Reason), strings.TrimSuffix(f.Message+": "+c.Message, ": ")
		}
	}
	if r.Result == nil { // else it failed after all its steps
		c.Entry, c.Prompt = r.lastFailed()
	}
	for _, s := range slices.Backward(r.Steps) {
		if s.Kind == KindWorkflow && s.Evaluation.Error != nil && c.Place == nil {
			c.Error, c.Excerpt = *s.Evaluation.Error, r.excerpt(s.Evaluation.Error.Place)
		}
	}
	if entry := r.EntryCall(); entry != nil {
		c.Rejected = entry.Evaluation.Rejected
		if entry.Evaluation.Error == nil {
			r.placeFail(c, entry.Evaluation)
		}
	}
	if r.Failure != nil {
		c.Code = r.Failure.Code
	}
	return c
}

// lastFailed returns the Entry and the Prompt of a run's Cause.
func (r *Run) lastFailed() (entry, prompt int) {
	past := map[int]bool{} // by conversation: a later program or reply went well
	for _, s := range slices.Backward(r.Steps) {
		switch {
		case s.Kind != KindWorkflow && past[s.Conversation]:
		case s.Entry > 0 && s.Failed():
			entry = cmp.Or(entry, s.Entry)
		case s.Kind == KindProgram:
			past[s.Conversation] = true
		case s.Kind == KindModel && s.Call.Result != nil && !s.Call.CutShort():
			if s.Failed() || s.Turn > 0 && s.program == nil {
				prompt = cmp.Or(prompt, s.Prompt)
			}
			past[s.Conversation] = !s.Failed()
		}
	}
	return entry, prompt
}
