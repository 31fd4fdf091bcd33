// Package mcptest has the other side of the wire, for tests: an MCP server that
// does as its caller says, over stdio or HTTP, and an OAuth authorization server.
// Neither uses the SDK, so they can misbehave in ways that it would not.
package mcptest

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/ptc/ptc/internal/testkit/wait"
)

// A Mode is how a Server greets a client.
type Mode string

// The modes. All from Legacy on speak only the initialize handshake.
const (
	Modern   Mode = "modern"
	Stubborn Mode = "stubborn" // Modern, and outlives its stdin and SIGTERM
	Legacy   Mode = "legacy"   // refuses server/discover
	Deaf     Mode = "deaf"     // never answers it
	Strict   Mode = "strict"   // exits on it
	Broken   Mode = "broken"   // prints $TOKEN on stderr and exits
)

const (
	modernVersion = "2026-07-28"
	legacyVersion = "2025-11-25"
	metaPrefix    = "io.modelcontextprotocol/"
)

// Digest is what the tool "digest" returns in its field "sum".
const Digest = "sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

// The tools. Where one takes an argument, it is the string "text".
const catalog = `[
{"name":"result","description":"Answers with text as its result.","inputSchema":` + takesText + `},
{"name":"shaped","description":"Like result, with an output schema.","inputSchema":` + takesText + `,"outputSchema":{"type":"object"}},
{"name":"line","description":"Answers with text as the message, with ID replaced.","inputSchema":` + takesText + `},
{"name":"big","description":"Says as many bytes as text says.","inputSchema":` + takesText + `},
{"name":"slow","description":"Answers after the duration in text.","inputSchema":` + takesText + `},
{"name":"env","description":"Says the variable that text names.","inputSchema":` + takesText + `},
{"name":"latin1","description":"Says what is not UTF-8.","inputSchema":` + takesText + `},
{"name":"hang","description":"Never answers.","inputSchema":` + takesText + `},
{"name":"exit","description":"Exits.","inputSchema":` + takesText + `},
{"name":"spawn","description":"Starts a child, and says both process ids.","inputSchema":` + takesText + `},
{"name":"seen","description":"Says every message received.","inputSchema":` + takesText + `},
{"name":"digest","description":"Returns Digest.","inputSchema":` + takesText + `,"outputSchema":{"type":"object","properties":{"sum":{"type":"string"}}}},
{"name":"typed","description":"Says its arguments, whose schema is as Python's tools write them.","inputSchema":{"type":"object","properties":{
  "due_by":{"title":"Due By","anyOf":[{"type":"string"},{"type":"null"}]},"tags":{"type":"array","items":{"$ref":"#/$defs/Tag"}},"meta":{"type":"object"}},
  "$defs":{"Tag":{"type":"object","properties":{"text-color":{"type":"string","enum":["red"]}}}}}},
{"name":"keys","description":"Says its arguments, whose keys are easy to confuse.","inputSchema":{"type":"object","properties":{
  "dry-run":{"type":"boolean"},"Content-Type":{"type":"string"},"max_hits":{"type":"integer"},"a-b":{},"a_b":{},"free":{"type":"object"},
  "lines":{"type":"array","items":{"type":"object","properties":{"unit-price":{"type":"number"},"qty":{"type":"number"}}}},
  "stock":{"type":"object","properties":{"SKU_1":{"type":"integer"},"SKU-2":{"type":"integer"}},"additionalProperties":true}}}},
{"name":"open","description":"Says its arguments, which may be any.","inputSchema":{"type":"object","properties":{"SKU_1":{}},"additionalProperties":true}},
{"name":"mirror","description":"Says its arguments.","inputSchema":{"type":"object","properties":{
  "dry-run":{"type":"boolean","default":true},"region":{"type":"string","x-mcp-header":"Region"}}}}]`

const takesText = `{"type":"object","properties":{"text":{"type":"string"}}}`

// Command returns the command line of a stdio server: this test binary, whose
// TestMain must call Main.
func Command(mode Mode) (command string, args []string) {
	self, err := os.Executable()
	if err != nil {
		panic(err)
	}
	return self, []string{"mcptest", string(mode)}
}

// Filesystem returns the executable of the official filesystem server, or skips the test.
func Filesystem(t testing.TB) string { return official(t, "filesystem") }

