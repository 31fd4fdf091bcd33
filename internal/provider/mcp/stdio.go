package mcp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
)

// A child is the link to a server process: one JSON message a line. The SDK's
// own would wait past any deadline on a server that has stopped reading.
type child struct {
	*process
	cfg           *Config
	executableSum chan *string

	outgoing chan []byte
	incoming chan jsonrpc.Message
	gone     context.Context // ends when a pipe breaks, or at shut
	end      context.CancelFunc
	onGone   func()

	asked atomic.Int32 // the server's requests that we have yet to answer

	mu      sync.Mutex
	pending map[jsonrpc.ID]*exchange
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
	c := &child{
		process: p, cfg: cfg, onGone: onGone, executableSum: make(chan *string, 1), pending: map[jsonrpc.ID]*exchange{},
		outgoing: make(chan []byte), incoming: make(chan jsonrpc.Message),
	}
	c.gone, c.end = context.WithCancel(context.Background())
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

// receive passes on a message. One that is unusable fails the request that it was
// meant for. If that cannot be told it fails none: many servers log to stdout.
func (c *child) receive(text []byte, o *outline) {
	if c.asked.Load() < maxOpenRequests {
		if request := serverRequest(text, o); request != nil {
			c.asked.Add(1)
			c.deliver(request)
		}
	}
	id, isReply := o.answers()
	if !isReply {
		return
	}
	c.mu.Lock()
	ex := c.pending[id]
	delete(c.pending, id)
	c.mu.Unlock()
	if ex != nil {
		c.deliver(ex.answer(c.cfg, text, o))
	}
}

func (c *child) forget(id jsonrpc.ID, ex *exchange) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pending[id] == ex {
		delete(c.pending, id)
	}
}

func (c *child) deliver(msg jsonrpc.Message) {
	select {
	case c.incoming <- msg:
	case <-c.gone.Done():
	}
}

// hangUp tells the owner first, so that the run after a failed call already finds the server dead.
func (c *child) hangUp() {
	c.onGone()
	c.end()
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

// Connect returns one session's view of the pipes. Closing it leaves the
// process running, for a second attempt.
func (c *child) Connect(context.Context) (sdk.Connection, error) {
	open, cancel := context.WithCancel(c.gone)
	return &childConn{c, open, cancel}, nil
}

type childConn struct {
	child  *child
	open   context.Context
	cancel context.CancelFunc
}

func (c *childConn) SessionID() string { return "" }

func (c *childConn) Close() error {
	c.cancel()
	return nil
}

func (c *childConn) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case msg := <-c.child.incoming:
		return msg, nil
	case <-c.open.Done():
		return nil, io.EOF
	}
}

func (c *childConn) Write(ctx context.Context, msg jsonrpc.Message) error {
	if err := errors.Join(ctx.Err(), c.open.Err()); err != nil {
		return err
	}
	text, err := jsonrpc.EncodeMessage(msg)
	if err != nil {
		return err
	}
	if _, isReply := msg.(*jsonrpc.Response); isReply {
		defer c.child.asked.Add(-1)
	}
	ex := begin(ctx, msg, text)
	if ex != nil {
		id := ex.outcome().id
		c.child.mu.Lock()
		c.child.pending[id] = ex
		c.child.mu.Unlock()
		context.AfterFunc(ctx, func() { c.child.forget(id, ex) })
	}
	select {
	case c.child.outgoing <- append(text, '\n'):
		if ex != nil {
			ex.setSent(true)
		}
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-c.open.Done():
		return io.ErrClosedPipe
	}
}
