package mcp

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/provider/web"
)

const (
	listenMethod   = "subscriptions/listen"
	mostWatchPause = 30 * time.Second
)

// watch opens the way for what a fronted server says between calls. An older one may also ask its questions there.
// The SDK's own subscription would fail the whole start if it were refused, and would not come back after a break.
func (s *Server) watch(from *session) {
	if offered := from.InitializeResult().Capabilities; offered != nil && offered.Tools != nil && (offered.Tools.ListChanged || !from.stateless()) {
		s.link.watch(from)
	}
}

// subscription returns the request for news of the tools. Its id is no number, so its answer is passed over.
func subscription(s *session) []byte {
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":"tools","method":%q,"params":{"_meta":{%q:%q,%q:{}},"notifications":{"toolsListChanged":true}}}`,
		listenMethod, sdk.MetaKeyProtocolVersion, s.InitializeResult().ProtocolVersion, sdk.MetaKeyClientCapabilities)
}

func (e *endpoint) watch(s *session) { go e.keepWatch(s) }

// keepWatch holds a stream open while the session lasts, unless the server has none to give.
func (e *endpoint) keepWatch(s *session) {
	worked := false
	for pause := defaultPause; !s.dropped.Load(); pause = min(2*pause, mostWatchPause) {
		req := e.request(e.cfg.HTTP.Endpoint, nil, s.ID(), s.InitializeResult().ProtocolVersion)
		if s.stateless() {
			req = e.request(e.cfg.HTTP.Endpoint, subscription(s), "", s.InitializeResult().ProtocolVersion)
			req.Header.Set("Mcp-Method", listenMethod)
		}
		opened := time.Now()
		switch resp, err := e.send(req, new(exchange)); {
		case errors.Is(err, errDropped) && worked:
			s.dropped.Store(true)
			e.cfg.Front.ToolsChanged() // to list them, a new session is opened
			return
		case errors.Is(err, errDropped), errors.Is(err, errUnauthorized):
			return
		case err != nil:
		case resp.StatusCode != http.StatusOK || !web.IsStream(resp):
			_ = resp.Body.Close()
			if !worked {
				return
			}
		default:
			if worked && !s.stateless() {
				e.cfg.Front.ToolsChanged() // they may have, during the break
			}
			worked = true
			for text := range eventsOf(resp, maxHeardBytes) {
				e.cfg.ear.takes(text, outlineOf(text), nil, e.replyTo(req))
			}
			if time.Since(opened) > mostWatchPause {
				pause = defaultPause
			}
		}
		select {
		case <-time.After(pause):
		case <-e.life.Done():
			return
		}
	}
}
