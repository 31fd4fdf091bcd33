package gateway

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/cmd/ptc/internal/reply"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/journal"
	"github.com/ptc/ptc/internal/run/units"
)

const (
	approveName = "approve_ptc_calls"
	maxPaused   = 8
	// Clients give up on a request that asks too often. The second tool then takes over.
	maxRoundTrips = 8
)

// askAbout asks the person about the pending calls, one tool at a time. It reports whether all have been decided.
func (c *client) askAbout(ctx context.Context, x *exchange, p *program) bool {
	for len(p.pending) > 0 {
		tool := p.pending[0].Tool
		calls := fitting(slices.DeleteFunc(slices.Clone(p.pending), func(call journal.Pending) bool { return call.Tool != tool }))
		x.asked++
		if x.roundTrips && x.asked > maxRoundTrips {
			return false
		}
		answer := x.ask(ctx, questionOn(calls))
		if answer == nil {
			return false
		}
		p.decide(calls, answer.Action == "accept", answer.Content["all"] == true)
	}
	return true
}

// decide settles some pending calls. An approval for later calls covers those of the same tools that wait unshown too.
func (p *program) decide(calls []journal.Pending, isApproval, later bool) {
	for _, call := range calls {
		p.trusted[call.Tool] = isApproval && later
	}
	p.pending = slices.DeleteFunc(p.pending, func(call journal.Pending) bool {
		isSettled := slices.ContainsFunc(calls, func(other journal.Pending) bool {
			return other.Tool == call.Tool && (p.trusted[call.Tool] || other.Evaluation == call.Evaluation && other.Call == call.Call)
		})
		if isSettled {
			d := journal.Decision{Pending: call, IsApproval: isApproval}
			if !isApproval {
				d.Reason = "the person did not approve it"
			}
			p.decisions = append(p.decisions, d)
		}
		return isSettled
	})
}

// fitting returns as many calls as one question or reply can show, and at least one. The others are asked about later.
func fitting(calls []journal.Pending) []journal.Pending {
	room := reply.MaxValueBytes
	for i, call := range calls {
		if room -= len(call.Tool) + len(shown(call.Arguments)); room < 0 && i > 0 {
			return calls[:i]
		}
	}
	return calls
}

func questionOn(calls []journal.Pending) *mcp.ElicitParams {
	tool := calls[0].Tool
	message := fmt.Sprintf("A program wants to make %s to %s, which may change something. Allow it?", units.Count(len(calls), "call"), tool)
	for _, call := range calls {
		message += "\n\n" + tool + " " + string(shown(call.Arguments))
	}
	all := canon.Object(canon.Text("type", "boolean"), canon.Bool("default", false), canon.Text("title", "Also allow this program's later calls to "+tool))
	schema := canon.Object(canon.Text("type", "object"), canon.Raw("properties", canon.Object(canon.Raw("all", all))))
	return &mcp.ElicitParams{Mode: "form", Message: fault.Printable(message), RequestedSchema: jsontext.Value(schema)}
}

// shown returns arguments as a person sees them, and a model repeats them. If they are long,
// each long string is cut, and a digest stands for the rest. So all the keys are still there.
func shown(arguments []byte) []byte {
	const most, mostOfString = 4000, 1000
	if len(arguments) <= most {
		return arguments
	}
	standIn := func(text string, head int) string {
		return fmt.Sprintf("%s… [%d bytes in all, sha256 %.16s]", units.Clip(text, head), len(text), canon.Sum([]byte(text)))
	}
	var out bytes.Buffer
	dec, enc := jsontext.NewDecoder(bytes.NewReader(arguments)), jsontext.NewEncoder(&out)
	for token, err := dec.ReadToken(); err == nil; token, err = dec.ReadToken() {
		if token.Kind() == '"' && len(token.String()) > 2*mostOfString {
			token = jsontext.String(standIn(token.String(), mostOfString))
		}
		_ = enc.WriteToken(token) // it has just been read
	}
	if out.Len() > 4*most {
		return canon.Object(canon.Text("too_long_to_show", standIn(out.String(), 3*most)))
	}
	return bytes.TrimSpace(out.Bytes())
}

