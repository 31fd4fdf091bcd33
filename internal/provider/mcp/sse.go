package mcp

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider/web"
)

const firstEventTimeout = 10 * time.Second

// A stream is the link to a server with the HTTP transport of 2024-11-05. All that it
// says comes on one stream of events, the first of which names where to post our messages.
type stream struct {
	*pipe
	http *endpoint
}

// openStream connects, and calls onGone when the stream is lost.
func openStream(ctx context.Context, cfg *Config, onGone func()) (link, error) {
	e, err := newEndpoint(cfg)
	if err != nil {
		return nil, err
	}
	s := &stream{pipe: newPipe(cfg, onGone), http: e}
	context.AfterFunc(s.gone, e.end)
	ctx, cancel := context.WithTimeout(ctx, firstEventTimeout)
	defer cancel()
	opened := make(chan error, 1)
	go s.read(opened)
	select {
	case err = <-opened:
	case <-ctx.Done():
		err = ctx.Err()
	}
	switch {
	case err == nil:
		return s, nil
	case errors.Is(err, errUnauthorized):
		err = diag.New(diag.AuthenticationRejected, "the server refused the credential")
	default:
		err = diag.New(diag.ProviderUnavailable, "the server opened no stream of events: %v", err)
	}
	s.shut(ctx, nil)
	return nil, err
}

// read tells opened how the stream began, and then passes on its messages.
func (s *stream) read(opened chan<- error) {
	defer s.hangUp()
	get := s.http.request(s.cfg.HTTP.Endpoint, nil, "", "")
	resp, err := s.http.send(get, new(exchange))
	if err != nil {
		opened <- err
		return
	}
	if resp.StatusCode != http.StatusOK || !web.IsStream(resp) {
		_ = resp.Body.Close()
		opened <- fmt.Errorf("HTTP %d", resp.StatusCode)
		return
	}
	begun := false
	for text := range eventsOf(resp, s.cfg.wireLimit()) {
		if begun {
			s.receive(text, outlineOf(text))
			continue
		}
		to, err := get.URL.Parse(string(text))
		if begun = err == nil && originOf(to.String()) == originOf(s.cfg.HTTP.Endpoint); !begun { // the headers are for that one alone
			break
		}
		go s.write(to.String())
		opened <- nil
	}
	if !begun {
		opened <- errors.New("it named no address of its own for our messages")
	}
}

// write posts the messages. A call goes apart, since a server may keep its POST until it has answered. The rest stay in order.
func (s *stream) write(address string) {
	for {
		select {
		case text := <-s.outgoing:
			if o := outlineOf(text); o.method && o.id != nil {
				go s.postTo(address, text)
			} else {
				s.postTo(address, text)
			}
		case <-s.gone.Done():
			return
		}
	}
}

func (s *stream) postTo(address string, text []byte) {
	resp, err := s.http.send(s.http.request(address, text, "", ""), new(exchange))
	if err == nil {
		_, _ = io.CopyN(io.Discard, resp.Body, 4096) // so that its connection is used again
		_ = resp.Body.Close()
		if resp.StatusCode/100 == 2 {
			return
		}
	}
	s.hangUp() // the session is of no more use, and a new start opens another
}

func (s *stream) shut(_ context.Context, session *sdk.ClientSession) {
	s.hangUp()
	s.http.end()
	if session != nil {
		_ = session.Close() // it can only report the hang-up
	}
	s.http.transport.CloseIdleConnections()
}

// eventsOf yields the data of each event of a stream that may never end, until one is over limit. Then it closes the body.
func eventsOf(resp *http.Response, limit int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		defer resp.Body.Close()
		var allowance struct{ io.Reader }
		lines := bufio.NewReader(&allowance)
		for {
			allowance.Reader = web.Limit(resp.Body, limit)
			if text, err := web.NextEvent(lines); err != nil || !yield(text) {
				return
			}
		}
	}
}
