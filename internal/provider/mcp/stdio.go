package mcp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
)

// A child is the link to a server process: one JSON message a line. The SDK's
// own would wait past any deadline on a server that has stopped reading.
type child struct {
	*process
	*pipe
	executableSum chan *string
}

// startChild starts the server, and calls onGone when it is lost.
func startChild(cfg *Config, onGone func()) (link, error) {
	path, err := cfg.Stdio.locate()
	if err != nil {
		return nil, err
	}
	p, err := startProcess(cfg.Stdio, path, cfg.secrets())
	if err != nil {
		return nil, err
	}
	c := &child{process: p, pipe: newPipe(cfg, onGone), executableSum: make(chan *string, 1)}
	if cfg.Front == nil {
		go func() { c.executableSum <- fileSum(path) }() // while the server starts
	}
	go c.writeLines()
	go c.readLines()
	return c, nil
}

func (c *child) writeLines() {
	for {
		select {
		case line := <-c.outgoing:
			if _, err := c.stdin.Write(line); err != nil {
				c.hangUp()
			}
		case <-c.gone.Done():
			return
		}
	}
}

func (c *child) readLines() {
	defer c.hangUp()
	r := bufio.NewReaderSize(c.stdout, 64<<10)
	for {
		line, o, err := readLine(r, c.cfg.wireLimit())
		if err != nil {
			return
		}
		c.receiveLine(line, o)
	}
}

// readLine returns the next whole line, trimmed. Of one past the limit it returns only the outline.
func readLine(r *bufio.Reader, limit int) ([]byte, *outline, error) {
	var parts [][]byte
	o := new(outline)
	for {
		part, err := r.ReadSlice('\n')
		o.add(part)
		if o.size > limit {
			parts, part = nil, nil
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.TrimSpace(bytes.Join(append(parts, part), nil)), o, err
		}
		parts = append(parts, bytes.Clone(part))
	}
}

// receiveLine also finds the messages that share their line with something else.
func (c *child) receiveLine(line []byte, o *outline) {
	before, object := lastObject(line)
	for ; object != nil; before, object = lastObject(before) {
		last := outlineOf(object)
		if !last.versioned || last.method || !jsontext.Value(object).IsValid(jsontext.AllowDuplicateNames(true)) {
			break // it is something that a log quotes
		}
		c.receive(object, last)
		line, o = before, nil
	}
	if o == nil {
		o = outlineOf(line)
	}
	c.receive(line, o)
}

func (c *child) shut(ctx context.Context, session *sdk.ClientSession) {
	c.hangUp()
	c.stop(ctx)
	if session != nil {
		_ = session.Close() // it can only report the hang-up
	}
}

// explain adds what the process, once shut, left behind.
func (c *child) explain(failure *diag.Diagnostic) {
	if code := c.cmd.ProcessState.ExitCode(); code > 0 {
		failure.Why.Message += " (" + c.cmd.ProcessState.String() + ")"
	}
	said := strings.TrimSpace(printable(provider.Redact(c.stderr, c.cfg.secrets()...), "\n\t"))
	if said != "" {
		failure.WithDetail("it said:\n%s", said)
	}
}
