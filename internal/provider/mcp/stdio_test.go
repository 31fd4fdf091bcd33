package mcp

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/testkit/mcptest"
	"github.com/ptc/ptc/internal/testkit/wait"
)

func TestOlderServers(t *testing.T) {
	for _, mode := range []mcptest.Mode{mcptest.Legacy, mcptest.Deaf, mcptest.Strict} {
		t.Run(string(mode), func(t *testing.T) {
			t.Parallel()
			cfg := overStdio(t, mode)
			if mode == mcptest.Deaf {
				cfg.StartTimeout = 5 * time.Second // half of it is spent waiting
			}
			s := start(t, cfg)
			if got := string(s.Acquisition()); !strings.Contains(got, `"protocol":"2025-11-25"`) {
				t.Errorf("acquisition: %s", got)
			}
			equal(t, said(t, s, "t.big", "2"), "xx")
		})
	}
}

func TestChildEnvironment(t *testing.T) {
	t.Setenv("USER", "someone")
	t.Setenv("OTHER_KEY", secret)
	for inherit, user := range map[bool]string{true: "someone", false: "(unset)"} {
		cfg := overStdio(t, mcptest.Modern)
		cfg.Stdio.InheritEnvironment = inherit
		s := start(t, cfg)
		for name, want := range map[string]string{"TOKEN": "[redacted]", "LC_ALL": "C.UTF-8", "USER": user, "OTHER_KEY": "(unset)"} {
			equal(t, said(t, s, "t.env", name), want)
		}
	}
}

func TestCloseEndsGrandchildren(t *testing.T) {
	for _, mode := range []mcptest.Mode{mcptest.Modern, mcptest.Stubborn} {
		s := start(t, overStdio(t, mode))
		pids := said(t, s, "t.spawn", "")
		if err := s.Close(t.Context()); err != nil {
			t.Error(err)
		}
		mcptest.WaitGone(t, pids)
	}
}

func TestCloseStopsWaitingAtItsDeadline(t *testing.T) {
	cfg := overStdio(t, mcptest.Stubborn)
	cfg.Stdio.Grace = time.Hour
	s := start(t, cfg)
	pids := said(t, s, "t.spawn", "")
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if err := s.Close(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("Close: %v", err)
	}
	mcptest.WaitGone(t, pids)
}

func TestDeathFailsPendingCalls(t *testing.T) {
	s := start(t, overStdio(t, mcptest.Modern))
	pids := said(t, s, "t.spawn", "")
	pending := make(chan string)
	go func() { pending <- call(t.Context(), s, "t.hang", "pending") }()
	wait.Until(t, "the call arrived", func() bool { return strings.Contains(said(t, s, "t.seen", ""), "pending") })
	equal(t, call(t.Context(), s, "t.exit", ""), "transport_error: mcp_transport_error")
	equal(t, <-pending, "transport_error: mcp_transport_error")
	wait.Until(t, "it is known to be dead", func() bool { return !s.Alive() })
	equal(t, call(t.Context(), s, "t.big", "1"), "transport_error: mcp_transport_closed not-sent")
	mcptest.WaitGone(t, pids)
}

func TestTimeoutHoldsWhenTheServerStopsReading(t *testing.T) {
	s := start(t, overStdio(t, mcptest.Modern))
	s.cfg.Timeout = 200 * time.Millisecond
	for _, text := range []string{"1h", strings.Repeat("x", 500_000), "1ms"} { // the second fills the pipe
		if got := call(t.Context(), s, "t.slow", text); !strings.HasPrefix(got, "timeout: mcp_timeout") {
			t.Errorf("got %s", got)
		}
	}
}

func TestStartFailures(t *testing.T) {
	cfg := overStdio(t, mcptest.Broken)
	_, err := Open(t.Context(), cfg)
	equal(t, wantFailure(t, err, diag.ProviderUnavailable, "exit status 3"), "bad token [redacted]\uFFFD[2J")
	wantFailure(t, Probe(t.Context(), cfg), diag.ConnectivityUnavailable, "went away")

	cfg.Stdio.Command = "./server"
	wantFailure(t, Preflight(cfg), diag.EnvironmentUnavailable, "absolute path")
	cfg.Stdio.Command = "ptc-no-such-command"
	wantFailure(t, Preflight(cfg), diag.EnvironmentUnavailable, "not found")
	cfg.Stdio.Dir = filepath.Join(cfg.Stdio.Dir, "absent")
	wantFailure(t, Preflight(cfg), diag.EnvironmentUnavailable, "not a folder")
}

