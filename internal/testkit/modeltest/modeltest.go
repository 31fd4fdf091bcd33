// Package modeltest is a model for tests: a server on loopback that speaks
// OpenAI's chat completions, and answers as a script says.
//
// The server reads each request whole, numbers it, keeps it for the test to
// look at, and hands it to the [Script]. Most scripts are put together from
// [Program], [Raw], [Hang] and a [Reply]'s Serve:
//
//	model := modeltest.Start(t, modeltest.InTurn(modeltest.Program("(def n 1)"), modeltest.Program("(return n)")))
//	// … run an agent whose model is "openai-compat:" + model.URL …
//	feedback := model.Requests()[1].Body
//
// A script is only a function, so it can also answer by what it was asked, or break the protocol.
// Those take any request. A [Service] is a script that refuses what a real vendor would, in any of three dialects.
package modeltest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// A Request is one that the model has had.
type Request struct {
	*http.Request
	Body string
	N    int // how many came before it
}

// A Script answers a request. It is called concurrently if the requests overlap.
type Script func(http.ResponseWriter, Request)

// A Server is a running model.
type Server struct {
	*httptest.Server

	mu        sync.Mutex
	count     int
	requests  []Request
	forgetful bool
}

// Start returns a model that lasts as long as the test.
func Start(t testing.TB, script Script) *Server {
	s := new(Server)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		script(w, s.receive(r))
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *Server) receive(r *http.Request) Request {
	body, _ := io.ReadAll(r.Body) // a script sees as much as came
	s.mu.Lock()
	defer s.mu.Unlock()
	request := Request{Request: r, Body: string(body), N: s.count}
	s.count++
	if !s.forgetful {
		s.requests = append(s.requests, request)
	}
	return request
}

// Requests returns those that have come so far, in order.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Forget keeps no more requests, so that a benchmark's heap stays flat.
func (s *Server) Forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forgetful = true
}
