package docs_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/testkit/mcptest"
	"github.com/ptc/ptc/internal/testkit/testbin"
)

// forPages runs a test on each Markdown page of the repository.
func forPages(t *testing.T, test func(t *testing.T, path, text string)) {
	for _, pattern := range []string{"*.md", "../README.md", "../*/README.md", "../examples/*/README.md"} {
		paths, _ := filepath.Glob(pattern)
		if len(paths) == 0 {
			t.Fatalf("no page matches %s", pattern)
		}
		for _, path := range paths {
			t.Run(path, func(t *testing.T) { test(t, path, read(t, path)) })
		}
	}
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// blocks returns the fenced blocks of one language, each with a newline before it.
func blocks(text, language string) []string {
	found := strings.Split(text, "```"+language)[1:]
	for i := range found {
		found[i], _, _ = strings.Cut(found[i], "\n```")
	}
	return found
}

// step matches a console block, or a block that the reader is told to save "as `NAME`:".
var step = regexp.MustCompile("(?s)```console(\n.*?)\n```|\\sas\\s`([^`]+)`:\n\n```[a-z]*\n(.*?\n)```")

// TestTranscripts does what each page tells its reader to, in a new folder. In an answer, … is any text.
func TestTranscripts(t *testing.T) {
	checkout, _ := filepath.Abs("..")
	forPages(t, func(t *testing.T, _, text string) {
		dir := t.TempDir()
		if strings.Contains(strings.Join(blocks(text, "console"), ""), "examples/") {
			if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../examples")); err != nil {
				t.Fatal(err)
			}
		}
		var env []string
		if strings.Contains(text, "$ go ") {
			env = append(os.Environ(), "PTC="+checkout)
		}
		for _, m := range step.FindAllStringSubmatch(text, -1) {
			transcript, name, content := m[1], m[2], m[3]
			if name == "" {
				testbin.Console(t, dir, transcript, env...)
				continue
			}
			if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
			if strings.Contains(content, `"npx"`) {
				t.Setenv("PATH", mcptest.NPX(t)+":"+os.Getenv("PATH"))
			}
		}
	})
}

// TestPrograms runs each whole Go program that has an Output comment, and compares what it prints.
func TestPrograms(t *testing.T) {
	forPages(t, func(t *testing.T, _, text string) {
		for _, source := range blocks(text, "go") {
			if !strings.HasPrefix(source, "\npackage main") || !strings.Contains(source, "// Output:") {
				continue
			}
			path := filepath.Join(t.TempDir(), "main.go")
			if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
				t.Fatal(err)
			}
			got, err := exec.CommandContext(t.Context(), "go", "run", path).CombinedOutput()
			if err != nil || len(got) == 0 || !strings.Contains(source, "// Output: "+string(got)) {
				t.Errorf("%v, and printed %s", err, got)
			}
		}
	})
}

var (
	link    = regexp.MustCompile(`\]\(([^):#\s]*)(?:#([^)]+))?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	code    = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	unnamed = regexp.MustCompile(`[^a-z0-9 _-]`)
)

func TestLinks(t *testing.T) {
	forPages(t, func(t *testing.T, path, text string) {
		for _, m := range link.FindAllStringSubmatch(code.ReplaceAllString(text, ""), -1) {
			target := path
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(path), m[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Error(err)
			} else if m[2] != "" && !slices.Contains(anchors(read(t, target)), m[2]) {
				t.Errorf("%s has no heading #%s", target, m[2])
			}
		}
	})
}

func anchors(text string) (names []string) {
	for _, m := range heading.FindAllStringSubmatch(text, -1) {
		names = append(names, strings.ReplaceAll(unnamed.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-"))
	}
	return names
}

func TestReadmeListsEveryPage(t *testing.T) {
	readme := read(t, "../README.md")
	pages, _ := filepath.Glob("*.md")
	for _, page := range pages {
		if !strings.Contains(readme, "](docs/"+page+")") {
			t.Errorf("the README does not list %s", page)
		}
	}
}
