// Package testbin builds the ptc command for the tests that run it.
//
// It is built once for each test binary, in a folder that go test removes. The
// sources are then opened, since go test notes what a test opens: an edit to the
// command voids the cached result of a test that does not import it.
package testbin

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

const command = "github.com/ptc/ptc/cmd/ptc"

// Path returns the ptc binary, which is built on first use.
func Path(t testing.TB) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatalf("building ptc: %v", err)
	}
	return path
}

// build puts the binary beside the test's own, in a folder that go test removes.
var build = sync.OnceValues(func() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	path := filepath.Join(self+".bin", "ptc")
	if _, err := goTool("build", "-buildvcs=false", "-o", path, command); err != nil {
		return "", err
	}
	return path, dependOnSources()
})

// dependOnSources opens the folders and files that the binary is made from. go test
// notes what a test opens, so an edit there then voids its cached result.
func dependOnSources() error {
	const sources = `{{if and .Module .Module.Main}}{{println .Dir}}` +
		`{{range .EmbedFiles}}{{printf "%s/%s\n" $.Dir .}}{{end}}{{end}}`
	out, err := goTool("list", "-buildvcs=false", "-deps", "-f", sources, command)
	if err != nil {
		return err
	}
	for line := range strings.Lines(out) {
		f, err := os.Open(strings.TrimSuffix(line, "\n"))
		if err != nil {
			return err
		}
		_ = f.Close()
	}
	return nil
}

func goTool(args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command("go", args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, &stderr)
	}
	return string(out), nil
}
