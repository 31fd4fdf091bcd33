package mcptest

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// A parked stream waits for its client to come back.
type parked struct {
	session, reply string
	polls          int
	due            time.Time
}

// Expire ends every session.
func (s *Server) Expire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.sessions)
}

// Sessions returns how many have been opened.
func (s *Server) Sessions() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.opened
}

// ServeHTTP refuses all that the specification lets a server refuse.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	m := parse(body)
	if status, why := s.admit(w, r, m); status != 0 {
		http.Error(w, message{}.refuse(-32000, why), status)
		return
	}
	switch r.Method {
	case http.MethodDelete:
		return
	case http.MethodGet:
		s.resume(w, r)
		return
	}
	switch reply := strings.ReplaceAll(s.answer(body), "\n", ""); {
	case m.ID == nil:
		w.WriteHeader(http.StatusAccepted)
	case reply == "":
		<-r.Context().Done()
	case s.Polls > 0:
		s.poll(w, &parked{session: r.Header.Get("Mcp-Session-Id") + w.Header().Get("Mcp-Session-Id"), reply: reply, polls: s.Polls})
	case s.Stream:
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, ": hello\r\n\r\ndata: "+`{"jsonrpc":"2.0","method":"notifications/message"}`+"\n\nevent: message\ndata: "+reply+"\n\n")
	default:
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, reply)
	}
}

// admit returns the status that refuses a request, or 0.
func (s *Server) admit(w http.ResponseWriter, r *http.Request, m message) (int, string) {
	accepts := func(media string) bool { return strings.Contains(r.Header.Get("Accept"), media) }
	post := r.Method == http.MethodPost
	switch {
	case post && !accepts("application/json"), r.Method != http.MethodDelete && !accepts("text/event-stream"):
		return http.StatusNotAcceptable, "Accept lacks a type"
	case post && r.Header.Get("Content-Type") != "application/json":
		return http.StatusUnsupportedMediaType, "the body must be JSON"
	case s.Mode == Legacy:
		return s.admitToSession(w, r, m)
	case !post:
		return http.StatusMethodNotAllowed, "only POST"
	case m.ID != nil && (r.Header.Get("Mcp-Protocol-Version") != modernVersion || r.Header.Get("Mcp-Method") != m.Method || r.Header.Get("Mcp-Name") != m.Params.Name):
		return http.StatusBadRequest, "a header does not match the body"
	}
	return 0, ""
}

func (s *Server) admitToSession(w http.ResponseWriter, r *http.Request, m message) (int, string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	id, version := r.Header.Get("Mcp-Session-Id"), r.Header.Get("Mcp-Protocol-Version")
	switch ready, lives := s.sessions[id]; {
	case m.Method == "initialize" && id == "":
		s.opened++
		if s.sessions == nil {
			s.sessions = map[string]bool{}
		}
		id = "s" + strconv.Itoa(s.opened)
		s.sessions[id] = false
		w.Header().Set("Mcp-Session-Id", id)
	case id == "":
		return http.StatusBadRequest, "no session"
	case !lives:
		return http.StatusNotFound, "no such session"
	case version != legacyVersion && (ready || version != ""):
		return http.StatusBadRequest, "not the version that was agreed"
	case r.Method == http.MethodDelete:
		delete(s.sessions, id)
	case m.Method == "notifications/initialized":
		s.sessions[id] = true
	case !ready && r.Method == http.MethodPost:
		return http.StatusBadRequest, "the handshake has not ended"
	}
	return 0, ""
}

func (s *Server) resume(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	p := s.parked[r.Header.Get("Last-Event-ID")]
	delete(s.parked, r.Header.Get("Last-Event-ID"))
	s.mu.Unlock()
	if p == nil || p.session != r.Header.Get("Mcp-Session-Id") || time.Now().Before(p.due) {
		http.Error(w, "no such event, or too early", http.StatusBadRequest)
		return
	}
	s.poll(w, p)
}

// poll answers, or else ends the connection in the middle of the answer's event.
func (s *Server) poll(w http.ResponseWriter, p *parked) {
	w.Header().Set("Content-Type", "text/event-stream")
	if p.polls == 0 {
		_, _ = fmt.Fprintf(w, "id: last\ndata: %s\n\n", p.reply)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.events++
	if s.parked == nil {
		s.parked = map[string]*parked{}
	}
	id := "e" + strconv.Itoa(s.events)
	p.polls, p.due, s.parked[id] = p.polls-1, time.Now().Add(s.Retry), p
	_, _ = fmt.Fprintf(w, "id: %s\nretry: %d\ndata:\n\nid: last\ndata: %s", id, s.Retry.Milliseconds(), p.reply[:len(p.reply)/2])
}
