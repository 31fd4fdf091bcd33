package gateway

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/cmd/ptc/internal/reply"
	"github.com/ptc/ptc/internal/provider"
)

// An exchange is one use of a tool. Its work runs on a goroutine of its own, since under
// the newer protocol each question ends the request, and the answer comes in a new one.
type exchange struct {
	canAsk     bool // the client has elicitation
	roundTrips bool // it takes questions as results

	cancel    context.CancelFunc
	questions chan *question
	progress  chan *mcp.ProgressNotificationParams
	done      chan *mcp.CallToolResult

	asked    int         // by the work, of approvals
	open     *question   // that the client has been given as a result
	state    string      // that the answer to it will come with
	patience *time.Timer // for that answer
	reported float64     // the progress so far
}

type question struct {
	params *mcp.ElicitParams
	answer chan *mcp.ElicitResult // nil if there is none to be had
}

const (
	roundTripVersion = "2026-07-28"
	maxOpenQuestions = 16
	questionPatience = time.Hour
	questionKey      = "question"
)

func (c *client) handler(do work) mcp.ToolHandler {
	return func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if r.Params.RequestState == "" {
			return c.attend(ctx, r, c.begin(r, do))
		}
		x := c.takeExchange(r.Params.RequestState)
		if x == nil {
			return reply.Result("Nothing more ran. The question has been answered already, or was asked too long ago.", true), nil
		}
		answer, _ := r.Params.InputResponses[questionKey].(*mcp.ElicitResult)
		x.open.answer <- answer
		return c.attend(ctx, r, x)
	}
}

func (c *client) begin(r *mcp.CallToolRequest, do work) *exchange {
	x := &exchange{
		roundTrips: r.ProtocolVersion() >= roundTripVersion,
		questions:  make(chan *question), progress: make(chan *mcp.ProgressNotificationParams, 64), done: make(chan *mcp.CallToolResult, 1),
	}
	if offered := r.ClientCapabilities(); offered != nil && offered.Elicitation != nil {
		x.canAsk = offered.Elicitation.Form != nil || offered.Elicitation.URL == nil
	}
	ctx, cancel := context.WithCancel(provider.WithListener(c.ctx, x))
	x.cancel = cancel
	go func() {
		defer cancel()
		defer func() {
			if bug := recover(); bug != nil {
				x.done <- reply.Result(fmt.Sprintf("error: internal_error: ptc has a bug: %v\n%s", bug, debug.Stack()), true)
			}
		}()
		x.done <- do(ctx, x, r.Params.Arguments)
	}()
	return x
}

// attend passes on what the work has to say, until it has a result or a question to end the request with.
func (c *client) attend(ctx context.Context, r *mcp.CallToolRequest, x *exchange) (*mcp.CallToolResult, error) {
	for {
		select {
		case <-ctx.Done():
			x.cancel()
			return nil, ctx.Err()
		case p := <-x.progress:
			x.report(ctx, r, p)
		case end := <-x.done:
			for len(x.progress) > 0 {
				x.report(ctx, r, <-x.progress)
			}
			return end, nil
		case q := <-x.questions:
			if x.roundTrips {
				return c.putOff(x, q), nil
			}
			go func() {
				answer, _ := r.Session.Elicit(ctx, q.params) // nil stands for a failure
				q.answer <- answer
			}()
		}
	}
}

// report keeps the progress rising, as it must, although it comes from many calls.
func (x *exchange) report(ctx context.Context, r *mcp.CallToolRequest, p *mcp.ProgressNotificationParams) {
	if p.ProgressToken = r.Params.GetProgressToken(); p.ProgressToken == nil {
		return
	}
	if p.Progress <= x.reported && x.reported > 0 {
		p.Progress, p.Total = x.reported+1, 0
	}
	x.reported = p.Progress
	_ = r.Session.NotifyProgress(ctx, p) // the result will meet a broken connection too
}

// putOff returns the result that asks q. The work waits for the request that answers it.
func (c *client) putOff(x *exchange, q *question) *mcp.CallToolResult {
	c.mu.Lock()
	defer c.mu.Unlock()
	// A client does not say that it has dropped a question, so the oldest gives way.
	if len(c.exchanges) >= maxOpenQuestions {
		c.exchanges[0].patience.Stop()
		c.exchanges[0].cancel()
		c.exchanges = slices.Delete(c.exchanges, 0, 1)
	}
	state := rand.Text()
	x.open, x.state, c.exchanges = q, state, append(c.exchanges, x)
	x.patience = time.AfterFunc(questionPatience, func() {
		if unanswered := c.takeExchange(state); unanswered != nil {
			unanswered.cancel()
		}
	})
	return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{questionKey: q.params}, RequestState: state}
}

func (c *client) takeExchange(state string) *exchange {
	c.mu.Lock()
	defer c.mu.Unlock()
	at := slices.IndexFunc(c.exchanges, func(x *exchange) bool { return x.state == state })
	if at < 0 {
		return nil
	}
	x := c.exchanges[at]
	c.exchanges = slices.Delete(c.exchanges, at, at+1)
	x.patience.Stop()
	return x
}

// ask puts a question to the person. It returns nil if that cannot be done.
func (x *exchange) ask(ctx context.Context, params *mcp.ElicitParams) *mcp.ElicitResult {
	if !x.canAsk {
		return nil
	}
	q := &question{params: params, answer: make(chan *mcp.ElicitResult, 1)}
	select {
	case x.questions <- q:
	case <-ctx.Done():
		return nil
	}
	select {
	case answer := <-q.answer:
		return answer
	case <-ctx.Done():
		return nil
	}
}

// Progress implements provider.Listener.
func (x *exchange) Progress(progress, total float64, message string) {
	select {
	case x.progress <- &mcp.ProgressNotificationParams{Progress: progress, Total: total, Message: message}:
	default: // later ones will say more
	}
}

// Elicit implements provider.Listener.
func (x *exchange) Elicit(ctx context.Context, params json.RawMessage) (json.RawMessage, error) {
	asked := new(mcp.ElicitParams)
	if json.Unmarshal(params, asked) != nil {
		return nil, errors.New("the question is malformed")
	}
	asked.Meta = nil
	answer := x.ask(ctx, asked)
	if answer == nil {
		answer = &mcp.ElicitResult{Action: "cancel"}
	}
	return json.Marshal(answer)
}
