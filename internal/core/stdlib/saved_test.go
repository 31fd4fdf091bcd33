package stdlib_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/core/stdlib"
)

func TestEveryBuiltinHasAStableName(t *testing.T) {
	saved, err := os.ReadFile("saved.go")
	if err != nil {
		t.Fatal(err)
	}
	declared := regexp.MustCompile(`(\w+) +:?= &?eval\.Builtin\{|(?:combinator|wrapper)\(&(\w+)|(\w+)\.Bind\(`)
	files, _ := filepath.Glob("*.go")
	for _, file := range files {
		text, _ := os.ReadFile(file)
		for _, match := range declared.FindAllStringSubmatch(string(text), -1) {
			name := strings.Join(match[1:], "") // made is the parameter of combinator and wrapper
			if name != "made" && !strings.HasSuffix(file, "_test.go") && !strings.Contains(string(saved), "&"+name+",") {
				t.Errorf("%s: a session may hold %s, so name it in hidden", file, name)
			}
		}
	}
	for _, topic := range stdlib.Table().Topics() {
		for i := range topic.Builtins {
			v := topic.Builtins[i].Value()
			name, _ := stdlib.StableName(v)
			if again, ok := stdlib.StablyNamed(name); !ok || again.Identity() != v.Identity() {
				t.Errorf("%s does not come back by its name", topic.Builtins[i].Name)
			}
		}
	}
}
