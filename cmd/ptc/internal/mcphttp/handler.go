package mcphttp

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/cmd/ptc/internal/localhttp"
)

const (
	sessionHeader = "Mcp-Session-Id"
	versionHeader = "Mcp-Protocol-Version"
	newestVersion = "2025-11-25" // the last with sessions
)

// A handler checks each request, and passes it to its session.
type handler struct {
	token    string
	exposed  bool // other machines reach us, by names that we cannot know
	sessions *table
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	switch {
	case !h.exposed && !localhttp.LoopbackHost(r):
		http.Error(w, "ptc mcp answers only to a loopback name.", http.StatusForbidden)
	case !localhttp.OwnOrigin(r):
		http.Error(w, "ptc mcp does not answer web pages.", http.StatusForbidden)
	case !strings.EqualFold(scheme, "Bearer") || !localhttp.SameToken(strings.TrimSpace(token), h.token):
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, `Send the header "Authorization: Bearer TOKEN", with the token of this ptc mcp.`, http.StatusUnauthorized)
	case strings.TrimSuffix(r.URL.Path, "/") != path:
		http.Error(w, "ptc mcp serves streamable HTTP at "+path+".", http.StatusNotFound)
	case r.Method == http.MethodPost:
		h.post(w, r)
	case r.Method == http.MethodGet || r.Method == http.MethodDelete:
		h.inSession(w, r)
	default:
		w.Header().Set("Allow", "GET, POST, DELETE")
		http.Error(w, "ptc mcp takes GET, POST and DELETE.", http.StatusMethodNotAllowed)
	}
}

func (h *handler) post(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxRequestBytes+1))
	switch {
	case err != nil:
		http.Error(w, "The body of the request did not all arrive in time.", http.StatusRequestTimeout)
		return
	case len(body) > maxRequestBytes:
		// A client that is cut off while it sends sees a broken connection, and not why.
		_, _ = io.CopyN(io.Discard, r.Body, 16*maxRequestBytes)
		refuse(w, http.StatusRequestEntityTooLarge, leadingID(body), jsonrpc.CodeInvalidRequest,
			fmt.Sprintf("the request is larger than the limit of %d MiB", maxRequestBytes>>20))
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	if r.Header.Get(sessionHeader) != "" {
		h.inSession(w, r)
		return
	}
	message, _ := jsonrpc.DecodeMessage(body) // a fault leaves no request
	switch request, _ := message.(*jsonrpc.Request); {
	case request == nil || !request.IsCall():
		refuse(w, http.StatusBadRequest, nil, jsonrpc.CodeInvalidRequest, "outside a session, the body must be one JSON-RPC initialize request")
	case request.Method != "initialize":
		// With one of the codes that 2026-07-28 added, a client would not fall back.
		refuse(w, http.StatusBadRequest, request.ID.Raw(), jsonrpc.CodeMethodNotFound,
			"ptc mcp keeps a session for each client: start one with initialize, in protocol "+newestVersion+" or earlier")
	default:
		h.initialize(w, r, request.ID.Raw())
	}
}

func (h *handler) initialize(w http.ResponseWriter, r *http.Request, id any) {
	s, err := h.sessions.start()
	if err != nil {
		// Clients hide the body of a 503, and show this.
		refuse(w, http.StatusOK, id, jsonrpc.CodeInternalError, err.Error())
		return
	}
	defer h.sessions.leave(s)
	s.transport.ServeHTTP(w, r)
	if s.peer.InitializeParams() == nil {
		s.close()
	}
}

func (h *handler) inSession(w http.ResponseWriter, r *http.Request) {
	id, version := r.Header.Get(sessionHeader), r.Header.Get(versionHeader)
	if id == "" {
		http.Error(w, "ptc mcp serves streamable HTTP: POST initialize first, then send the "+sessionHeader+" of its reply.", http.StatusBadRequest)
		return
	}
	if version != "" && (version > newestVersion || !slices.Contains(mcp.SupportedProtocolVersions(), version)) {
		http.Error(w, versionHeader+" must be the version that initialize agreed on.", http.StatusBadRequest)
		return
	}
	s := h.sessions.enter(id)
	if s == nil {
		// Not in JSON-RPC, which a client would take for the failure of one call.
		http.Error(w, "The session has ended. Start another with initialize.", http.StatusNotFound)
		return
	}
	defer h.sessions.leave(s)
	if r.Method == http.MethodDelete {
		s.close()
		w.WriteHeader(http.StatusNoContent)
		return
	}
	s.transport.ServeHTTP(w, r)
}

// refuse fails one request in JSON-RPC, so that the client shows why and keeps its session.
func refuse(w http.ResponseWriter, status int, id any, code int64, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	reply := map[string]any{"jsonrpc": "2.0", "id": id, "error": jsonrpc.Error{Code: code, Message: message}}
	_ = json.NewEncoder(w).Encode(reply) // the client has gone
}

// leadingID returns the id of a message that is cut short, or nil if it comes after the cut.
func leadingID(start []byte) any {
	members := json.NewDecoder(bytes.NewReader(start))
	if open, _ := members.Token(); open != json.Delim('{') {
		return nil
	}
	for {
		var value json.RawMessage
		name, err := members.Token()
		if errors.Join(err, members.Decode(&value)) != nil {
			return nil
		}
		if name == "id" {
			return value
		}
	}
}
