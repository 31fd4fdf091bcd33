package mcp

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/ptc/ptc/internal/provider/web"
)

const (
	// From this version on there are no sessions, and a stream cannot be resumed.
	statelessVersion = "2026-07-28"

	defaultPause    = 250 * time.Millisecond // before a reconnection, if the server names none
	leastPause      = 10 * time.Millisecond
	maxReconnects   = 3 // that fail in a row
	maxEventIDBytes = 4096
)

// A reply is the body that answers a request. If it is a stream of events, it may span several connections.
type reply struct {
	resp  *http.Response // the present connection's
	body  io.Reader      // bounded over all of them
	lines *bufio.Reader

	lastID string
	pause  time.Duration
}

// present reads whichever connection a reply has now.
type present struct{ r *reply }

func (p present) Read(b []byte) (int, error) { return p.r.resp.Body.Read(b) }

func newReply(resp *http.Response, limit int) *reply {
	r := &reply{resp: resp, pause: defaultPause}
	r.body = web.Limit(present{r}, limit)
	if web.IsStream(resp) {
		r.lines = bufio.NewReader(r.body)
	}
	return r
}

// next returns the whole body, or the data of the next event that has any. An id
// counts once its event is whole, so that an event which was cut is sent again.
func (r *reply) next() ([]byte, error) {
	if r.lines == nil {
		return io.ReadAll(r.body)
	}
	var data []byte
	for id := r.lastID; ; {
		line, err := r.lines.ReadBytes('\n')
		if err != nil && (!errors.Is(err, io.EOF) || len(line) > 0) {
			return nil, err
		}
		line = bytes.TrimRight(line, "\r\n")
		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch string(field) {
		case "data":
			data = append(append(data, value...), '\n')
		case "id":
			id = string(value)
		case "retry":
			if ms, err := strconv.ParseUint(string(value), 10, 32); err == nil {
				r.pause = max(time.Duration(ms)*time.Millisecond, leastPause)
			}
		}
		if len(line) > 0 {
			continue
		}
		if err == nil {
			r.lastID = id
		}
		if data = bytes.TrimSpace(data); len(data) > 0 {
			return data, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

func (r *reply) resumes(post *http.Request) bool {
	return post.Header.Get(versionHeader) < statelessVersion && r.resp.StatusCode/100 == 2 &&
		len(r.lastID) <= maxEventIDBytes && web.FitsHeader(r.lastID)
}

// resume asks for the rest of the stream that answers post. It sends no message again, so it is safe for a write.
func (e *endpoint) resume(post *http.Request, r *reply) (err error) {
	_ = r.resp.Body.Close()
	for range maxReconnects {
		select {
		case <-time.After(r.pause):
		case <-post.Context().Done():
			return errCut
		}
		get := post.Clone(post.Context())
		get.Method, get.Body, get.GetBody, get.ContentLength = http.MethodGet, nil, nil, 0
		get.Header = http.Header{"Accept": {"text/event-stream"}, "Last-Event-Id": {r.lastID}}
		for _, name := range []string{versionHeader, sessionHeader} {
			if value := post.Header.Get(name); value != "" {
				get.Header.Set(name, value)
			}
		}
		var resp *http.Response
		switch resp, err = e.send(get, new(exchange)); { //nolint:bodyclose // the reply's owner does
		case errors.Is(err, errDropped), errors.Is(err, errUnauthorized), errors.Is(err, errNoGrant):
			return err
		case err != nil:
		case resp.StatusCode != http.StatusOK || !web.IsStream(resp):
			_ = resp.Body.Close()
			return fmt.Errorf("the server would not resume its reply: HTTP %d", resp.StatusCode)
		default:
			r.resp = resp
			r.lines.Reset(r.body)
			return nil
		}
	}
	return err
}
