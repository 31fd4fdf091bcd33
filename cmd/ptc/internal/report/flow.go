package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/record/saved"
	"github.com/ptc/ptc/internal/run/units"
)

// The kinds of node and their tones, as the style sheet names them.
const (
	request = "request"
	reply   = "reply"
	program = "program"
	tool    = "tool"
	result  = "result"
	note    = "note"

	good = "ok"
	bad  = "failed"
	open = "unfinished"
)

// A node is one line of the flow. A model call makes two, and so does an evaluation: one for each end.
type node struct {
	id     string
	kind   string
	tone   string // bad, open or ""
	step   *saved.Step
	group  *group
	asked  *prompt // of a request
	passed bool    // it failed, but a retry or a later program went well
}

// A group is the nodes of one turn or form, or a stretch of the workflow between those.
type group struct {
	name               string // if it is no turn
	conversation, turn int
	nodes              []*node
}

func (g *group) title() string {
	if g.turn > 0 {
		return "Turn " + strconv.Itoa(g.turn)
	}
	return g.name
}

// span returns when the group's steps began and how long they took, without the workflow that holds them all.
func (g *group) span() (start time.Time, took time.Duration) {
	for _, n := range g.nodes {
		if s := n.step; !s.IsEntryCall() {
			if start.IsZero() {
				start = s.Start
			}
			took = max(took, s.Start.Add(s.Duration).Sub(start))
		}
	}
	return start, took
}

// tone is that of the last node with any.
func (g *group) tone() (tone string) {
	for _, n := range g.nodes {
		tone = cmp.Or(n.tone, tone)
	}
	return tone
}

// A flow lays steps out as nodes.
type flow struct {
	groups  []*group
	nodes   []*node
	turns   map[[2]int]*group // the turns of parallel agents interleave
	current *group            // takes the next step that is in no known turn
	prompts map[int]*prompt   // the latest of each conversation
	forms   int               // of a session, so far
}

func flowOf(run *saved.Run) ([]*group, []*node) {
	f := flow{turns: map[[2]int]*group{}, prompts: map[int]*prompt{}}
	for _, s := range run.Steps {
		if s.Parent == nil {
			f.visit(s)
		}
	}
	return f.groups, f.nodes
}

func (f *flow) visit(s *saved.Step) {
	switch s.Kind {
	case saved.KindWorkflow, saved.KindProgram:
		if s.Parent == nil && s.Entry > 0 {
			f.forms, f.current = f.forms+1, nil
		}
		first := f.add(s, program, "")
		f.visitChildren(s)
		if s.Kind == saved.KindWorkflow && f.current != first.group {
			f.current = nil
		}
		f.add(s, result, toneOf(s))
	case saved.KindModel:
		if s.Turn == 0 {
			f.current = f.begin("Model call " + strconv.Itoa(s.Prompt))
		}
		n := f.add(s, request, "")
		n.asked = readPrompt(n, f.prompts[s.Conversation])
		f.prompts[s.Conversation] = n.asked
		f.add(s, reply, toneOf(s))
	case saved.KindTool:
		f.add(s, tool, toneOf(s))
	case saved.KindKernel: // plumbing, unless it alone can tell what went wrong
		if toneOf(s) != "" && len(s.Children) == 0 {
			f.add(s, note, toneOf(s))
		}
		f.visitChildren(s)
	case saved.KindAnnotation:
		f.annotation(s)
	case saved.KindLimit, saved.KindNote:
		f.add(s, note, toneOf(s))
	}
}

func (f *flow) visitChildren(s *saved.Step) {
	for _, child := range s.Children {
		f.visit(child)
	}
}

// annotation adds a node, unless it is an agent's and other nodes say as much. In a trace alone, only those number the turns.
func (f *flow) annotation(s *saved.Step) {
	var action record.AgentAction
	if s.Name == record.AgentActionType && decode([]byte(s.Text), &action) {
		if g := f.current; g != nil && g.nodes[0].kind == request {
			g.turn = action.Turn + 1
		}
		if action.Kind == "tool-call" || len(f.turns) > 0 {
			return
		}
	}
	f.add(s, note, "")
}

func toneOf(s *saved.Step) string {
	switch {
	case s.Status == saved.Unfinished, s.Status == saved.Paused:
		return open
	case s.Failed(), s.Evaluation != nil && s.Evaluation.Error != nil: // the trace calls a result that broke its contract ok
		return bad
	}
	return ""
}

func (f *flow) begin(name string) *group {
	f.groups = append(f.groups, &group{name: name})
	return f.groups[len(f.groups)-1]
}

