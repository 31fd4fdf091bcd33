package saved

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/record"
)

// errInvalid is in the error for a Query that no run could answer.
var errInvalid = errors.New("invalid query")

// Running stands in for Unfinished in the answers about a Live run.
const Running = "running"

// Reads returns the names of the four reads.
func Reads() []string { return []string{"source", "prompt", "output", "journal"} }

// A Query is the arguments of a read. Entry and Prompt count from 1, or from the end if negative.
//
// With no Entry, source and output read the last one, while prompt and journal
// range over the whole run: a model call that led to no program has no entry.
type Query struct {
	RunID  string `json:"run_id,omitzero"` // only repeated, in Next and Previous
	Entry  *int   `json:"entry,omitzero"`
	Prompt *int   `json:"prompt,omitzero"`
	Field  string `json:"field,omitzero"` // of a prompt: request, reply or error
	Offset int    `json:"offset"`
	Limit  *int   `json:"limit,omitzero"`
}

// A Span is which part of a whole an answer holds: of a text's code points, or of a journal's records.
type Span struct {
	Offset   int    `json:"offset"`
	Total    int    `json:"total"`
	Next     *Query `json:"next"`
	Previous *Query `json:"previous"`
}

// A Window is the answer of source, output or prompt.
type Window struct {
	RunID  string `json:"run_id"`
	Entry  *int   `json:"entry"`
	Status string `json:"status"` // of the entry; of the run, for a prompt that has none

	Prompt       int    `json:"prompt,omitzero"`     // as the query counts
	RunPrompt    int    `json:"run_prompt,omitzero"` // among the run's
	PromptStatus string `json:"prompt_status,omitzero"`
	Field        string `json:"field,omitzero"`

	Text *string `json:"text"` // nil for the error of a prompt that had none
	Span
}

// Inspect answers one of Reads, as JSON.
func (r *Run) Inspect(read string, q Query) ([]byte, error) {
	if read == "journal" {
		return marshal(r.Journal(q))
	}
	return marshal(r.Window(read, q))
}

func marshal[T any](answer *T, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	return json.Marshal(answer)
}

// Check fails if q makes no sense for that read, whatever the run.
func (q *Query) Check(read string) error {
	switch {
	case !slices.Contains(Reads(), read):
		return refuse(errInvalid, "there is no read %q; the reads are %s", read, strings.Join(Reads(), ", "))
	case q.Entry != nil && *q.Entry == 0, q.Prompt != nil && *q.Prompt == 0:
		return refuse(errInvalid, "entries and prompts count from 1, or from -1 for the last")
	case q.Limit != nil && *q.Limit < 1:
		return refuse(errInvalid, "the limit must be at least 1")
	case q.Offset < 0:
		return refuse(errInvalid, "the offset must not be negative")
	case read != "prompt" && (q.Prompt != nil || q.Field != ""):
		return refuse(errInvalid, "a prompt and a field belong to the read prompt, not to %s", read)
	case !slices.Contains([]string{"", "request", "reply", "error"}, q.Field):
		return refuse(errInvalid, "the field must be request, reply or error")
	}
	return nil
}

// span returns the part of total items that q asks for, and how many it has. q must be absolute.
func (q *Query) span(total, usual int) (_ Span, n int, err error) {
	if q.Offset > total {
		return Span{}, 0, refuse(ErrNotFound, "the offset %d is past the end, which is at %d", q.Offset, total)
	}
	at := func(offset, limit int) *Query {
		moved := *q
		moved.Offset, moved.Limit = offset, &limit
		return &moved
	}
	s, limit := Span{Offset: q.Offset, Total: total}, *cmp.Or(q.Limit, &usual)
	if n = min(limit, total-q.Offset); q.Offset+n < total {
		s.Next = at(q.Offset+n, limit)
	}
	if back := min(limit, q.Offset); back > 0 {
		s.Previous = at(q.Offset-back, back)
	}
	return s, n, nil
}

