package suite

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"slices"
	"time"
)

const (
	// generousTime is the time limit of a turn that must not time out, so that a busy machine fails no case.
	generousTime = time.Minute
	// defaultTime is that of a turn that may time out, and names no limit.
	defaultTime = time.Second
	// patience is how long past its limit a reply may take before the program counts as hung.
	patience = 20 * time.Second
	// maxReply bounds a line from the program.
	maxReply = 64 << 20
)

// A Result is the outcome of a topic.
type Result struct {
	Topic    string    `json:"topic"`
	Passed   int       `json:"passed"`
	Failures []Failure `json:"failures"`
}

// A Failure is the first turn of a case that went wrong.
type Failure struct {
	ID      string `json:"id"`
	Source  string `json:"source"` // cut short
	Problem string `json:"problem"`
}

func (f Failure) String() string { return f.ID + ": " + f.Source + ": " + f.Problem }

// Run starts the command and puts the cases to it. If it ends or hangs, that
// case fails and the next gets a new process. An error means that no score can be given.
func Run(ctx context.Context, command []string, topic Topic) (Result, error) {
	result := Result{Topic: topic.Name, Failures: []Failure{}}
	p := program{command: command}
	defer p.stop()
	for _, c := range topic.Cases {
		if c.turns()[0].Expect == nil {
			return result, fmt.Errorf("%s has no answers: ask Clojure for them with --differential", topic.Name)
		}
		if err := p.start(ctx); err != nil {
			return result, err
		}
		if failure := p.check(c); failure != nil {
			result.Failures = append(result.Failures, *failure)
		} else {
			result.Passed++
		}
	}
	return result, ctx.Err()
}

type request struct {
	ID      string           `json:"id"`
	Source  Source           `json:"source"`
	Session string           `json:"session,omitempty"`
	Data    json.RawMessage  `json:"data,omitempty"`
	Limits  map[string]int64 `json:"limits"`
}

func (c *Case) request(n int) request {
	turn := c.turns()[n]
	r := request{ID: fmt.Sprintf("%s#%d", c.ID, n), Source: turn.Source, Data: c.Data}
	if len(c.Turns) > 0 {
		r.Session = c.ID
	}
	r.Limits = map[string]int64{"timeout_ms": defaultTime.Milliseconds()}
	maps.Copy(r.Limits, c.Limits)
	if !slices.Contains(turn.reasons(), "timeout") {
		r.Limits["timeout_ms"] = generousTime.Milliseconds()
	}
	return r
}

// A program is the implementation under test.
type program struct {
	command []string
	cmd     *exec.Cmd // nil while it is not running
	kill    context.CancelFunc
	in      io.WriteCloser
	out     io.ReadCloser
	lines   *bufio.Scanner
}

func (p *program) start(ctx context.Context) (err error) {
	if p.cmd != nil {
		return nil
	}
	ctx, p.kill = context.WithCancel(ctx)
	cmd := exec.CommandContext(ctx, p.command[0], p.command[1:]...)
	if p.in, err = cmd.StdinPipe(); err == nil {
		p.out, err = cmd.StdoutPipe()
	}
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		p.kill()
		return fmt.Errorf("starting the program: %w", err)
	}
	p.cmd, p.lines = cmd, bufio.NewScanner(p.out)
	p.lines.Buffer(nil, maxReply)
	return nil
}

func (p *program) stop() {
	if p.cmd != nil {
		p.kill()
		_ = p.cmd.Wait() // it was killed
		p.cmd = nil
	}
}

// ask returns the reply to a request. After an error the program has been stopped.
func (p *program) ask(r request) (reply, error) {
	wait := time.Duration(r.Limits["timeout_ms"])*time.Millisecond + patience
	in, out := p.in, p.out
	// Closing the pipes also gets past a wrapper script, whose child would outlive it.
	watchdog := time.AfterFunc(wait, func() { _, _ = in.Close(), out.Close() })
	got, err := p.exchange(r)
	if !watchdog.Stop() {
		err = fmt.Errorf("no reply within %v", wait)
	}
	if err != nil {
		p.stop()
	}
	return got, err
}

func (p *program) exchange(r request) (got reply, err error) {
	if json.NewEncoder(p.in).Encode(r) != nil || !p.lines.Scan() {
		return nil, errors.Join(errors.New("the program ended without a reply"), p.lines.Err())
	}
	if decode(p.lines.Bytes(), &got) != nil || got["id"] != r.ID {
		return nil, fmt.Errorf("the line %s is no reply to the request", brief(p.lines.Text()))
	}
	return got, nil
}

// check runs a case. After one that ends in an error, the program must still answer.
func (p *program) check(c Case) *Failure {
	var got reply
	for n, turn := range c.turns() {
		var err error
		var problem string
		if got, err = p.ask(c.request(n)); err != nil {
			problem = err.Error()
		} else {
			problem = turn.judge(got)
		}
		if problem != "" {
			return &Failure{c.ID, brief(string(turn.Source)), problem}
		}
	}
	if got["status"] != "error" {
		return nil
	}
	failure := p.check(Case{ID: "afterwards", Turn: Turn{"(+ 1 2)", reply{"printed": "3"}}})
	if failure != nil {
		failure.ID, failure.Problem = c.ID, "after the case: "+failure.Problem
	}
	return failure
}
