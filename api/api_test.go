// Package api_test holds the module to the exported names that api.txt lists.
package api_test

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "add new names to api.txt")

// TestAPI treats each line of api.txt as a promise, so -update removes none.
func TestAPI(t *testing.T) {
	text, err := os.ReadFile("api.txt")
	if err != nil {
		t.Fatal(err)
	}
	promised, current := slices.Collect(strings.Lines(string(text))), features(t)
	for _, line := range promised {
		if !slices.Contains(current, line) {
			t.Errorf("incompatible change: this is gone or differs: %s", line)
		}
	}
	for _, line := range current {
		if !slices.Contains(promised, line) && !*update {
			t.Errorf("not in api.txt; unexport it, or run go test ./api -update: %s", line)
		}
	}
	if *update && !t.Failed() {
		if err := os.WriteFile("api.txt", []byte(strings.Join(current, "")), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// features returns a sorted line for each thing that a program outside the module can rely on.
func features(t *testing.T) (lines []string) {
	const format = "{{if and .GoFiles (ne .Name `main`)}}{{.ImportPath}}\t{{.Dir}}\t{{.Export}}{{end}}"
	out, err := exec.Command("go", "list", "-export", "-f", format, "../...").Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	for line := range strings.Lines(string(out)) {
		row := strings.Split(strings.TrimSpace(line), "\t")
		if strings.Contains(row[0], "/internal/") {
			continue
		}
		if _, err := os.ReadDir(row[1]); err != nil { // so that an edit there voids a cached result
			t.Fatal(err)
		}
		pkg, err := importer.ForCompiler(token.NewFileSet(), "gc", func(string) (io.ReadCloser, error) { return os.Open(row[2]) }).Import(row[0])
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			if token.IsExported(name) {
				describe(pkg.Scope().Lookup(name), func(feature string) {
					lines = append(lines, fmt.Sprintf("%s.%s%s\n", pkg.Name(), name, feature))
				})
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func describe(object types.Object, add func(feature string)) {
	switch o := object.(type) {
	case *types.Const:
		add(" const " + spell(o.Type()) + " = " + o.Val().ExactString())
	case *types.Var:
		add(" var " + spell(o.Type()))
	case *types.Func:
		add(" " + spell(o.Type()))
	case *types.TypeName:
		if o.IsAlias() {
			add(" = " + spell(types.Unalias(o.Type())))
		} else {
			describeType(o.Type().(*types.Named), add)
		}
	}
}

func describeType(named *types.Named, add func(feature string)) {
	if s, ok := named.Underlying().(*types.Struct); ok {
		add(" struct")
		for field := range s.Fields() {
			if field.Embedded() && field.Exported() {
				add(" embeds " + spell(field.Type()))
			} else if field.Exported() {
				add("." + field.Name() + " " + spell(field.Type()))
			}
		}
		if types.Comparable(named) {
			add(" comparable")
		}
	} else {
		add(" type " + spell(named.Underlying()))
	}
	for method := range named.Methods() {
		if method.Exported() {
			add(fmt.Sprintf(".%s (%s) %s", method.Name(), spell(method.Signature().Recv().Type()), spell(method.Type())))
		}
	}
}

// spell writes a type without the names of parameters, which no caller can rely on.
func spell(t types.Type) string {
	text := types.TypeString(t, (*types.Package).Name)
	if s, ok := t.(*types.Signature); ok {
		for v := range s.Params().Variables() {
			text = strings.NewReplacer("("+v.Name()+" ", "(", ", "+v.Name()+" ", ", ").Replace(text)
		}
	}
	return text
}
