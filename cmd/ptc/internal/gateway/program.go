package gateway

import (
	"bytes"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/cmd/ptc/internal/reply"
	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/journal"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/run/kernel"
	"github.com/ptc/ptc/internal/toolgate"
)

// A program is one that a model has sent, from its first attempt to its last. Between two, it waits for a decision.
type program struct {
	name, source string
	reuses       bool // the reads of the last that failed

	// Each attempt sees these as the first did.
	library *bundle.Bundle
	history *eval.Pin

	stored    store // its journal
	pending   []journal.Pending
	decisions []journal.Decision
	trusted   map[string]bool // the tools of which the person has approved all its calls

	ledger ledger
	reads  *reads
}

func newProgram(source string, reuses bool) *program {
	return &program{source: source, reuses: reuses, history: new(eval.Pin), trusted: map[string]bool{}}
}

// maxJournalBytes bounds what a program may have read, and still be able to pause.
const maxJournalBytes = 64 << 20

// A store is a journal in memory. One that grows too large is forgotten, since most programs never pause.
type store struct {
	bytes.Buffer
	isLost bool
}

func (s *store) Write(lines []byte) (int, error) {
	if s.isLost = s.isLost || s.Len()+len(lines) > maxJournalBytes; s.isLost {
		s.Buffer = bytes.Buffer{}
		return len(lines), nil
	}
	return s.Buffer.Write(lines)
}

func (*store) Sync() error { return nil }

// pursue runs a program until it ends, or pauses with nobody to ask.
func (c *client) pursue(ctx context.Context, x *exchange, p *program) *mcp.CallToolResult {
	end := c.attempt(ctx, p)
	for end == nil && c.askAbout(ctx, x, p) {
		end = c.attempt(ctx, p)
	}
	if ctx.Err() != nil {
		c.noteCanceled(p)
		return canceled()
	}
	if end == nil {
		end = c.park(p)
	}
	c.tellCanceled(end)
	return end
}

func canceled() *mcp.CallToolResult { return reply.Result("The call was canceled.", true) }

// noteCanceled keeps the writes of a program whose reply nobody will read, lest the model make them again.
func (c *client) noteCanceled(p *program) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if p.ledger.hasWritten() {
		c.untold = append(slices.Delete(c.untold, 0, max(len(c.untold)-maxPaused+1, 0)), p.name+" was canceled after "+p.ledger.listWrites())
	}
}

func (c *client) tellCanceled(r *mcp.CallToolResult) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, text := range c.untold {
		appendText(r, "Earlier, "+text)
	}
	c.untold = nil
}

// attempt returns nil if the program has paused. Other programs may run while it waits.
func (c *client) attempt(ctx context.Context, p *program) *mcp.CallToolResult {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return canceled()
	}
	w, err := c.worldFor(ctx, p.source)
	if err != nil {
		return p.ledger.addTo(unavailable(err))
	}
	if p.name == "" {
		c.count++
		p.name, p.reads, p.library = "program "+strconv.Itoa(c.count), c.readsFor(p), w.library
	}
	c.open(w.kernelWith(p.library))
	j, err := c.journalOf(ctx, w, p)
	if err != nil {
		return p.ledger.addTo(reply.Result("error: the program cannot go on: "+err.Error(), true))
	}
	c.running, p.ledger.failures = p, nil // each attempt meets them again
	e := c.session.EvalOver(ctx, j, p.history, w.mission, p.name, p.source)
	c.running = nil
	if j != nil {
		j.Close()
	}
	if e.Err != nil && e.Err.Reason == fault.Suspended && !p.stored.isLost {
		p.pending, p.decisions = j.Pending(), nil
		return nil
	}
	return c.conclude(w, p, e)
}

// journalOf returns nil if no tool would ask.
func (c *client) journalOf(ctx context.Context, w *world, p *program) (*journal.Journal, error) {
	if p.stored.Len() == 0 {
		if !w.asks {
			return nil, nil
		}
		header, err := journal.New(&journal.Header{AskBeforeWrites: true})
		if err != nil {
			return nil, err
		}
		p.stored.Buffer.Write(header)
	}
	j, _, err := journal.Read(p.stored.Bytes())
	if err != nil {
		return nil, err
	}
	j.Start(ctx, &p.stored)
	j.Spares = func(tool string) bool { return p.trusted[tool] || !c.Writes.asks(tool) }
	return j, j.Decide(p.decisions)
}

func (c *client) conclude(w *world, p *program, e *kernel.Evaluation) *mcp.CallToolResult {
	failed := e.Err != nil || e.Verdict == kernel.Failed
	var media []mcp.Content
	if !failed {
		e.Value, media = reply.TakeMedia(e.Value)
	}
	if e.Err != nil {
		e.Err = reworded(e.Err, p.ledger.hasWritten())
	}
	text := reply.Text(e)
	for _, trouble := range w.missing(p.source) {
		text += "\nNot available: " + troubleText(trouble)
	}
	switch {
	case p.reads.count() == 0: // a look at doc between two tries changes nothing
	case failed:
		c.kept, p.reads.failedAt = p.reads, time.Now()
	default:
		c.kept = nil
	}
	r := p.ledger.addTo(reply.Result(text, failed))
	if failed && c.kept != nil && (c.kept == p.reads || p.reuses) {
		appendText(r, c.kept.offer())
	}
	r.Content = append(r.Content, media...)
	if p.ledger.hasWritten() {
		go c.refresh() // it may have saved a function
	}
	return r
}

// guard is the last link before the tool. It sees only the calls that really go out.
func (c *client) guard(call *toolgate.Call, next toolgate.Gate) error {
	p := c.running
	switch {
	case call.Tool.Effect == provider.Read:
		call.Intercept(p.reads.interceptor(call))
	case c.Writes.ReadOnly:
		return call.Replay(toolgate.Answer{}, &provider.Error{Reason: provider.Declined, Details: "this gateway is read-only", NotSent: true})
	default:
		c.kept = nil
		call.Intercept(p.reads.forgetAround)
		call.Intercept(p.ledger.interceptor(call))
	}
	return next.Pass(call)
}

func unavailable(err error) *mcp.CallToolResult {
	d := diag.From(err)
	return reply.Result("Nothing ran, because a provider has stopped and did not start again: "+d.Error()+"\n"+d.Explain(false), true)
}

func appendText(r *mcp.CallToolResult, text string) {
	if first, ok := r.Content[0].(*mcp.TextContent); ok && text != "" {
		first.Text += "\n" + text
	}
}

// reworded gives the journal's errors the advice that fits a model.
func reworded(e *fault.Error, hasWritten bool) *fault.Error {
	switch e.Reason {
	case fault.Suspended:
		return fault.New(fault.NoJournal, "the program has read too much to wait for approval of a write").WithHint("read in one program, and write in the next")
	case fault.Diverged:
		const why = "what it relies on, such as a definition, has changed while it waited; "
		if hasWritten {
			return e.WithHint(why + "only the writes listed below were made, so send a program for the rest")
		}
		return e.WithHint(why + "the approved calls were not made, so send it again")
	}
	return e
}
