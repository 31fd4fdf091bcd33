package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/testbin"
)

// TestTranscripts runs the console blocks of the manual's pages, each page in a copy of the examples.
func TestTranscripts(t *testing.T) {
	for _, name := range []string{"commands", "eval", "repl"} {
		page, err := os.ReadFile("../../docs/" + name + ".md")
		blocks := strings.Split(string(page), "```console")[1:]
		if len(blocks) == 0 {
			t.Fatalf("%s has no transcript: %v", name, err)
		}
		dir := t.TempDir()
		if err := os.CopyFS(filepath.Join(dir, "examples", "orders"), os.DirFS("../../examples/orders")); err != nil {
			t.Fatal(err)
		}
		for _, block := range blocks {
			block, _, _ = strings.Cut(block, "\n```")
			for _, exchange := range strings.Split(block, "\n$ ")[1:] {
				line, want, _ := strings.Cut(exchange+"\n", "\n")
				cmd := exec.CommandContext(t.Context(), "sh", "-c", line)
				cmd.Dir, cmd.Env = dir, []string{"PATH=" + filepath.Dir(testbin.Path(t)) + ":" + os.Getenv("PATH")}
				if got, err := cmd.CombinedOutput(); err != nil || string(got) != want {
					t.Errorf("%s: %v, and\n%swant\n%s", line, err, got, want)
				}
			}
		}
	}
}

// TestEmbeddersLinkLittle holds each public package to the dependencies that it promises to do without.
func TestEmbeddersLinkLittle(t *testing.T) {
	const module = "github.com/ptc/ptc"
	heavy := []string{"github.com/tetratelabs/wazero", "github.com/modelcontextprotocol/", "net/http", "os/exec"}
	for pkg, unwanted := range map[string][]string{
		"": heavy, "/lang": heavy, "/compiler": heavy, "/vm": heavy, "/components": heavy,
		"/sandbox": {"github.com/modelcontextprotocol/", "net/http", module + "/vm"},
		"/cmd/ptc": {"github.com/santhosh-tekuri/", "testing"}, // slow to start, and for tests only
	} {
		out, err := exec.CommandContext(t.Context(), "go", "list", "-buildvcs=false", "-deps", module+pkg).Output()
		if err != nil {
			t.Fatal(err)
		}
		for _, prefix := range unwanted {
			if strings.Contains(string(out), "\n"+prefix) {
				t.Errorf("%s links %s", module+pkg, prefix)
			}
		}
	}
}
