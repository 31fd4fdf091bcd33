package main

import (
	"os/exec"
	"strings"
	"testing"
)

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
