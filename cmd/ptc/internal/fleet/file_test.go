package fleet

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/testkit/mcptest"
)

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// summary returns what ReadFile made of a file, with ~ for the home folder.
func summary(path string) string {
	servers, skipped, err := ReadFile(path)
	var lines []string
	if err != nil {
		lines = append(lines, diag.From(err).Why.Message)
	}
	for _, s := range servers {
		if s.stdio != nil {
			delete(s.stdio.Env, frontedVariable)
			lines = append(lines, fmt.Sprint(s.Name, ": ", s.stdio.Command, " ", s.stdio.Args, " in ", s.stdio.Dir, " ", s.stdio.Env, s.secrets))
		} else {
			lines = append(lines, fmt.Sprint(s.Name, ": ", s.http.Endpoint, " ", s.http.SSE, s.http.Auth, s.secrets))
		}
	}
	for _, trouble := range skipped {
		lines = append(lines, trouble.Name+" "+trouble.Why)
	}
	return strings.ReplaceAll(strings.Join(lines, "; "), os.Getenv("HOME"), "~")
}

// atTestHome gives the test a home folder, and works in its folder "work/sub".
func atTestHome(t *testing.T) string {
	home, _ := filepath.EvalSymlinks(t.TempDir())
	t.Setenv("HOME", home)
	t.Setenv("MINE", secret)
	t.Setenv("EMPTY", "")
	t.Chdir(filepath.Dir(write(t, home+"/work/sub/.env", "A=1\r\nAPI_KEY="+secret+"\r\n")))
	return home
}

func TestFiles(t *testing.T) {
	home := atTestHome(t)
	for _, row := range [][3]string{
		{"desktop.json", "\ufeff{\r\n\"mcpServers\": {\"a\": {\"command\": \"x\"}},\r\n\"globalShortcut\": \"\"}\r\n", "a: x [] in ~/work/sub map[] []"},
		{"p/.mcp.json", `{"mcpServers": {"a": {"command": "bin/x"}}}`, "a: ~/p/bin/x [] in ~/p map[] []"},
		{".cursor/mcp.json", `{"mcpServers": {"a": {"command": "${workspaceFolder}/x"}}}`, "a: ~/work/sub/x [] in ~/work/sub map[] []"},
		{"p/.vscode/mcp.json", `// mine
			{"inputs": [{"id": "k",},], /* "servers": */ "servers": {"a": {"command": "x", "args": ["//", "\",]", "${workspaceFolderBasename}",], }, // last
			},}`, `a: x [// ",] p] in ~/p map[] []`},
		{"settings.json", `{"editor.tabSize": 2, "mcp": {"servers": {"a": {"command": "x"}}}}`, "a: x [] in ~/work/sub map[] []"},
		{"settings.json", `{"mcp.servers": {"a": {"command": "x"}}}`, "a: x [] in ~/work/sub map[] []"},
		{".claude.json", `{"mcpServers": {"a": {"command": "user"}, "off": {"command": "x"}}, "projects": {"/other": {"mcpServers": {"b": {"command": "x"}}},
			"` + home + `/work": {"history": ["\ud83d"], "disabledMcpServers": ["off"], "mcpServers": {"a": {"command": "local"}}}}}`, "a: local [] in ~/work/sub map[] []"},
		{"f", `{"mcpServers": {"a.b": {}, "a b": {}, "a_b": {"disabled": true}, "": 7}}`, "_2 is not an object; a_b_2 has neither a command nor a url; a_b_3 has neither a command nor a url"},
		{"f", `{"mcpServers": {}}`, ""},
		{"f", `{"a": {"command": "x"}}`, "~/f has neither mcpServers nor servers"},
		{"f", "{\"mcpServers\": {\n  \"a\": {\"env\": " + secret + "}}}", "~/f:2:16: keys and strings need double quotes; the only bare words are true, false and null"},
		{"f", `{"servers": {} /* open`, "~/f:1:16: JSON has no comments"},
		{"f", ``, "~/f is empty"},
		{"f", "/* two\nlines */ {\"servers\": {\"a\": {} \"b\": {}}}", "~/f:2:31: a comma or colon is missing before this"},
		{"f", "\xff\xfe{\x00}\x00", "~/f is saved as UTF-16"},
		{"f", `{"mcpservers": {"a": {"Command": "x", "ENV": {"k": "v"}}}}`, "a: x [] in ~/work/sub map[k:v] []"},
		{"f", `{"servers": []}`, "~/f:1:13: this has the wrong type: servers are listed by name, as in " + example},
	} {
		equal(t, summary(write(t, filepath.Join(home, row[0]), row[1])), row[2])
	}
	contains(t, summary(home+"/none"), "~/none")
}