// NPX returns a folder for PATH, whose "npx -y PACKAGE" starts the installed filesystem server and downloads nothing.
func NPX(t testing.TB) string {
	dir := t.TempDir()
	script := "#!/bin/sh\nshift 2\nexec '" + Filesystem(t) + "' \"$@\"\n"
	if err := os.WriteFile(filepath.Join(dir, "npx"), []byte(script), 0o700); err != nil { //nolint:gosec // it must run
		t.Fatal(err)
	}
	return dir
}

// Memory is Filesystem for the memory server, which keeps its graph in the file that MEMORY_FILE_PATH names.
func Memory(t testing.TB) string { return official(t, "memory") }

// Everything is Filesystem for the server that shows every feature of the protocol.
func Everything(t testing.TB) string { return official(t, "everything") }

func official(t testing.TB, name string) string {
	t.Helper()
	variable := "PTC_TEST_MCP_" + strings.ToUpper(name)
	command := os.Getenv(variable)
	if command == "" {
		t.Skipf("set %s to the executable of npm's @modelcontextprotocol/server-%s", variable, name)
	}
	return command
}

// Main serves and exits if this process was started by Command.
func Main() {
	if len(os.Args) != 3 || os.Args[1] != "mcptest" {
		return
	}
	s := &Server{Mode: Mode(os.Args[2])}
	switch s.Mode {
	case Broken:
		fmt.Fprintf(os.Stderr, "bad token %s\x1b[2J\n", os.Getenv("TOKEN"))
		os.Exit(3)
	case Stubborn:
		signal.Ignore(syscall.SIGTERM)
	default:
	}
	fmt.Println("a banner that is not JSON")
	lines := bufio.NewScanner(os.Stdin)
	for lines.Scan() {
		if reply := s.answer(lines.Bytes()); reply != "" {
			fmt.Println(reply)
		}
	}
	if s.Mode == Stubborn {
		time.Sleep(time.Minute)
	}
	os.Exit(0)
}

// WaitGone fails the test unless both processes that the tool "spawn" named end.
func WaitGone(t testing.TB, said string) {
	t.Helper()
	var pids [2]int
	if _, err := fmt.Sscan(said, &pids[0], &pids[1]); err != nil {
		t.Fatalf("%.80q is not two process ids", said)
	}
	end := time.Now().Add(wait.Patience)
	for _, pid := range pids {
		for ; syscall.Kill(pid, 0) == nil; time.Sleep(5 * time.Millisecond) {
			if stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)); strings.Contains(string(stat), ") Z ") {
				break // in a container, nobody may reap an orphan
			}
			if time.Now().After(end) {
				t.Fatalf("process %d lives on", pid)
			}
		}
	}
}

// A Server is an MCP server. As an http.Handler, it is streamable HTTP. Set its fields before the first request.
type Server struct {
	Mode     Mode
	Stream   bool // answer with server-sent events
	PageSize int  // of the list of tools; 0 for one page

	// Polls is how often a Legacy server closes a stream before it answers. It asks for a pause of Retry, and refuses a shorter one.
	Polls int
	Retry time.Duration

	mu       sync.Mutex
	seen     []string
	tools    []json.RawMessage
	sessions map[string]bool // those that live, and whether their handshake has ended
	opened   int
	parked   map[string]*parked // by the id of the last event
	events   int
}

// EditTools changes the list of tools, which is given as JSON texts.
func (s *Server) EditTools(edit func([]json.RawMessage) []json.RawMessage) {
	tools := edit(slices.Clone(s.listed()))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tools = tools
}

func (s *Server) listed() []json.RawMessage {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tools == nil {
		_ = json.Unmarshal([]byte(strings.ReplaceAll(catalog, "\n", "")), &s.tools) // a constant
	}
	return s.tools
}

