package fleet

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/testkit/mcptest"
	"github.com/ptc/ptc/internal/testkit/wait"
)

func TestOfficialServers(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(t, filepath.Join(dir, "a.png"), "PNG")
	servers, skipped, err := ReadFile(write(t, filepath.Join(dir, ".mcp.json"), fmt.Sprintf(`{"mcpServers": {
		"files": {"command": %q, "args": ["."]},
		"memory": {"command": %q, "env": {"MEMORY_FILE_PATH": "${workspaceFolder}/graph.jsonl"}},
		"all": {"command": %q}}}`, mcptest.Filesystem(t), mcptest.Memory(t), mcptest.Everything(t))))
	if err != nil || skipped != nil {
		t.Fatal(skipped, err)
	}
	f := start(t, Options{}, servers...)
	person := &notebook{answer: `{"name":"Ada"}`}
	ctx := provider.WithListener(t.Context(), person)
	// The server adds this tool once it has seen what we can do.
	wait.Until(t, "it is listed", func() bool { return find(f.State(ctx), "all.trigger-elicitation-request") != nil })
	state := f.State(ctx)
	equal(t, state.Troubles, "[]")
	equal(t, find(state, "files.read_text_file").Effect+" "+find(state, "files.write_file").Effect, "read unknown")
	contains(t, state.Servers[0].Instructions, "Everything")
	for _, row := range [][3]string{
		{"files.write_file", `{"path":"b.txt","content":"hi"}`, "b.txt"},
		{"files.read_text_file", `{"path":"b.txt"}`, `{"content":"hi"}`},
		{"files.read_text_file", `{"path":"c.txt"}`, "domain_error: ENOENT: no such file"},
		{"files.read_media_file", `{"path":"a.png"}`, `{"content":[{"type":"image","data":"UE5H","mimeType":"image/png"}]}`},
		{"memory.create_entities", `{"entities":[{"name":"Ada","entityType":"person","observations":[]}]}`, "Ada"},
		{"memory.read_graph", `{}`, `{"entities":[{"name":"Ada",`},
		{"all.echo", `{"message":"hi"}`, `"Echo: hi"`},
		{"all.get-tiny-image", `{}`, `",{"type":"image","data":"`},
		{"all.get-resource-links", `{"count":1}`, `"type":"resource_link"`},
		{"all.trigger-long-running-operation", `{"duration":0.1,"steps":2}`, "completed"},
		{"all.trigger-elicitation-request", `{}`, "Ada"},
	} {
		contains(t, call(ctx, f, row[0], row[1]), row[2])
	}
	contains(t, person, `1/2 ;2/2 ;{`)
}