// pick returns the nth of steps, and n as it counts from the start. No n is the last.
func pick(steps []*Step, n *int, what, whose string) (*Step, *int, error) {
	asked := *cmp.Or(n, new(-1))
	i := asked
	if i < 0 {
		i += len(steps) + 1
	}
	switch {
	case len(steps) == 0:
		return nil, nil, refuse(ErrNotFound, "%s has no %s", whose, what)
	case i < 1 || i > len(steps):
		return nil, nil, refuse(ErrNotFound, "%s has no %s %d; its last is %d", whose, what, asked, len(steps))
	}
	return steps[i-1], &i, nil
}

func (r *Run) where(keep func(*Step) bool) []*Step {
	return slices.DeleteFunc(slices.Clone(r.Steps), func(s *Step) bool { return !keep(s) })
}

// entry finds the entry that q names, and makes that absolute.
func (r *Run) entry(q *Query) (s *Step, err error) {
	entries := r.where(func(s *Step) bool { return s.Entry > 0 })
	if q.Entry == nil && r.Live { // the form that asks is not the one meant
		for len(entries) > 1 && entries[len(entries)-1].Status == Unfinished {
			entries = entries[:len(entries)-1]
		}
	}
	s, q.Entry, err = pick(entries, q.Entry, "entry", "the run")
	return s, err
}

// prompts returns the model calls made for or by an entry, or for nil all of them.
func (r *Run) prompts(entry *Step) []*Step {
	return r.where(func(s *Step) bool {
		return s.Kind == KindModel && (entry == nil || s.program == entry || s.Parent == entry)
	})
}

func (r *Run) status(status string) string {
	if status == Unfinished && r.Live {
		return Running
	}
	return status
}

// Window answers source, output or prompt.
func (r *Run) Window(read string, q Query) (*Window, error) {
	if err := q.Check(read); err != nil {
		return nil, err
	}
	if r.Files.Inspection == "" {
		return nil, refuse(ErrNotFound, "the run has a trace, which holds no %s, and no inspection file; --debug records both", read)
	}
	w, fill := &Window{RunID: r.RunID}, r.fillEntry
	if read == "prompt" {
		fill = r.fillPrompt
	}
	if err := fill(w, read, &q); err != nil {
		return nil, err
	}
	text := *cmp.Or(w.Text, new(""))
	span, n, err := q.span(utf8.RuneCountInString(text), 4096)
	w.Span = span
	if w.Text != nil {
		text = text[advance(text, q.Offset):]
		w.Text = new(text[:advance(text, n)])
	}
	if err != nil {
		return nil, err
	}
	return w, nil
}

// advance returns the length in bytes of the first n code points of s.
func advance(s string, n int) int {
	for i := range s {
		n--
		if n < 0 {
			return i
		}
	}
	return len(s)
}

func (r *Run) fillEntry(w *Window, read string, q *Query) error {
	s, err := r.entry(q)
	if errors.Is(err, ErrNotFound) && read == "output" && r.EntryCall() != nil && !slices.ContainsFunc(r.Steps, func(s *Step) bool { return s.Entry > 0 }) {
		s, err = r.EntryCall(), nil // a workflow that ran no program
	}
	if err != nil {
		return err
	}
	w.Entry, w.Status = q.Entry, r.status(s.Status)
	switch e := s.Evaluation; {
	case read == "source" && e.recorded:
		w.Text = &e.Source
	case read == "output" && (e.Outcome != "" || s.Status == Unfinished):
		w.Text = new(r.output(e))
	default:
		return refuse(ErrNotFound, "the %s of entry %d was not recorded%s", read, s.Entry, r.whyNot())
	}
	return nil
}

// whyNot continues a sentence about what is missing, if the record says why.
func (r *Run) whyNot() string {
	if r.Overflowed() || r.ExtrasStopped {
		return ": the inspection file was full, and is cut"
	}
	return ""
}

