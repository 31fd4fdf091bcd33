package testbin

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
)

// Reworded returns ptc as a later release might be: version 99.0.0, with every phrase
// of the agent's libraries, every message and hint, and every builtin's doc in other words.
func Reworded(t testing.TB) string {
	t.Helper()
	path, err := buildReworded()
	if err != nil {
		t.Fatalf("building a reworded ptc: %v", err)
	}
	return path
}

var buildReworded = sync.OnceValues(func() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	dir := self + ".reworded"
	overlay, err := writeOverlay(dir)
	if err == nil {
		_, err = goTool("build", "-buildvcs=false", "-overlay", overlay, "-o", filepath.Join(dir, "ptc"), command)
	}
	return filepath.Join(dir, "ptc"), err
})

// writeOverlay writes the edited sources into dir, and returns the file that names them to go build.
func writeOverlay(dir string) (string, error) {
	root, err := goTool("list", "-m", "-f", "{{.Dir}}")
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return "", err
	}
	replace := func(pattern, with string) func(string) string {
		return func(text string) string { return regexp.MustCompile(pattern).ReplaceAllString(text, with) }
	}
	replaced := map[string]string{}
	for name, edit := range map[string]func(string) string{
		"bundle/lib/agent.prompt.clj":   rewordPhrases,
		"bundle/lib/agent.feedback.clj": rewordPhrases,
		"bundle/lib/agent.native.clj":   rewordPhrases,
		"bundle/lib/agent.core.clj":     rewordPhrases,
		"core/fault/fault.go":           replace(`(Message:|Hint =) fmt.Sprintf\(`, `$1 "to put it another way, " + fmt.Sprintf(`),
		"core/stdlib/introspect.go":     replace(`\[\]string\{b.Doc\}`, `[]string{"In other words:", b.Doc}`),
		"version/version.go":            replace(`Number = ".*"`, `Number = "99.0.0"`),
	} {
		path := filepath.Join(strings.TrimSpace(root), "internal", name)
		source, err := os.ReadFile(path)
		if err != nil {
			return "", err
		}
		edited := edit(string(source))
		if edited == string(source) {
			return "", fmt.Errorf("nothing was found to reword in %s", name)
		}
		replaced[path] = filepath.Join(dir, filepath.Base(name))
		if err := os.WriteFile(replaced[path], []byte(edited), 0o600); err != nil { //nolint:gosec // our own names
			return "", err
		}
	}
	text, _ := json.Marshal(map[string]map[string]string{"Replace": replaced}) // only strings
	overlay := filepath.Join(dir, "overlay.json")
	return overlay, os.WriteFile(overlay, text, 0o600)
}

// rewordPhrases edits each string of PTC-Lisp source that has two words in a row, and is no signature.
func rewordPhrases(source string) string {
	phrase := regexp.MustCompile(`[a-z] [a-z]{2}`)
	return regexp.MustCompile(`;[^\n]*|(:signature |#)?"([^"\\]|\\.)*"`).ReplaceAllStringFunc(source, func(token string) string {
		if token[0] != '"' || !phrase.MatchString(token) {
			return token
		}
		return `"Hark!\n` + strings.ReplaceAll(token[1:], "e", "ee")
	})
}
