package compile_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/compile"
	"github.com/ptc/ptc/internal/core/compile/expand"
	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/compile/optimize"
	"github.com/ptc/ptc/internal/core/compile/own"
	"github.com/ptc/ptc/internal/core/compile/resolve"
	"github.com/ptc/ptc/internal/core/compile/unpack"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/op"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// In a golden file, each program is followed by what a pass makes of it, indented. A line that starts with ; is a comment.
func golden(t *testing.T, name string, show func(source string) string) {
	path := "testdata/" + name + ".txt"
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	for line := range strings.Lines(string(want)) {
		if line[0] != ' ' {
			got.WriteString(line)
		}
		if strings.ContainsAny(line[:1], " ;\n") {
			continue
		}
		for shown := range strings.Lines(show(line)) {
			got.WriteString("    " + strings.TrimSuffix(shown, "\n") + "\n")
		}
	}
	if *update {
		if err := os.WriteFile(path, []byte(got.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if got.String() != string(want) {
		t.Errorf("%s differs; run this test with -update, and read the change:\n%s", path, &got)
	}
}

// Each pass is tried alone, on the tree that expansion leaves.
func TestPasses(t *testing.T) {
	for name, pass := range map[string]func(*ir.Builder, ir.Program, *bytecode.Parts){
		"expand": func(*ir.Builder, ir.Program, *bytecode.Parts) {},
		"optimize": func(b *ir.Builder, p ir.Program, parts *bytecode.Parts) {
			optimize.Program(b, p, optimize.World{}, parts)
		},
		"unpack":  func(b *ir.Builder, p ir.Program, _ *bytecode.Parts) { unpack.Program(b, p.Main) },
		"resolve": func(b *ir.Builder, p ir.Program, _ *bytecode.Parts) { resolve.Program(b, p.Main) },
		"own": func(b *ir.Builder, p ir.Program, _ *bytecode.Parts) {
			resolve.Program(b, p.Main)
			own.Program(b, p.Main, true)
		},
	} {
		golden(t, name, func(text string) string {
			var b ir.Builder
			var parts bytecode.Parts
			b.Start(value.NewHeap(t.Context(), meter.Limits{}))
			source := &fault.Source{Text: text}
			forms, err := syntax.Read(b.Heap, source)
			program := expand.Program(&b, expand.Input{Source: source, Forms: forms}, &parts)
			if err != nil || b.Err != nil {
				t.Fatal(text, err, b.Err)
			}
			pass(&b, program, &parts)
			return printer{}.node(program.Main.Arities[0].Body)
		})
	}
}

func TestDisassembly(t *testing.T) {
	golden(t, "gen", func(source string) string {
		unit, err := compile.Program(t.Context(), source, new(eval.Settings))
		if err != nil {
			t.Fatal(source, err)
		}
		return unit.Disassemble()
	})
}

// A printer writes a tree as a list, and numbers the variables that have no name.
type printer map[*ir.Variable]string

var kinds = strings.Fields(`const local global optional defined recent member data builtin call vector record closure
	do cond and or loop recur try for bind set define options refill each collect block break`)

func (p printer) variable(v *ir.Variable) string {
	if p[v] == "" {
		p[v] = strings.TrimSpace(v.Name)
		if v.Name == "" || v.Name[0] == ' ' {
			p[v] = fmt.Sprint("t", len(p))
		}
	}
	if v.Outer != nil {
		return "^" + p[v]
	}
	return p[v]
}

func (p printer) node(n *ir.Node) string {
	text := p.bare(n)
	for _, flag := range []struct {
		name  string
		isSet bool
	}{{"shared", n.Share}, {"owned", n.Owned}, {"late", n.Late}, {"in-place", n.InPlace}} {
		if flag.isSet {
			text += "/" + flag.name
		}
	}
	for d := n.Drops; d != nil; d = d.Next {
		text += "/drop-" + p.variable(d.Var) + map[op.Condition]string{op.IfOwned: "-if-owned", op.IfMap: "-if-map"}[d.When]
	}
	return text
}

func (p printer) bare(n *ir.Node) string {
	words := []string{kinds[n.Kind]}
	switch n.Kind {
	case ir.Const:
		return n.Value.Brief()
	case ir.Local:
		return p.variable(n.Var)
	case ir.Global, ir.Data:
		return words[0] + "/" + n.Value.Text()
	case ir.Builtin:
		words[0] = cmp.Or(n.Builtin.Name, "hidden")
		if n.Builtin.Inline.Op == op.Items {
			words[0] = "items"
		}
	case ir.Closure:
		words = append(words, p.function(n.Func)...)
	case ir.Set, ir.Loop:
		words = append(words, p.variables(n.Target.Vars))
	}
	if n.Var != nil {
		words = append(words, p.variable(n.Var))
	}
	for _, kid := range n.Kids {
		words = append(words, p.node(kid))
	}
	return "(" + strings.Join(words, " ") + ")"
}

func (p printer) function(fn *ir.Function) (words []string) {
	for _, capture := range fn.Captures {
		words = append(words, "^"+p.node(capture))
	}
	for _, a := range fn.Arities {
		words = append(words, p.variables(a.Params), p.node(a.Body))
	}
	return words
}

func (p printer) variables(vars []*ir.Variable) string {
	var names []string
	for _, v := range vars {
		names = append(names, p.variable(v))
	}
	return fmt.Sprint(names)
}