func TestEntries(t *testing.T) {
	home := atTestHome(t)
	self, _ := os.Executable()
	write(t, home+"/breaks.env", `A="1\n2"`+"\n"+`B='1\n2'`+"\n"+`C=1\n2`)
	if err := os.Chmod(write(t, home+"/bin/sh", ""), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, row := range [][2]string{
		{`"command": "~/x", "args": [80, true, "${userHome}", "${EMPTY:-d}", "${UNSET:-}", "$A${1}${"], "cwd": ".."`, "a: ~/x [80 true ~ d  $A${1}${] in ~/work map[] []"},
		{`"command": "x", "env": {"T": "${env:MINE}", "N": 1, "NO": null, "DIR": "${HOME}"}`, "a: x [] in ~/work/sub map[DIR:~ N:1 T:sk-canary-771] [sk-canary-771]"},
		{`"command": "x", "env": {"GH_TOKEN": "literal-123", "TEAM": "setting-123"}`, "a: x [] in ~/work/sub map[GH_TOKEN:literal-123 TEAM:setting-123] [literal-123]"},
		{`"command": "x", "args": ["--api-key", "literal-123", "--token=literal-456", "--team", "setting-123"]`,
			"a: x [--api-key literal-123 --token=literal-456 --team setting-123] in ~/work/sub map[] [literal-123 literal-456]"},
		{`"command": "x", "args": ["pg://me:literal-123@h", "X-Key: literal-456"]`, "a: x [pg://me:literal-123@h X-Key: literal-456] in ~/work/sub map[] [literal-123 literal-456]"},
		{`"command": "x", "env": {"KEY": "/literal-123"}`, "a: x [] in ~/work/sub map[KEY:/literal-123] [/literal-123]"},
		{`"command": "x", "envFile": ".env", "env": {"A": "2"}`, "a: x [] in ~/work/sub map[A:2 API_KEY:sk-canary-771] [sk-canary-771]"},
		{`"type": "sse", "serverUrl": "http://h.test/sse?apiKey=literal-123"`, "a: http://h.test/sse?apiKey=literal-123 true [] [literal-123]"},
		{`"type": "streamable-http", "url": "https://h.test", "headers": {"Authorization": "Bearer literal-123", "Accept": "*/*", "Api-Version": "2022-11-28"}`,
			"a: https://h.test false [{api_key Api-Version 2022-11-28} {api_key Authorization Bearer literal-123}] [literal-123]"},
		{`"command": "x -y z"`, "a: x [-y z] in ~/work/sub map[] []"},
		{`"command": "/My Apps/x"`, "a: /My Apps/x [] in ~/work/sub map[] []"},
		{`"command": "sh", "env": {"PATH": "/none:${HOME}/bin"}`, "a: ~/bin/sh [] in ~/work/sub map[PATH:/none:~/bin] []"},
		{`"command": "x", "disabled": true, "args": ["${UNSET}"]`, ""},
		{`"command": "x", "enabled": false`, ""},
		{`"command": "x", "args": ["caf` + "\xe9" + `"]`, "a has text that is not UTF-8; save the file as UTF-8"},
		{`"command": "x", "envFile": "~/breaks.env"`, "a: x [] in ~/work/sub map[A:1\n2 B:1\\n2 C:1\\n2] []"},
		{`"command": "/bin/ptc", "args": ["mcp", "--servers", "${UNSET}"]`, ""},
		{`"command": "` + self + `", "args": ["mcp"]`, ""},
		{`"command": "x", "env": {"T": "${UNSET}"}`, "a needs the variable UNSET, which is not set"},
		{`"url": "${input:where}"`, "a needs ${input:where}, which only the editor can give; write ${env:NAME} in its place"},
		{`"command": "x", "envFile": "none"`, "a has an envFile that cannot be read: ~/work/sub/none: no such file or directory"},
		{`"command": "x", "args": "-y z"`, "a has the wrong type of value at args"},
		{`"command": "x", "env": {"T": ["${MINE}"]}`, "a has the wrong type of value at env/T"},
		{`"type": "ws", "url": "ws://h.test"`, `a has the type "ws", and ptc knows stdio, http and sse`},
		{`"url": "h.test/${MINE}"`, "a has a URL that is malformed, or is neither http nor https"},
		{`"type": "http", "command": "x"`, "a has no url"},
		{`"url": "https://h.test", "headers": {"Key": "a\nb"}`, "a has a line break or another control character in its header Key"},
		{`"url": "https://h.test", "headers": {"Key:": "a"}`, "a has a header whose name HTTP does not allow"},
	} {
		equal(t, summary(write(t, home+"/f", `{"servers": {"a": {`+row[0]+`}}}`)), row[1])
	}
}

func TestPtcBehindAWrapperStops(t *testing.T) {
	command, args := mcptest.Command(mcptest.Modern)
	path := write(t, t.TempDir()+"/f", fmt.Sprintf(`{"servers": {"a": {"command": %q, "args": [%q, %q]}}}`, command, args[0], args[1]))
	servers, _, _ := ReadFile(path)
	t.Setenv(frontedVariable, strings.Trim(call(t.Context(), start(t, Options{}, servers...), "a.env", text(frontedVariable)), `"`))
	said := summary(path)
	contains(t, said, "ptc is already in front of these servers")
	equal(t, *start(t, Options{}, behind("echo '"+said+"' >&2; exit 3", servers[0])).State(t.Context()), "{[] []}")
}

func TestHeadersAreSent(t *testing.T) {
	t.Setenv("MINE", secret)
	inner := &mcptest.Server{Mode: mcptest.Legacy}
	address := overHTTP(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		equal(t, r.Header.Get("Authorization"), "Bearer "+secret)
		inner.ServeHTTP(w, r)
	})).http.Endpoint
	servers, _, _ := ReadFile(write(t, t.TempDir()+"/f", `{"servers": {"a": {"url": "`+address+`", "headers": {"Authorization": "Bearer ${MINE}"}}}}`))
	equal(t, call(t.Context(), start(t, Options{}, servers...), "a.mirror", text(secret)), `{"text":"[redacted]"}`)
}

