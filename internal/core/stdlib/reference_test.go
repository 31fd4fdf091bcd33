package stdlib_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/stdlib"
)

var update = flag.Bool("update", false, "rewrite docs/functions.md")

const (
	referenceFile    = "../../../docs/functions.md"
	referenceCommand = "go test ./internal/core/stdlib -run TestReference -update"
	referenceIntro   = `# Functions

<!-- Generated from the declarations in internal/core/stdlib by: ` + referenceCommand + ` -->

Every builtin of [the language](language.md). In a program, ` + "`(doc name)`" + ` prints an entry and ` + "`(apropos \"text\")`" + ` searches them.
Tests run all the examples.

A collection argument may be a vector, a map (as ` + "`[key value]`" + ` pairs), a set, a string or ` + "`nil`" + `, and every sequence
that comes back is a vector. A sequence function that is called without its collection gives a transducer.
`
)

func TestReference(t *testing.T) {
	want := reference(stdlib.Table())
	if *update {
		if err := os.WriteFile(referenceFile, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(referenceFile)
	if err != nil {
		t.Fatal(err)
	}
	if strings.ReplaceAll(string(got), "\r\n", "\n") != want {
		t.Errorf("docs/functions.md is stale; run: %s", referenceCommand)
	}
}

func reference(table *eval.Table) string {
	var page strings.Builder
	page.WriteString(referenceIntro + "\n| Topic | Names |\n| --- | --- |\n")
	for _, topic := range table.Topics() {
		var names []string
		for _, b := range topic.Builtins {
			names = append(names, b.Name)
		}
		anchor := strings.ToLower(strings.ReplaceAll(topic.Title, " ", "-"))
		fmt.Fprintf(&page, "| [%s](#%s) | `%s` |\n", topic.Title, anchor, strings.Join(names, " "))
	}
	for _, topic := range table.Topics() {
		fmt.Fprintf(&page, "\n## %s\n", topic.Title)
		for i := range topic.Builtins {
			writeEntry(&page, table, &topic.Builtins[i])
		}
	}
	return page.String()
}

func writeEntry(page *strings.Builder, table *eval.Table, b *eval.Builtin) {
	fmt.Fprintf(page, "\n**`%s`**", strings.Join(b.Forms(), "`** **`"))
	if ns, bare := eval.Split(b.Name); ns != "" && table.Lookup(bare) == b {
		fmt.Fprintf(page, ", also `%s`", bare)
	}
	// The descriptions are plain text.
	markup := strings.NewReplacer(`\`, `\\`, "*", `\*`, "_", `\_`, "<", `\<`, "`", "\\`", "$", `\$`)
	fmt.Fprintf(page, "<br>\n%s\n\n```clojure\n", markup.Replace(b.Doc))
	for _, example := range b.Examples {
		fmt.Fprintf(page, "%s ;=> %s\n", example.Source, example.Want)
	}
	page.WriteString("```\n")
}

// The later of two declarations would win in silence.
func TestNoNameIsDeclaredTwice(t *testing.T) {
	topics := map[string]string{}
	for _, topic := range stdlib.Table().Topics() {
		for _, b := range topic.Builtins {
			if first, ok := topics[b.Name]; ok {
				t.Errorf("%s is declared under both %q and %q", b.Name, first, topic.Title)
			}
			topics[b.Name] = topic.Title
			if found := stdlib.Table().Lookup(b.Name); found == nil || found.Name != b.Name {
				t.Errorf("%s cannot be found by its name", b.Name)
			}
		}
	}
}
