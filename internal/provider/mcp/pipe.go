package mcp

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// A pipe is the heart of a link on which all messages share one stream each way. Its owner moves the bytes.
type pipe struct {
	cfg *Config

	outgoing chan []byte
	incoming chan jsonrpc.Message
	gone     context.Context // ends when a pipe breaks, or at shut
	end      context.CancelFunc
	onGone   func()

	asked atomic.Int32 // the server's requests that we have yet to answer

	mu      sync.Mutex
	pending map[jsonrpc.ID]*exchange
	strays  strays
}

// newPipe returns a pipe that calls onGone when it is lost.
func newPipe(cfg *Config, onGone func()) *pipe {
	c := &pipe{cfg: cfg, onGone: onGone, pending: map[jsonrpc.ID]*exchange{}, outgoing: make(chan []byte), incoming: make(chan jsonrpc.Message)}
	c.strays.excused = true // an older server may make anything of our first request
	c.gone, c.end = context.WithCancel(context.Background())
	return c
}

// receive passes on a message. One that is unusable fails the request that it was
// meant for. What is no reply fails none: many servers log to stdout.
func (c *pipe) receive(text []byte, o *outline) {
	if c.cfg.ear.takes(text, o, nil, c.post) {
		return
	}
	if c.asked.Load() < maxOpenRequests {
		if request := serverRequest(text, o); request != nil {
			c.asked.Add(1)
			c.deliver(request)
		}
	}
	id, isReply := o.answers()
	if !isReply && !o.isStray(text) {
		return
	}
	c.mu.Lock()
	var ex *exchange
	if isReply {
		ex = c.pending[id]
		delete(c.pending, id)
		c.strays.clear(id)
	} else {
		c.strays.add(text, c.pending)
	}
	spoiled, stray := c.strays.take(c.pending)
	c.mu.Unlock()
	if ex != nil {
		c.deliver(ex.answer(c.cfg, text, o))
	}
	for _, ex := range spoiled {
		c.deliver(ex.answer(c.cfg, stray, outlineOf(stray)))
	}
}

// post sends a message of which the SDK knows nothing.
func (c *pipe) post(text []byte) {
	c.excuse()
	select {
	case c.outgoing <- append(text, '\n'):
	case <-c.gone.Done():
	}
}

func (c *pipe) watch(s *session) {
	if s.stateless() {
		c.post(subscription(s))
	}
}

func (c *pipe) forget(id jsonrpc.ID, ex *exchange) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pending[id] == ex {
		delete(c.pending, id)
		c.strays = strays{excused: true} // one may have been its reply, or that may yet come
	}
}

// excuse precedes a message that wants no reply, which a careless server may give one.
func (c *pipe) excuse() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.strays.excused = true
}

func (c *pipe) deliver(msg jsonrpc.Message) {
	select {
	case c.incoming <- msg:
	case <-c.gone.Done():
	}
}

// hangUp tells the owner first, so that the run after a failed call already finds the server dead.
func (c *pipe) hangUp() {
	c.onGone()
	c.end()
}

// Connect returns one session's view of the pipe. Closing it leaves the
// pipe open, for a second attempt.
func (c *pipe) Connect(context.Context) (sdk.Connection, error) {
	open, cancel := context.WithCancel(c.gone)
	return &pipeConn{c, open, cancel}, nil
}

type pipeConn struct {
	pipe   *pipe
	open   context.Context
	cancel context.CancelFunc
}

func (c *pipeConn) SessionID() string { return "" }

func (c *pipeConn) Close() error {
	c.cancel()
	return nil
}

func (c *pipeConn) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case msg := <-c.pipe.incoming:
		return msg, nil
	case <-c.open.Done():
		return nil, io.EOF
	}
}

func (c *pipeConn) Write(ctx context.Context, msg jsonrpc.Message) error {
	if err := errors.Join(ctx.Err(), c.open.Err()); err != nil {
		return err
	}
	text, err := jsonrpc.EncodeMessage(msg)
	if err != nil {
		return err
	}
	if _, isReply := msg.(*jsonrpc.Response); isReply {
		defer c.pipe.asked.Add(-1)
	}
	ex := begin(ctx, msg, text)
	if ex != nil {
		id := ex.outcome().id
		c.pipe.mu.Lock()
		c.pipe.pending[id] = ex
		c.pipe.mu.Unlock()
		context.AfterFunc(ctx, func() { c.pipe.forget(id, ex) })
	} else {
		c.pipe.excuse()
	}
	select {
	case c.pipe.outgoing <- append(text, '\n'):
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