func (f *flow) groupOf(s *saved.Step) *group {
	if s.Turn == 0 {
		if f.current == nil && f.forms > 0 {
			f.current = f.begin("Form " + strconv.Itoa(f.forms))
		} else if f.current == nil {
			f.current = f.begin("Workflow")
		}
		return f.current
	}
	key := [2]int{s.Conversation, s.Turn}
	f.current = nil
	if f.turns[key] == nil {
		g := f.begin("")
		g.conversation, g.turn, f.turns[key] = s.Conversation, s.Turn, g
	}
	return f.turns[key]
}

func (f *flow) add(s *saved.Step, kind, tone string) *node {
	n := &node{id: "step-" + strconv.Itoa(len(f.nodes)+1), kind: kind, tone: tone, step: s, group: f.groupOf(s)}
	n.group.nodes, f.nodes = append(n.group.nodes, n), append(f.nodes, n)
	return n
}

func (r *report) flow() {
	several := slices.ContainsFunc(r.groups, func(g *group) bool { return g.conversation > 1 })
	for _, g := range r.groups {
		r.Put("\n"+`<section class="turn"><h3>?`, g.title())
		if several && g.conversation > 0 {
			r.Put(`<span>?</span>`, fmt.Sprint("of agent ", g.conversation))
		}
		// Beside the entry's own nodes, the span of the others would read as the workflow's time.
		hasEntry := slices.ContainsFunc(g.nodes, func(n *node) bool { return n.step.IsEntryCall() })
		start, took := g.span()
		if !hasEntry {
			r.Put(`<span class="when">?, from ?</span>`, units.Duration(took), units.Duration(start.Sub(r.run.Start)))
		}
		r.Put(`</h3>`)
		for _, n := range g.nodes {
			r.node(n)
		}
		r.Put(`</section>`)
	}
}

func (r *report) node(n *node) {
	s := n.step
	r.Put("\n"+`<details class="step ? ?" id="?"`, n.kind, n.tone, n.id)
	if n.tone != "" || n.kind == program && toneOf(s) != "" && !s.IsEntryCall() {
		r.Put(` open`)
	}
	r.Put(`><summary><b>?</b><span class="gist">?</span>`, label(n.kind), r.gist(n))
	if n.tone != "" {
		r.Put(`<span class="pill">?</span>`, n.tone)
	}
	took := ""
	if n.kind == reply || n.kind == tool || n.kind == result {
		took = units.Duration(s.Duration)
	}
	if n.tone == open {
		took = "" // the record has its start and no more
	}
	r.Put(`<span class="took">?</span></summary><div class="body">`, took)
	r.body(n)
	r.Put(`</div></details>`)
}

// gist returns the one line that tells a node from the others.
func (r *report) gist(n *node) string {
	s := n.step
	switch n.kind {
	case request:
		return line(n.asked.gist(), s.Call.Alias, s.Name)
	case reply:
		return replyGist(s)
	case program:
		return r.programGist(s)
	case result:
		return r.resultGist(s)
	case tool:
		if failure := callFailure(s); failure != "" {
			return line(s.Name + " → " + failure)
		}
		gist := line(s.Name + " " + start(s.Call.Arguments, gistBytes/3))
		if value := s.Call.Value(); value != nil {
			gist += " → " + start(value, gistBytes)
		}
		return line(gist)
	default:
		return noteGist(s)
	}
}

func (r *report) body(n *node) {
	s, limit := n.step, r.share
	if toneOf(s) != "" {
		limit = min(mostBytes, 8*limit)
	}
	if n.tone == open {
		r.Put(`<p>The record ends before this step does.</p>`)
	}
	switch n.kind {
	case request:
		r.request(n, limit)
	case reply:
		r.reply(s, limit)
	case program:
		r.program(s, limit)
	case result:
		r.result(s, limit)
	case tool:
		r.tool(s, limit)
	default:
		if s.Text != "" {
			r.json(s.Text, limit)
		}
		r.facts("kind", string(s.Kind), "name", s.Name, "in", placeName(s.Mission))
	}
}

func noteGist(s *saved.Step) string {
	switch {
	case s.Kind == saved.KindLimit:
		return line("Limit reached: " + s.Name)
	case s.Kind == saved.KindKernel:
		return line("tool/" + s.Name)
	case s.Kind == saved.KindAnnotation:
		return line(s.Name + " " + s.Text)
	}
	says := map[string]string{
		"correction": "The agent asks the model for a correction", "retry": "The agent asks the model again",
		"stop": "The agent stops", "refusal": "A call was refused", "rejection": "The value breaks the result contract",
		"pause": "The run pauses", "decision": "The run goes on",
	}
	return line(cmp.Or(says[s.Name], s.Name) + ": " + s.Text)
}
