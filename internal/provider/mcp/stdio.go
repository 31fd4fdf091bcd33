package mcp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/provider/web"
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

	mu      sync.Mutex
	pending map[jsonrpc.ID]*exchange
}

// startChild starts the server, and calls onGone when it is lost.
func startChild(cfg *Config, onGone func()) (link, error) {
	path, err := cfg.Stdio.locate()
	if err != nil {
		return nil, err
	}
	p, err := startProcess(cfg.Stdio, path)
	if err != nil {
		return nil, err
	}
	c := &child{
		process: p, cfg: cfg, onGone: onGone, executableSum: make(chan *string, 1), pending: map[jsonrpc.ID]*exchange{},
		outgoing: make(chan []byte), incoming: make(chan jsonrpc.Message),
	}
	c.gone, c.end = context.WithCancel(context.Background())
	go func() { c.executableSum <- fileSum(path) }() // while the server starts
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
		line, err := readLine(r, c.cfg.wireLimit())
		switch {
		case errors.Is(err, web.ErrTooLarge):
			c.failPending(err)
		case err != nil:
			return
		case len(line) > 0:
			c.receive(line)
		}
	}
}

// readLine returns the next whole line, trimmed. It skips one past the limit.
func readLine(r *bufio.Reader, limit int) ([]byte, error) {
	var line []byte
	for {
		part, err := r.ReadSlice('\n')
		if len(line) <= limit {
			line = append(line, part...)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case err == nil && len(line) > limit:
			return nil, web.ErrTooLarge
		default:
			return bytes.TrimSpace(line), err
		}
	}
}

func (c *child) receive(line []byte) {
	msg, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		c.failPending(errMalformed)
		return
	}
	switch msg := msg.(type) {
	case *jsonrpc.Request:
		if msg.IsCall() { // such as a ping; we need no notification
			c.deliver(msg)
		}
	case *jsonrpc.Response:
		c.mu.Lock()
		ex := c.pending[msg.ID]
		delete(c.pending, msg.ID)
		c.mu.Unlock()
		if ex != nil && ex.answer(msg, line) {
			c.deliver(msg)
		}
	}
}

// failPending fails every request that an unreadable line may have answered.
// The next line is read afresh, so the server stays usable.
func (c *child) failPending(fault error) {
	c.mu.Lock()
	pending := maps.Clone(c.pending)
	c.mu.Unlock()
	for id, ex := range pending {
		if errors.Is(fault, errMalformed) && ex.outcome().method != callMethod {
			continue // many servers greet the world on stdout as they start
		}
		c.forget(id, ex)
		c.deliver(&jsonrpc.Response{ID: id, Error: ex.fail(fault)})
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
func (c *child) explain(failure *provider.StartError) {
	if code := c.cmd.ProcessState.ExitCode(); code > 0 {
		failure.Detail += " (" + c.cmd.ProcessState.String() + ")"
	}
	failure.Said = strings.TrimSpace(printable(provider.Redact(c.stderr, c.cfg.secrets()...), "\n\t"))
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
