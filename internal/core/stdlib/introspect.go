package stdlib

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ptc/ptc/internal/core/catalog"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

var introspection = []eval.Builtin{{
	Name:     "dir",
	Args:     "[] [ns]",
	Doc:      "Returns the sorted namespaces of the components in reach, or the exports of one. Given \"tool\" or the name of a server, it returns tools.",
	Examples: examples{{Source: `(dir "no.such.component")`, Want: `[]`}},
	Fn:       listExports,
	Traits:   takesName,
}, {
	Name:     "apropos",
	Args:     "[text]",
	Doc:      "Prints the 15 tools and exports that best match the words of text, with how to call each. Returns their names, and then the other exports and builtins whose name or documentation contains text, sorted. Letter case does not matter.",
	Examples: examples{{Source: `(apropos "PARSE-LINES")`, Want: `["json/parse-lines"]`}},
	Fn:       apropos,
	Traits:   hasEffects,
}, {
	Name:     "doc",
	Args:     "[ref]",
	Doc:      "Prints how to call a tool, an export or a builtin, and what it does. Where a tool declares no result, it outlines the last one.",
	Examples: examples{{Source: `(doc map)`, Want: `nil`}},
	Fn:       refPrinter(documentationOf, "No documentation found for "),
	Traits:   takesName,
}, {
	Name:     "source",
	Args:     "[ref]",
	Doc:      "Prints the form that defines an export, or a private helper that an export uses.",
	Examples: examples{{Source: `(source "no.such/export")`, Want: `nil`}},
	Fn:       refPrinter(sourceOfRef, "No source available for "),
	Traits:   takesName,
}, {
	Name:     "export-meta",
	Args:     "[ref]",
	Doc:      "Returns a map of an export's name, call form, documentation, signature and effect; nil for anything else.",
	Examples: examples{{Source: `(export-meta "map")`, Want: `nil`}},
	Fn:       exportMeta,
	Traits:   takesName,
}, {
	Name: "describe",
	Args: "[x] [x options]",
	Doc:  "Outlines data: its types, keys, ranges and examples. The options are :paths (false), :depth (1) and :sample (3).",
	Examples: examples{
		{Source: `(describe [1 "a"])`, Want: `{:count 2 :item_types {"integer" 1 "string" 1} :scanned 2 :type "vector"}`},
		{Source: `(get-in (describe [{"n" 1} {"n" 5} {}]) [:keys "n" :range])`, Want: `{:max 5 :min 1}`},
	},
	Fn: describeData,
}}

// refArg returns the first argument, which names something.
func refArg(t *eval.Thread, a eval.Args) (string, error) {
	if name, isTool := ToolName(a[0]); isTool {
		return catalog.Prefix + name, t.Alloc(16 + len(name))
	}
	if !a[0].Is(value.KindString) && !a[0].Is(value.KindSymbol) {
		return "", a.Want(0, "a string or a symbol")
	}
	return a[0].Text(), t.Scan(a[0].Len())
}

// sortedNames returns the keys of one of a scope's tables.
func sortedNames[T any](t *eval.Thread, table map[string]T) []string {
	if t.Step(8*len(table)) != nil || t.AllocEach(len(table), 48) != nil {
		return nil
	}
	return slices.Sorted(maps.Keys(table))
}

func namespaceNames(t *eval.Thread) []string {
	if t.Scope == nil {
		return nil
	}
	return sortedNames(t, t.Scope.Namespaces)
}

// mayCall reports whether d is an export whose tools the program has been granted.
func mayCall(t *eval.Thread, d *eval.Definition) bool {
	if d == nil || d.Private || t.Step(1+len(d.Tools)) != nil {
		return false
	}
	return !slices.ContainsFunc(d.Tools, func(tool string) bool { return t.Host == nil || !t.Host.Grants(tool) })
}

// exportsIn returns the exports of the named namespaces that the program may call.
func exportsIn(t *eval.Thread, names ...string) (exports []*eval.Definition) {
	for _, name := range names {
		if ns := t.Scope.Namespace(name); ns != nil {
			for _, member := range sortedNames(t, ns.Definitions) {
				if d := ns.Definitions[member]; mayCall(t, d) {
					exports = append(exports, d)
				}
			}
		}
	}
	return exports
}

// definitionAt returns what ref names in the scope, private or not, or nil.
func definitionAt(t *eval.Thread, ref string) *eval.Definition {
	name, member := eval.Split(ref)
	if ns := t.Scope.Namespace(name); ns != nil {
		return ns.Definitions[member]
	}
	return nil
}

func stringVector(t *eval.Thread, texts []string) (value.Value, error) {
	out, _ := t.NewBuilder(len(texts))
	for _, s := range texts {
		out.Add(t.NewString(s))
	}
	return out.Done()
}

func listExports(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 0 {
		return stringVector(t, namespaceNames(t))
	}
	name, err := refArg(t, a)
	if err != nil {
		return value.Nil, err
	}
	var refs []string
	for _, d := range exportsIn(t, name) {
		refs = append(refs, d.Ref())
	}
	if refs == nil {
		refs = toolRefs(t, name)
	}
	return stringVector(t, refs)
}

