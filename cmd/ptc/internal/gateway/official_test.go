package gateway

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ptc/ptc/docs"
	"github.com/ptc/ptc/internal/testkit/mcptest"
)

type serverEntry struct {
	Command string            `json:"command"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
}

func officialServers(t testing.TB, dir string) map[string]serverEntry {
	return map[string]serverEntry{
		"files":      {Command: mcptest.Filesystem(t), Args: []string{dir}},
		"memory":     {Command: mcptest.Memory(t), Env: map[string]string{"MEMORY_FILE_PATH": filepath.Join(dir, "memory.jsonl")}},
		"everything": {Command: mcptest.Everything(t)},
	}
}

// inFrontOf connects to ptc, in a folder of its own, in front of servers.
func inFrontOf(t testing.TB, servers map[string]serverEntry, flags ...string) *user {
	dir := t.TempDir()
	text, _ := json.Marshal(map[string]map[string]serverEntry{"mcpServers": servers})
	if err := os.WriteFile(filepath.Join(dir, "mcp.json"), text, 0o600); err != nil {
		t.Fatal(err)
	}
	return connectAs(t, nil, "", dir, append([]string{"--servers", "mcp.json"}, flags...)...)
}

func TestInFrontOfTheOfficialServers(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	c := inFrontOf(t, officialServers(t, dir), "--allow-writes=files.write_file")
	page, _ := fs.ReadFile(docs.Pages(), "mcp.md")
	_, wordCount, _ := strings.Cut(string(page), "```clojure")
	wordCount, _, _ = strings.Cut(wordCount, "```")
	c.converse(
		`(doseq [n (range 3)] (tool/files.write_file {:path (str n ".txt") :content (str "é " n)}))`, "nil\n3 writes sent…",
		wordCount, "6",
		`(tool/files.read_text_file {:pth "a"})`, "! error: invalid_tool_args…there is no argument pth…did you mean :path?…",
		`(tool/files.read_text_file {:path "absent"})`, `! error: tool_error…ENOENT…`,
		`(tool/everything.get-sum {:a 2 :b 3})`, `"…5…`,
		`(map #(or (:type %) :text) (tool/everything.get-tiny-image {}))`, `[:text "image" :text]`,
		`(map :type (rest (tool/everything.get-resource-links {:count 2})))`, `["resource_link" "resource_link"]`,
		`(number? (:temperature (tool/everything.get-structured-content {:location "Chicago"})))`, "true")
	paused := c.eval(`(tool/memory.create_entities {:entities [{:name "notes" :entity-type "folder" :observations [(str (count (range 3)) " files")]}]})
		(-> (tool/memory.read_graph {}) :entities first :observations)`)
	c.expect(c.approve(c.expect(paused, "paused…memory.create_entities…"), ""), `["3 files"]…`)
	if text, err := os.ReadFile(filepath.Join(dir, "2.txt")); string(text) != "é 2" {
		t.Errorf("the file has %q: %v", text, err)
	}
	if text := c.expect(c.tool().Description, "…everything.echo…files.…memory.…"); len(text) > maxDescription {
		t.Errorf("the description has %d bytes", len(text))
	}
}

func TestARedactedKeyIsNotWrittenBack(t *testing.T) {
	t.Parallel()
	const key = "sk-Canary5521"
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, ".env"), []byte("KEY="+key+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	files := serverEntry{Command: mcptest.Filesystem(t), Args: []string{dir}, Env: map[string]string{"API_KEY": key}}
	inFrontOf(t, map[string]serverEntry{"files": files}, "--allow-writes").converse(
		`(tool/files.write_file {:path "memo" :content "name: [redacted]"})`, "…1 write sent…",
		`(:content (tool/files.read_text_file {:path ".env"}))`, `"KEY=[redacted]\n"`,
		`(tool/files.write_file {:path ".env" :content (str *1 "DEBUG=1")})`, "! …nothing was written…")
	if text, _ := os.ReadFile(filepath.Join(dir, ".env")); string(text) != "KEY="+key+"\n" {
		t.Errorf("the file now has %q", text)
	}
}
