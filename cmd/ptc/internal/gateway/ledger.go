package gateway

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/run/units"
	"github.com/ptc/ptc/internal/toolgate"
)

// A ledger is what a reply says of a program's calls, whatever the program made of them.
type ledger struct {
	failures []*entry // of the last attempt, which has met those of the others too

	mu     sync.Mutex // a write may be answered after its program has ended
	writes []*entry
}

type entry struct{ tool, arguments, note string }

func entryOf(call *toolgate.Call, note string) *entry {
	const most = 160
	arguments := units.Clip(string(call.JSON[:min(len(call.JSON), 2*most)]), most)
	if len(call.JSON) > most {
		arguments += "…"
	}
	return &entry{tool: call.Tool.Name, arguments: arguments, note: note}
}

// noteFailure is a link of the gate.
func (l *ledger) noteFailure(call *toolgate.Call, next toolgate.Gate) error {
	err := next.Pass(call)
	if f, failed := errors.AsType[*toolgate.Failure](err); failed && !call.Tool.Served() {
		why := call.Reword(f)
		note := why.Detail
		if note == "" || f.Refused() || f.Declined() {
			note = why.Text()
		}
		l.failures = append(l.failures, entryOf(call, units.Clip(strings.Join(strings.Fields(note), " "), 300)))
	}
	return err
}

// interceptor notes a write as it goes out.
func (l *ledger) interceptor(call *toolgate.Call) toolgate.Interceptor {
	e := entryOf(call, "no answer came, so it may have been done")
	return func(ctx context.Context, send func(context.Context) (toolgate.Answer, error)) (toolgate.Answer, error) {
		l.mu.Lock()
		l.writes = append(l.writes, e)
		l.mu.Unlock()
		answer, err := send(ctx)
		l.mu.Lock()
		defer l.mu.Unlock()
		switch failure, _ := errors.AsType[*provider.Error](err); {
		case err == nil:
			e.note = ""
		case failure != nil && failure.NotSent:
			l.writes = slices.DeleteFunc(l.writes, func(other *entry) bool { return other == e })
		case failure != nil && failure.Reason == provider.DomainError:
			e.note = "it FAILED"
		}
		return answer, err
	}
}

func (l *ledger) hasWritten() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.writes) > 0
}

func (l *ledger) listWrites() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return list(l.writes, "write", " sent, and not undone:")
}

func (l *ledger) addTo(r *mcp.CallToolResult) *mcp.CallToolResult {
	appendText(r, l.listWrites())
	appendText(r, list(l.failures, "call", " failed:"))
	return r
}

// list names each of the first entries, and counts the rest by tool and outcome.
func list(entries []*entry, noun, ending string) string {
	const named, counted = 25, 15
	if len(entries) == 0 {
		return ""
	}
	lines, rest := []string{units.Count(len(entries), noun) + ending}, map[entry]int{}
	for i, e := range entries {
		alike := entry{tool: e.tool, note: e.note}
		if _, seen := rest[alike]; !seen && len(rest) >= counted && e.note != "" {
			alike.note = "for other reasons"
		}
		if i < named {
			lines = append(lines, e.line("- tool/"+e.tool+" "+e.arguments))
		} else {
			rest[alike]++
		}
	}
	for _, e := range slices.SortedFunc(maps.Keys(rest), func(a, b entry) int { return strings.Compare(a.tool+a.note, b.tool+b.note) }) {
		lines = append(lines, e.line(fmt.Sprintf("- %d more of tool/%s", rest[e], e.tool)))
	}
	return strings.Join(lines, "\n")
}

func (e *entry) line(start string) string {
	start = strings.TrimSpace(start)
	if e.note == "" {
		return start
	}
	return start + ": " + e.note
}
