package machine

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/value"
)

// A directory names the frozen code, functions, cells and objects of the components, or of the
// twins, alike in every process. A name is the first root that reaches the thing, what it is, and how many
// such came before it under that root. So a release that compiles one function otherwise renames no others.
type directory struct {
	names  map[value.Identity]string
	codes  map[*instr]string // by Entry, which a pinned copy shares
	values map[string]value.Value
}

// twinsHash tells whether the twins are those that a session was saved with.
var twinsHash = sync.OnceValue(func() string {
	sum := sha256.Sum256([]byte(stdlib.Twins))
	return hex.EncodeToString(sum[:8])
})

// directories are made when they are first needed, at the expense of the heap.
type directories struct{ components, twins func() *directory }

func newDirectories(h *value.Heap, scope *eval.Scope) directories {
	return directories{
		components: sync.OnceValue(func() *directory { return newDirectory(h, rootsOf(scope)) }),
		twins: sync.OnceValue(func() *directory {
			twinOf("")
			roots := map[string][]value.Value{}
			for name, f := range twins.byName {
				roots[name] = []value.Value{f}
			}
			return newDirectory(h, roots)
		}),
	}
}

func rootsOf(scope *eval.Scope) map[string][]value.Value {
	if scope == nil {
		return nil
	}
	roots := map[string][]value.Value{}
	for _, ns := range scope.Namespaces {
		for _, d := range ns.Definitions {
			roots[d.Ref()] = []value.Value{d.Value, d.Exported}
		}
	}
	return roots
}

func newDirectory(h *value.Heap, roots map[string][]value.Value) *directory {
	const namingSteps = 16
	c := &directory{map[value.Identity]string{}, map[*instr]string{}, map[string]value.Value{}}
	seen := map[value.Identity]bool{}
	for _, root := range slices.Sorted(maps.Keys(roots)) {
		before := map[string]int{}
		for queue := roots[root]; len(queue) > 0 && h.Step(1) == nil; {
			v := queue[0]
			queue = queue[1:]
			if v.Role() != value.NoCell {
				v, _ = v.Unskipped()
			}
			if v.IsScalar() || v.Kind() < value.KindVector || v.Is(value.KindBuiltin) || seen[v.Identity()] {
				continue
			}
			seen[v.Identity()] = true
			queue = appendHeld(h, queue, v)
			if v.IsCollection() {
				continue
			}
			h.Tick(namingSteps)
			what := whatIs(v)
			name := fmt.Sprintf("%s: %s #%d", root, what, before[what])
			before[what]++
			c.names[v.Identity()], c.values[name] = name, v
			if p, ok := v.Object().(*bytecode.Proto); ok {
				c.codes[p.Entry] = name
			}
		}
	}
	return c
}

func whatIs(v value.Value) string {
	if v.Is(value.KindClosure) {
		return "closure of " + whatIs(v.Code().Value())
	}
	if p, ok := v.Object().(*bytecode.Proto); ok {
		return fmt.Sprintf("%s %d/%d", value.Clip(p.Text, 40), p.Index, p.Captures)
	}
	if r, ok := v.Object().(*eval.Regex); ok {
		return "regex " + value.Clip(r.String(), 40)
	}
	return v.TypeName()
}

// appendHeld appends the values that the frozen v holds, in an order that depends on no address.
func appendHeld(h *value.Heap, to []value.Value, v value.Value) []value.Value {
	switch {
	case v.Is(value.KindVector):
		return slices.AppendSeq(to, h.All(v))
	case v.IsCollection():
		if v.IsRanked() {
			to = append(to, v.Comparator())
		}
		for key, val := range h.InTurn(v) {
			to = append(to, key, val)
		}
		return to
	case v.Is(value.KindClosure):
		return append(append(to, v.Code().Value()), v.Captures()...)
	case v.Is(value.KindNative):
		return append(to, v.Captures()...)
	case v.Role() != value.NoCell:
		return append(to, v.State()...)
	}
	switch o := v.Object().(type) {
	case *bytecode.Proto:
		return append(to, o.Constants...)
	case *suspension:
		return append(to, o.registers...)
	case *value.Exception:
		return append(to, o.Data, o.Cause)
	case value.Container:
		form, _ := stdlib.DescribeObject(h, v)
		return append(to, form.Parts...)
	}
	return to
}

// nameOf returns the name of v, or "".
func (c *directory) nameOf(v value.Value) string {
	if p, ok := v.Object().(*bytecode.Proto); ok {
		return c.codes[p.Entry]
	}
	return c.names[v.Identity()]
}
