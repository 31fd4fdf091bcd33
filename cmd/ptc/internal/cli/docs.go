package cli

import (
	"context"
	"io/fs"
	"strings"

	"github.com/ptc/ptc/docs"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/schemas"
)

func docsCommand() command {
	return command{
		name:     "docs",
		operands: "[PAGE]",
		summary:  "List the pages of the manual, or print one",
		words:    docNames,
		run:      showDocs,
	}
}

func showDocs(_ context.Context, c *call) error {
	if len(c.operands) == 0 {
		var rows [][2]string
		for _, name := range pageNames() {
			title, _, _ := strings.Cut(page(name), "\n")
			rows = append(rows, [2]string{name, strings.TrimPrefix(title, "# ")})
		}
		for _, name := range schemaNames() {
			rows = append(rows, [2]string{name, "A JSON Schema"})
		}
		return c.print("Usage: ptc docs PAGE\n\nPages:\n%s", columns(rows))
	}
	name := strings.TrimSuffix(strings.ToLower(c.operands[0]), ".md")
	if text := page(name); text != "" {
		return c.print("%s", text)
	}
	d := diag.New(diag.InvalidArguments, "the manual has no page %q", name)
	if near := fault.Nearest(name, docNames()); near != "" {
		return d.WithHint("did you mean \"ptc docs %s\"?", near)
	}
	return d.WithHint("the pages are %s", strings.Join(docNames(), ", "))
}

// page returns a page's text, or "" if there is no such page.
func page(name string) string {
	text, _ := fs.ReadFile(docs.Pages(), name+".md")
	if document, ok := strings.CutPrefix(name, "schema-"); ok {
		text, _ = fs.ReadFile(schemas.Files(), document+".schema.json")
	}
	return string(text)
}

func pageNames() []string {
	names, _ := fs.Glob(docs.Pages(), "*.md") // the pattern is well formed
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".md")
	}
	return names
}

func schemaNames() []string {
	names, _ := fs.Glob(schemas.Files(), "*.schema.json") // the pattern is well formed
	for i, name := range names {
		names[i] = "schema-" + strings.TrimSuffix(name, ".schema.json")
	}
	return names
}

func docNames() []string { return append(pageNames(), schemaNames()...) }