func TestOfficialFilesystemServer(t *testing.T) {
	command := mcptest.Filesystem(t)
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	cfg := base()
	cfg.Stdio = &Stdio{Command: command, Args: []string{dir}, Dir: dir, InheritEnvironment: true, Grace: time.Second}
	cfg.Tools = nil
	for name := range strings.FieldsSeq("write_file edit_file read_text_file read_media_file list_directory directory_tree search_files") {
		cfg.Tools = append(cfg.Tools, Tool{Upstream: name, Name: name, Effect: provider.Write, BoundedFeedback: true})
	}
	s := start(t, cfg)
	for _, row := range [][3]string{
		{"write_file", `{"path":"DIR/a.txt","content":"héllo"}`, "Successfully wrote"},
		{"edit_file", `{"path":"DIR/a.txt","edits":[{"oldText":"llo","newText":"y"}],"dryRun":false}`, "+héy"},
		{"read_text_file", `{"path":"DIR/a.txt"}`, `{"content":"héy"}`},
		{"list_directory", `{"path":"DIR"}`, "[FILE] a.txt"},
		{"read_text_file", `{"path":"DIR/absent"}`, "domain_error: "},
	} {
		if got := callJSON(t.Context(), s, row[0], strings.Replace(row[1], "DIR", dir, 1)); !strings.Contains(got, row[2]) {
			t.Errorf("%s gave %s, want %s", row[0], got, row[2])
		}
	}
}

// The server answers in order, so "hang" is in flight while each row's line is read.
func TestABadLineFailsOnlyItsOwnCall(t *testing.T) {
	const (
		head      = `{"jsonrpc":"2.0","id":ID,`
		good      = head + `"result":{"content":[]}}`
		answered  = `{"text":[]}`
		malformed = "invalid_result: mcp_protocol_error"
	)
	s := start(t, overStdio(t, mcptest.Modern))
	ctx, cancel := context.WithCancel(t.Context())
	bystander := make(chan string)
	go func() { bystander <- call(ctx, s, "t.hang", "bystander") }()
	wait.Until(t, "the call arrived", func() bool { return strings.Contains(said(t, s, "t.seen", ""), "bystander") })
	for line, want := range map[string]string{
		head + `"result":{"n":NaN}}`:                              malformed,
		`{"result":{"id":1,"n":NaN},"jsonrpc":"2.0", "id" : ID }`: malformed,
		head + `"result":{"content":[{"te`:                        malformed,
		head + `"error":"no"}`:                                    malformed,
		`{"id":ID,"result":{}}`:                                   malformed,
		`{"jsonrpc":"2.0","id":"ID","result":{}}`:                 malformed,
		"[" + good + "]":                                          malformed,
		good + " done":                                            answered,
		head + `"result":{"content":[],"s":` + good:               malformed,
		head + `"result":{"a":` + strings.Repeat("[", 5000) + strings.Repeat("]", 5000) + "}}":                malformed,
		"Listening…\n" + `{"level":"info"}` + "\n" + `{"jsonrpc":"2.0","id":null,"error":{}}` + "\n\n" + good: answered,
		"50%" + good: answered,
		`{"jsonrpc":"2.0","id":0,"result":{"cont` + good: answered,
		`{"result":"ok"}` + "\n" + good:                  answered,
	} {
		equal(t, call(t.Context(), s, "t.line", line), want)
	}
	equal(t, call(t.Context(), s, "t.big", "2000000"), "invalid_result: mcp_response_exceeded")
	cancel()
	equal(t, <-bystander, context.Canceled.Error())
}

func TestAReplyWithNoIDFailsTheCallThatIsLeft(t *testing.T) {
	const malformed = "invalid_result: mcp_protocol_error"
	s := start(t, overStdio(t, mcptest.Modern))
	for _, line := range []string{
		`{"jsonrpc":"2.0","result":{"content":[]}}`,
		`{"result":{"content":[{"text":"a 5" nail"}]},"jsonrpc":"2.0","id":ID}`,
		`{"result":{"content":[{"text":"two` + "\n" + `lines"}]},"jsonrpc":"2.0","id":ID}`,
		`{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"Parse error"}}`,
	} {
		equal(t, call(t.Context(), s, "t.line", line), malformed)
	}

	// The stray could be for either call, until this one gets its own answer.
	other := make(chan string)
	go func() { other <- call(t.Context(), s, "t.hang", "other") }()
	wait.Until(t, "the call arrived", func() bool { return strings.Contains(said(t, s, "t.seen", ""), "other") })
	equal(t, call(t.Context(), s, "t.line", `{"jsonrpc":"2.0","result":{}}`+"\n"+`{"jsonrpc":"2.0","id":ID,"result":{"content":[]}}`), `{"text":[]}`)
	equal(t, <-other, malformed)
}
