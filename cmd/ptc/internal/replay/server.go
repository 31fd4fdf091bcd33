package replay

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/record/saved"
)

const maxRequestBytes = 16 << 20

// A Server gives a run's successful replies, in order, to any client of chat
// completions. It ignores what it is asked, so it suits a client that is not ptc.
type Server struct {
	// Key is the bearer token for a private run's replies, since other users can reach loopback. It is otherwise "".
	Key string

	run     string
	replies []reply
	routes  http.ServeMux

	mu       sync.Mutex
	position int
}

// A Status is how far a Server has got.
type Status struct {
	Run      string `json:"run_id"`
	Position int    `json:"position"` // the replies that lie behind it
	Total    int    `json:"total"`
}

// NewServer returns the server of a run's replies.
func NewServer(run *saved.Run) (*Server, error) {
	s := &Server{run: run.RunID}
	for _, step := range run.Steps {
		if step.Kind == saved.KindModel && step.Call.Value() != nil {
			r, exchange := decoded[reply](step.Call.Value()), cmp.Or(step.Call.Exchange, new(record.ModelExchange))
			r.number, r.truncated = len(s.replies)+1, exchange.FinishReason == "length" || exchange.FinishReason == "max_tokens"
			s.replies = append(s.replies, r)
		}
	}
	if s.replies == nil {
		return nil, noReplies(run)
	}
	if run.Private {
		s.Key = rand.Text()
	}
	s.routes.HandleFunc("POST /v1/chat/completions", s.complete)
	s.routes.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) {
		respond(w, http.StatusOK, []byte(`{"status":"ok"}`))
	})
	s.routes.HandleFunc("GET /replay/status", func(w http.ResponseWriter, _ *http.Request) { s.report(w) })
	s.routes.HandleFunc("POST /replay/reset", func(w http.ResponseWriter, _ *http.Request) { s.seek(w, "0") })
	s.routes.HandleFunc("POST /replay/seek/{n}", func(w http.ResponseWriter, r *http.Request) { s.seek(w, r.PathValue("n")) })
	return s, nil
}

// Serve answers on listener until ctx ends.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{Handler: s, ReadTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })() // it has no other listener to fail
	err := server.Serve(listener)
	if ctx.Err() == nil {
		return diag.From(err)
	}
	return nil
}

// Status says how far s has got.
func (s *Server) Status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Status{Run: s.run, Position: s.position, Total: len(s.replies)}
}

// ServeHTTP refuses what a web page sends, since any site that the user visits can reach loopback.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	host, _, _ := net.SplitHostPort(r.Host)
	if host != "localhost" && !net.ParseIP(host).IsLoopback() || r.Header.Get("Origin") != "" {
		refuseRequest(w, http.StatusForbidden, "only programs on this machine may ask, and no web page")
		return
	}
	s.routes.ServeHTTP(w, r)
}

func (s *Server) complete(w http.ResponseWriter, r *http.Request) {
	if s.Key != "" && subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+s.Key)) != 1 {
		refuseRequest(w, http.StatusUnauthorized, "the run is private: use the key that ptc printed as the API key")
		return
	}
	var request struct {
		Model  string `json:"model"`
		Stream bool   `json:"stream"`
	}
	if err := json.UnmarshalRead(http.MaxBytesReader(w, r.Body, maxRequestBytes), &request); err != nil {
		refuseRequest(w, http.StatusBadRequest, "the body is not a chat completions request of at most 16 MiB")
		return
	}
	switch next := s.take(); {
	case next == nil: // 410, because clients retry 409, 429 and 5xx
		refuseRequest(w, http.StatusGone, "every recorded reply has been given; POST /replay/reset starts again")
	case request.Stream:
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = w.Write(next.stream(request.Model)) // the client has gone
	default:
		respond(w, http.StatusOK, next.completion(request.Model))
	}
}

func (s *Server) take() *reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.position == len(s.replies) {
		return nil
	}
	s.position++
	return &s.replies[s.position-1]
}

func (s *Server) seek(w http.ResponseWriter, text string) {
	position, err := strconv.Atoi(text)
	if err != nil || position < 0 || position > len(s.replies) {
		refuseRequest(w, http.StatusBadRequest, "the position must be from 0 to "+strconv.Itoa(len(s.replies)))
		return
	}
	s.mu.Lock()
	s.position = position
	s.mu.Unlock()
	s.report(w)
}

func (s *Server) report(w http.ResponseWriter) {
	body, _ := json.Marshal(s.Status()) // the run's name came from JSON
	respond(w, http.StatusOK, body)
}

func refuseRequest(w http.ResponseWriter, status int, message string) {
	respond(w, status, canon.Object(canon.Raw("error", canon.Object(canon.Text("message", message), canon.Text("type", "invalid_request_error")))))
}

func respond(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(body, '\n')) // the client has gone
}