// output returns what an evaluation printed, and then its value or why it has none.
func (r *Run) output(e *Evaluation) string {
	last := e.Printed
	if e.Error != nil {
		last = r.Explain(e.Error)
	}
	return strings.Join(append(slices.Clip(e.Prints), last), "\n")
}

// Explain lays out an error with its source line, hint and call stack.
func (r *Run) Explain(e *record.Error) string {
	text := strings.TrimPrefix(e.Reason+": "+e.Message, ": ") + "\n" + r.excerpt(e.Place)
	if e.Hint != "" {
		text += "hint: " + e.Hint + "\n"
	}
	for _, f := range e.Stack {
		if p := f.Place; p != nil && (f.Function != "" || len(e.Stack) > 1) {
			text += fmt.Sprintf("  in %s, at %s\n", cmp.Or(f.Function, "the top level"), strings.TrimPrefix(fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column), ":"))
		}
	}
	if e.FramesOmitted > 0 {
		text += fmt.Sprintf("  and %d more calls\n", e.FramesOmitted)
	}
	return strings.TrimSuffix(text, "\n")
}

func (r *Run) excerpt(p *record.Position) string {
	if p == nil {
		return ""
	}
	text, ok := r.Source(p)
	if !ok && r.Unstarted() && r.Failure != nil {
		return r.Failure.Excerpt
	} else if !ok {
		return ""
	}
	return fault.Place{Source: &fault.Source{Name: p.File, Text: text}, Offset: p.Offset}.Excerpt()
}

func (r *Run) fillPrompt(w *Window, _ string, q *Query) (err error) {
	var entry, s *Step
	whose := "the run"
	if q.Entry != nil {
		if entry, err = r.entry(q); err != nil {
			return err
		}
		whose = fmt.Sprint("entry ", entry.Entry)
	}
	if s, q.Prompt, err = pick(r.prompts(entry), q.Prompt, "prompt", whose); err != nil {
		return err
	}
	q.Field = cmp.Or(q.Field, "request")
	w.Status, w.Prompt, w.RunPrompt, w.PromptStatus, w.Field = r.status(r.Status), *q.Prompt, s.Prompt, r.status(s.Status), q.Field
	if entry = cmp.Or(entry, s.program, s.Parent); entry != nil && entry.Entry > 0 {
		w.Entry, w.Status = &entry.Entry, r.status(entry.Status)
	}
	switch c := s.Call; {
	case q.Field == "request" && c.Arguments != nil:
		w.Text = new(string(c.Arguments))
	case q.Field == "request" || c.Result == nil && s.Status != Unfinished:
		return refuse(ErrNotFound, "the %s of prompt %d was not recorded%s", q.Field, w.Prompt, r.whyNot())
	case q.Field == "reply" && s.Status == OK:
		w.Text = new(c.reply())
	case q.Field == "reply":
		return refuse(ErrNotFound, "prompt %d has no reply, and its status is %s", w.Prompt, w.PromptStatus)
	case s.Failed():
		w.Text = new(c.failure())
	}
	return nil
}

// reply returns what a model said, and then each tool call as a line of JSON.
func (c *Call) reply() string {
	var r struct {
		Content string           `json:"content"`
		Calls   []jsontext.Value `json:"tool_calls"`
	}
	if decode(c.Value(), &r) != nil {
		return string(c.Value()) // a fixture may have any shape
	}
	var lines []string
	if r.Content != "" {
		lines = append(lines, r.Content)
	}
	for _, call := range r.Calls {
		lines = append(lines, string(call))
	}
	return strings.Join(lines, "\n")
}

// failure returns the envelope of a call that failed, and then what the endpoint answered.
func (c *Call) failure() string {
	if x := c.Exchange; x != nil && x.Response != nil {
		return fmt.Sprintf("%s\nHTTP %d\n%s", string(c.Result), x.HTTPStatus, x.Response.Text)
	}
	return string(c.Result)
}