// page answers tools/list. The first cursor of a Modern server is "", as 2026-07-28 allows.
func (s *Server) page(m message) string {
	tools, from, next := s.listed(), 0, ""
	cursor := func(offset int) string {
		if offset == s.PageSize && s.Mode == Modern {
			return ""
		}
		return "at-" + strconv.Itoa(offset)
	}
	if given := m.Params.Cursor; given != nil {
		for from = s.PageSize; from > 0 && from < len(tools) && cursor(from) != *given; {
			from += s.PageSize
		}
		if from == 0 || from >= len(tools) {
			return m.refuse(-32602, "no such cursor")
		}
	}
	if tools = tools[from:]; s.PageSize > 0 && len(tools) > s.PageSize {
		tools, next = tools[:s.PageSize], `,"nextCursor":"`+cursor(from+s.PageSize)+`"`
	}
	texts := make([]string, len(tools))
	for i, tool := range tools {
		texts[i] = string(tool)
	}
	return m.result(`{"ttlMs":60000,"cacheScope":"private","tools":[` + strings.Join(texts, ",") + `]` + next + `}`)
}

type message struct {
	ID     json.RawMessage
	Method string
	Params struct {
		Name      string
		Arguments json.RawMessage
		Cursor    *string
		Meta      map[string]any `json:"_meta"`
	}
}

func parse(text []byte) (m message) {
	_ = json.Unmarshal(text, &m) // a DELETE has no body
	return m
}

// answer returns the reply to a message, or "" for none.
func (s *Server) answer(text []byte) string {
	s.mu.Lock()
	s.seen = append(s.seen, string(text))
	s.mu.Unlock()
	m, modern := parse(text), s.Mode == Modern || s.Mode == Stubborn
	switch {
	case m.ID == nil, m.Method == "server/discover" && s.Mode == Deaf:
		return ""
	case m.Method == "server/discover" && s.Mode == Strict:
		os.Exit(1)
	case modern && (m.Params.Meta[metaPrefix+"protocolVersion"] != modernVersion || m.Params.Meta[metaPrefix+"clientCapabilities"] == nil):
		return m.refuse(-32602, "_meta lacks the version or the capabilities")
	case m.Method == "server/discover" && modern:
		return m.result(`{"resultType":"complete","supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}`)
	case m.Method == "initialize" && !modern:
		return m.result(`{"protocolVersion":"` + legacyVersion + `","capabilities":{"tools":{}},"serverInfo":{"name":"old","version":"1"}}`)
	case m.Method == "tools/list":
		return s.page(m)
	case m.Method == "tools/call":
		return s.call(m)
	}
	return m.refuse(-32601, "no such method")
}

func (m message) refuse(code int, why string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}`, cmp.Or(string(m.ID), "null"), code, why)
}

func (m message) result(result string) string {
	return `{"jsonrpc":"2.0","id":` + string(m.ID) + `,"result":` + result + `}`
}

func (m message) say(text string) string {
	quoted, _ := json.Marshal(text)
	return m.result(`{"content":[{"type":"text","text":` + string(quoted) + `}]}`)
}

func (s *Server) call(m message) string {
	var args struct{ Text string }
	_ = json.Unmarshal(m.Params.Arguments, &args) // text is optional
	switch m.Params.Name {
	case "result", "shaped":
		return m.result(args.Text)
	case "line":
		return strings.Replace(args.Text, "ID", string(m.ID), 1)
	case "big":
		n, _ := strconv.Atoi(args.Text)
		return m.say(strings.Repeat("x", n))
	case "slow":
		d, _ := time.ParseDuration(args.Text)
		time.Sleep(d)
		return m.say("done")
	case "env":
		return m.say(cmp.Or(os.Getenv(args.Text), "(unset)"))
	case "latin1":
		return strings.Replace(m.say("cafe"), "cafe", "caf\xe9", 1)
	case "exit":
		os.Exit(1)
	case "spawn":
		child := &exec.Cmd{Stderr: os.Stderr}
		child.Path, child.Args = Command(Stubborn)
		child.Args = append([]string{child.Path}, child.Args...)
		if err := child.Start(); err != nil {
			panic(err)
		}
		return m.say(fmt.Sprint(os.Getpid(), child.Process.Pid))
	case "seen":
		s.mu.Lock()
		defer s.mu.Unlock()
		return m.say(strings.Join(s.seen, "\n"))
	case "digest":
		return m.result(`{"content":[],"structuredContent":{"sum":"` + Digest + `"}}`)
	case "mirror", "typed", "keys", "open":
		return m.say(string(m.Params.Arguments))
	}
	return ""
}
