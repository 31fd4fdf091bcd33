package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/provider/mcp"
)

const (
	startTimeout = 2 * time.Minute // it may have to download itself
	closeTimeout = 3 * time.Second
	patience     = 3 * time.Second // how long State waits for a server that has died
	relistPause  = 100 * time.Millisecond

	// A server that dies so often, each time sooner than steadyAfter, is taken to keep failing.
	quickDeaths  = 3
	steadyAfter  = time.Minute
	firstBackOff = time.Second
	mostBackOff  = time.Minute

	maxTools = 20_000
)

// A member is one server, through all its lives.
type member struct {
	Server

	server  *mcp.Server // nil unless it is up
	running Running
	screen  provider.Screen
	why     string // its trouble, or ""
	failure string // of the last start, in our words alone
	isPtc   bool   // behind a wrapper, so it is left out for good

	starting bool
	settled  chan struct{} // closed when the latest start has ended
	patience time.Time     // until when State waits for that

	upSince time.Time
	deaths  int
	backOff time.Duration
	due     time.Time // of the next start
}

// revive notes a death, and starts a server that is down and due. It needs f.mu, as launch does.
func (f *Fleet) revive(m *member) {
	if m.server != nil && !m.server.Alive() {
		if time.Since(m.upSince) > steadyAfter {
			m.deaths, m.backOff = 0, 0
		}
		m.server, f.state = nil, nil
		m.deaths++
		if m.deaths > quickDeaths {
			m.fail("keeps stopping, and will be started again later")
		} else {
			m.why, m.patience = "has stopped, and is starting again", time.Now().Add(patience)
		}
	}
	if m.server == nil && !m.starting && !m.isPtc && f.life.Err() == nil && !time.Now().Before(m.due) {
		f.launch(m)
	}
}

func (m *member) fail(why string) {
	m.backOff = min(max(2*m.backOff, firstBackOff), mostBackOff)
	m.why, m.due, m.patience = why, time.Now().Add(m.backOff), time.Time{}
}

func (f *Fleet) launch(m *member) {
	m.starting, m.settled = true, make(chan struct{})
	f.tending.Go(func() { f.tend(m) })
}

// tend sees a server through one life.
func (f *Fleet) tend(m *member) {
	stale := make(chan struct{}, 1)
	server, err := mcp.Open(f.life, f.config(m, stale))
	f.mu.Lock()
	if err == nil {
		m.server, m.upSince, m.failure = server, time.Now(), ""
		f.describe(m)
	} else {
		f.refuse(m, err)
	}
	m.starting = false
	close(m.settled)
	tell := f.seen
	f.mu.Unlock()
	if err != nil {
		return
	}
	for f.life.Err() == nil && server.Alive() {
		if tell && f.options.Changed != nil {
			f.options.Changed()
		}
		select {
		case <-stale:
			tell = f.relist(m, server)
		case <-server.Done():
		case <-f.life.Done():
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	_ = server.Close(ctx) // it reports only that it could not be polite
}

// refuse notes that a start has failed. It needs f.mu.
func (f *Fleet) refuse(m *member, err error) {
	switch d, ok := errors.AsType[*diag.Diagnostic](err); {
	case !ok: // we are closing
	case strings.Contains(d.Why.Detail, alreadyFronted):
		m.why, m.isPtc, f.state = "", true, nil
	case d.Why.Message == m.failure: // what it printed may differ by a mere time of day
		m.fail(m.why)
	default:
		m.fail("did not start: " + explain(d))
		m.failure, f.state = d.Why.Message, nil
	}
}

// relist reports whether the owner must be told. If the list cannot be read, the old one stays.
func (f *Fleet) relist(m *member, server *mcp.Server) bool {
	ctx, cancel := context.WithTimeout(f.life, startTimeout)
	defer cancel()
	select {
	case <-time.After(relistPause): // a server that adds its tools one by one says so each time
	case <-ctx.Done():
	}
	changed, err := server.Relist(ctx)
	if err != nil && server.Alive() && f.life.Err() == nil {
		f.log(m, "its tools have changed, but "+explain(err))
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if !changed || m.server != server {
		return false
	}
	f.describe(m)
	return f.seen
}

// describe takes in a server's tools. It needs f.mu.
func (f *Fleet) describe(m *member) {
	m.running, m.why, f.state = Running{m.Name, m.server.Instructions(), m.server.Capabilities()}, "", nil
	if skipped := m.server.Skipped(); len(skipped) > 0 {
		m.why = "works in part: " + withoutURLs(strings.Join(skipped, "; "))
	}
}

func (f *Fleet) config(m *member, stale chan<- struct{}) mcp.Config {
	cfg := mcp.Config{
		HTTP: m.http, StartTimeout: startTimeout, MaxCatalogTools: maxTools,
		Timeout: cmp.Or(f.options.CallTimeout, time.Minute), MaxResultBytes: cmp.Or(f.options.MaxResultBytes, 16<<20),
		Front: &mcp.Front{Secrets: slices.Concat(m.secrets, f.keys), Screen: &m.screen, Offers: m.offers, ToolsChanged: func() {
			select {
			case stale <- struct{}{}:
			default:
			}
		}},
	}
	if m.Name != "" {
		cfg.Front.Prefix = m.Name + "."
	}
	if m.stdio != nil {
		cfg.Stdio = new(*m.stdio)
		cfg.Stdio.Log = func(line string) { f.log(m, line) }
	}
	return cfg
}

func (f *Fleet) log(m *member, line string) {
	if f.options.Stderr == nil {
		return
	}
	if m.Name != "" {
		line = "[" + m.Name + "] " + line
	}
	f.logging.Lock()
	defer f.logging.Unlock()
	fmt.Fprintln(f.options.Stderr, line)
}

// explain puts a failure to start on one line, with the most telling one of the server's own.
func explain(err error) string {
	d, ok := errors.AsType[*diag.Diagnostic](err)
	if !ok {
		return "it was stopped"
	}
	why := d.Why.Message
	if d.Code == diag.AuthenticationRejected {
		why = "the server wants a credential, or refused the one in its headers; ptc cannot use a client's OAuth sign-in"
	}
	if _, said, ok := strings.Cut(d.Why.Detail, "\n"); ok {
		why += fmt.Sprintf("; it said: %.300s", tellingLine(said))
	}
	return withoutURLs(why)
}

// tellingLine returns the last line that names an error, or else the last. Node ends a stack trace with its version.
func tellingLine(text string) (telling string) {
	named := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		names := strings.Contains(line, "Error:") || strings.HasPrefix(strings.ToLower(line), "error")
		if names || !named {
			telling, named = line, names
		}
	}
	return telling
}

func withoutURLs(text string) string {
	words := strings.Fields(text)
	for i, word := range words {
		if strings.Contains(word, "://") {
			words[i] = "[URL]"
		}
	}
	return strings.Join(words, " ")
}
