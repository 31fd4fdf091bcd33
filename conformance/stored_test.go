package conformance

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/ptc/ptc/internal/testkit/testbin"
)

// TestStored opens a copy of what each release stored, with the commands in its folder's README.
func TestStored(t *testing.T) {
	t.Parallel()
	folders, _ := filepath.Glob("stored/v*")
	if len(folders) == 0 {
		t.Fatal("there are no samples")
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS(folder)); err != nil {
				t.Fatal(err)
			}
			page, err := os.ReadFile(filepath.Join(dir, "README.md"))
			commands := 0
			for _, block := range regexp.MustCompile("(?s)```console(.*?)\n```").FindAllSubmatch(page, -1) {
				commands += testbin.Console(t, dir, string(block[1]))
			}
			if commands == 0 {
				t.Fatalf("no command opens it: %v", err)
			}
		})
	}
}