// portable quotes each integer that a float would round, since most clients read and write again all numbers as floats.
func portable(arguments []byte) jsontext.Value {
	var out []byte
	copied := 0
	dec := jsontext.NewDecoder(bytes.NewReader(arguments))
	for token, err := dec.ReadToken(); err == nil; token, err = dec.ReadToken() {
		if token.Kind() != '0' {
			continue
		}
		digits, end := token.String(), int(dec.InputOffset())
		if f, _ := strconv.ParseFloat(digits, 64); !strings.ContainsAny(digits, ".eE") && strconv.FormatFloat(f, 'f', -1, 64) != digits {
			out, copied = strconv.AppendQuote(append(out, arguments[copied:end-len(digits)]...), digits), end
		}
	}
	return append(out, arguments[copied:]...)
}

// park keeps a program for the second tool, and returns the reply that says so.
func (c *client) park(p *program) *mcp.CallToolResult {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.paused = append(slices.Delete(c.paused, 0, max(len(c.paused)-maxPaused+1, 0)), p)
	first := fitting(p.pending)
	calls := canon.Array(first, func(call journal.Pending) []byte {
		return canon.Ordered(canon.Text("tool", call.Tool), canon.Raw("arguments", portable(shown(call.Arguments))))
	})
	text := fmt.Sprintf("paused: the program waits before %s that may change something.\n"+
		"To ask the person and go on, call %s with exactly this:\n%s",
		units.Count(len(first), "call"), approveName, canon.Object(canon.Raw("calls", calls)))
	return p.ledger.addTo(reply.Result(text, false))
}

func approveTool() *mcp.Tool {
	const schema = `{"type":"object","properties":{"calls":{"type":"array","minItems":1,"items":{"type":"object",` +
		`"properties":{"tool":{"type":"string"},"arguments":{"type":"object"}},"required":["tool","arguments"]}},` +
		`"also_later_calls":{"type":"boolean","description":"Also approve the program's later calls to these tools, whatever their arguments."}},` +
		`"required":["calls"],"additionalProperties":false}`
	return &mcp.Tool{
		Name: approveName, Title: "Make the calls that a program waits for", InputSchema: jsontext.Value(schema),
		Description: "Makes the calls that a program of " + runTool + " has paused at, and lets it go on. Give the calls exactly as its reply showed them.",
		Annotations: &mcp.ToolAnnotations{DestructiveHint: new(true), OpenWorldHint: new(true)},
	}
}

// A givenCall is one that the person has seen among the second tool's arguments.
type givenCall struct {
	Tool      string         `json:"tool"`
	Arguments jsontext.Value `json:"arguments"`
}

func (g givenCall) is(call journal.Pending) bool {
	same := func(arguments []byte) bool {
		a, b := portable(g.Arguments), portable(arguments)
		return a.Canonicalize() == nil && b.Canonicalize() == nil && bytes.Equal(a, b)
	}
	return strings.TrimPrefix(g.Tool, "tool/") == call.Tool && (same(shown(call.Arguments)) || same(call.Arguments))
}

func (c *client) approve(ctx context.Context, x *exchange, arguments []byte) *mcp.CallToolResult {
	var args struct {
		Calls []givenCall `json:"calls"`
		Later bool        `json:"also_later_calls"`
	}
	if json.Unmarshal(arguments, &args, json.RejectUnknownMembers(true)) != nil || len(args.Calls) == 0 {
		return reply.Result("Nothing ran. The argument calls must list the calls, each with its tool and arguments.", true)
	}
	p := c.unpark(args.Calls, args.Later)
	if p == nil {
		return reply.Result("Nothing ran. No paused program waits for exactly those calls: give them as its reply showed them, and only once.", true)
	}
	return c.pursue(ctx, x, p)
}

// unpark returns the latest program that waits for all the given calls, having approved them, or nil.
func (c *client) unpark(given []givenCall, later bool) *program {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, p := range slices.Backward(c.paused) {
		approved := p.match(given)
		if approved == nil {
			continue
		}
		p.decide(approved, true, later)
		c.paused = slices.Delete(c.paused, i, i+1)
		return p
	}
	return nil
}

func (p *program) match(given []givenCall) (matched []journal.Pending) {
	open := slices.Clone(p.pending)
	for _, g := range given {
		at := slices.IndexFunc(open, g.is)
		if at < 0 {
			return nil
		}
		matched = append(matched, open[at])
		open = slices.Delete(open, at, at+1)
	}
	return matched
}