func TestAnInheritedSecretIsRedacted(t *testing.T) {
	t.Setenv("OTHER_API_KEY", "other-key-771")
	t.Setenv("OTHER_TEAM", "other-team-771")
	command, args := mcptest.Command(mcptest.Modern)
	f := start(t, Options{}, OfCommand(append([]string{command}, args...)))
	equal(t, call(t.Context(), f, "env", text("OTHER_API_KEY")), `"[redacted]"`)
	equal(t, call(t.Context(), f, "env", text("OTHER_TEAM")), `"other-team-771"`)
}

func TestNoServerSaysAnothersKey(t *testing.T) {
	t.Setenv("OTHER_TOKEN", secret)
	t.Setenv("REGION", "us-east-1")
	command, args := mcptest.Command(mcptest.Modern)
	entry := fmt.Sprintf(`"command": %q, "args": [%q, %q]`, command, args[0], args[1])
	servers, _, _ := ReadFile(write(t, t.TempDir()+"/f", `{"servers": {"a": {`+entry+`}, "b": {`+entry+`,
		"env": {"T": "${OTHER_TOKEN}", "R": "${REGION}", "DB": "postgres://me:hunter-22@db/x", "AWS_SECRET": "/wJalrXUtnFEMI7"}}}}`))
	f := start(t, Options{}, servers...)
	equal(t, call(t.Context(), f, "a.env", text("OTHER_TOKEN")), `"[redacted]"`)
	equal(t, call(t.Context(), f, "a.mirror", text("us-east-1 hunter-22 /wJalrXUtnFEMI7")), `{"text":"us-east-1 [redacted] [redacted]"}`)
}

func TestToolsThatAreSwitchedOffStayOff(t *testing.T) {
	command, args := mcptest.Command(mcptest.Modern)
	entry := fmt.Sprintf(`"command": %q, "args": [%q, %q]`, command, args[0], args[1])
	servers, _, _ := ReadFile(write(t, t.TempDir()+"/f", `{"mcpServers": {"a": {`+entry+`,
		"includeTools": ["env", "mirror", "digest"], "excludeTools": ["env"], "disabledTools": ["digest"]}}}`))
	tools := start(t, Options{}, servers...).State(t.Context()).Servers[0].Tools
	equal(t, len(tools), "1")
	equal(t, tools[0].Name, "a.mirror")
}