// refPrinter returns a builtin that prints what find has on a ref, or says that it has nothing.
func refPrinter(find func(t *eval.Thread, ref string) string, miss string) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		ref, err := refArg(t, a)
		if err != nil {
			return value.Nil, err
		}
		text := find(t, ref)
		if text == "" {
			text = miss + strconv.Quote(value.Clip(ref, 200)) + "."
		}
		if t.Alloc(len(text)) != nil || t.Scan(len(text)) != nil {
			return value.Nil, t.Err()
		}
		return value.Nil, t.Print(text + "\n")
	}
}

func documentationOf(t *eval.Thread, ref string) string {
	entry := func(forms []string, notes ...string) string {
		for _, note := range notes {
			if note != "" {
				forms = append(forms, "  "+note)
			}
		}
		return strings.Join(forms, "\n")
	}
	if d := definitionAt(t, ref); mayCall(t, d) {
		return entry(d.Forms(), d.Signature, d.Doc)
	}
	if b := t.Builtins.Lookup(ref); b != nil {
		notes := []string{b.Doc}
		for _, e := range b.Examples {
			notes = append(notes, e.Source+" ;=> "+e.Want)
		}
		return entry(b.Forms(), notes...)
	}
	for _, f := range eval.SpecialForms {
		if f.Name == ref {
			return entry([]string{"(" + f.Name + " " + f.Parts + ")"}, f.Doc)
		}
	}
	if ns := t.Scope.Namespace(ref); ns != nil {
		return entry([]string{ns.Name}, ns.Doc)
	}
	return toolDocumentation(t, ref)
}

// sourceOfRef shows only what the program could run: its exports, and all that they use.
func sourceOfRef(t *eval.Thread, ref string) string {
	wanted := definitionAt(t, ref)
	if wanted == nil {
		return ""
	}
	seen := map[*eval.Definition]bool{}
	for pending := exportsIn(t, wanted.Namespace); len(pending) > 0 && t.Step(1) == nil; pending = pending[1:] {
		d := pending[0]
		if d == wanted {
			return d.Source
		}
		if !seen[d] && d.Namespace == wanted.Namespace && t.AllocEach(1+len(d.Uses), 32) == nil {
			seen[d], pending = true, append(pending, d.Uses...)
		}
	}
	return ""
}

// A keywordMap builds a map whose keys are constant keywords.
type keywordMap struct{ value.MapBuilder }

func newKeywordMap(t *eval.Thread) keywordMap { return keywordMap{t.NewMapBuilder(value.EmptyMap)} }

func (m keywordMap) set(name string, v value.Value) { m.Put(value.FrozenKeyword(name), v) }

func (m keywordMap) setInt(name string, n int) { m.set(name, value.Int(int64(n))) }

func exportMeta(t *eval.Thread, a eval.Args) (value.Value, error) {
	ref, err := refArg(t, a)
	d := definitionAt(t, ref)
	if err != nil || !mayCall(t, d) {
		return value.Nil, err
	}
	kind, contract, visibility, effect := "function", "signature", "prompt", d.Effect
	if d.Constant {
		kind, contract = "constant", "type"
	}
	if d.Discoverable {
		visibility = "discoverable"
	}
	if len(d.Tools) > 0 && effect != "write" {
		effect = "unknown" // what a tool does depends on who provides it
	}
	m := newKeywordMap(t)
	m.set("ref", t.NewString(ref))
	m.set("namespace", t.NewString(d.Namespace))
	m.set("symbol", t.NewString(d.Name))
	m.set("kind", t.NewKeyword(kind))
	m.set("call", t.NewString(strings.Join(d.Forms(), " ")))
	m.set("visibility", t.NewKeyword(visibility))
	m.set("effect", t.NewKeyword(effect))
	m.set("doc", value.Nil)
	if d.Doc != "" {
		m.set("doc", t.NewString(d.Doc))
	}
	if d.Signature != "" {
		m.set(contract, t.NewString(d.Signature))
	}
	if err := addParameters(t, m, d.Params); err != nil {
		return value.Nil, err
	}
	return m.Done()
}

// addParameters sets :arity and :params. With several arities, each is a vector of what it would be for one.
func addParameters(t *eval.Thread, m keywordMap, written []string) error {
	if len(written) == 0 {
		return nil
	}
	arities, lists := value.EmptyVector, value.EmptyVector
	for _, params := range written {
		forms, err := syntax.Read(&t.Heap, &fault.Source{Text: params})
		if err != nil {
			return err
		}
		names := make([]string, len(forms))
		for i := range forms {
			names[i] = syntax.Print(forms[i : i+1])
		}
		arity := value.Int(int64(len(names)))
		if slices.Contains(names, "&") {
			arity = value.FrozenKeyword("variadic")
		}
		list, _ := stringVector(t, names)
		t.Hold(list)
		arities, lists = t.Conj(arities, arity), t.Conj(lists, list)
	}
	if len(written) == 1 {
		arities, lists = arities.At(0), lists.At(0)
	}
	m.set("arity", arities)
	m.set("params", lists)
	return nil
}
