package stdlib

import (
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/core/catalog"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

func apropos(t *eval.Thread, a eval.Args) (value.Value, error) {
	const longestDoc = 1 << 20 // no source is longer
	text, err := refArg(t, a)
	if err != nil || len(text) > longestDoc || strings.TrimSpace(text) == "" {
		return value.EmptyVector, err
	}
	exports := exportsIn(t, namespaceNames(t)...)
	best, err := printBestMatches(t, exports, text)
	if err != nil {
		return value.Nil, err
	}
	rest := slices.DeleteFunc(mentioning(t, exports, text), func(name string) bool { return slices.Contains(best, name) })
	if len(best)+len(rest) == 0 {
		if advice := catalog.Of(t.Host).Nothing(&t.Meter); advice != "" {
			return value.EmptyVector, t.Print(advice + "\n")
		}
	}
	return stringVector(t, append(best, rest...))
}

// printBestMatches ranks the tools and exports, and returns the names of those that it prints.
func printBestMatches(t *eval.Thread, exports []*eval.Definition, query string) (refs []string, err error) {
	var functions []catalog.Entry
	for _, d := range exports {
		entry, err := catalog.Function(&t.Meter, d.Ref(), strings.Join(d.Forms(), " "), d.Doc)
		if err != nil {
			return nil, err
		}
		functions = append(functions, entry)
	}
	found, err := catalog.Of(t.Host).Search(&t.Meter, functions, query)
	if err != nil || len(found.Best) == 0 {
		return nil, err
	}
	listing, err := found.Listing(&t.Meter)
	if err != nil {
		return nil, err
	}
	for _, entry := range found.Best {
		refs = append(refs, entry.Ref)
	}
	return refs, t.Print(listing + "\n")
}

// mentioning returns the sorted exports and builtins whose name or documentation contains text.
func mentioning(t *eval.Thread, exports []*eval.Definition, text string) (found []string) {
	lower := func(s string) string {
		if t.Step(1+len(s)/8) != nil || t.Alloc(16+2*len(s)) != nil {
			return ""
		}
		return strings.ToLower(s)
	}
	text = lower(text)
	if t.Err() != nil {
		return nil
	}
	consider := func(name, doc string) {
		if strings.Contains(lower(name), text) || strings.Contains(lower(doc), text) {
			found = append(found, name)
		}
	}
	for _, d := range exports {
		consider(d.Ref(), d.Doc)
	}
	for _, topic := range t.Builtins.Topics() {
		for i := range topic.Builtins {
			consider(topic.Builtins[i].Name, topic.Builtins[i].Doc)
		}
	}
	for _, f := range eval.SpecialForms {
		consider(f.Name, f.Doc)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// toolDocumentation returns the entry of a tool, whose name may lack its tool/.
func toolDocumentation(t *eval.Thread, ref string) string {
	name, isTool := strings.CutPrefix(ref, catalog.Prefix)
	tools := catalog.Of(t.Host)
	if tool := tools.Tool(name); tool != nil {
		text, _ := tool.Doc(&t.Meter, t.Host.(catalog.Guide).LastAnswer(name)) // its caller checks the meter
		return text
	}
	if !isTool || tools.Len() == 0 || t.Step(100*tools.Len()) != nil {
		return ""
	}
	name = value.Clip(name, 80)
	return "No documentation found for " + catalog.Prefix + name + "; " + tools.Advice(name)
}

// toolRefs returns the tools that dir lists for "tool", or for the name of a server.
func toolRefs(t *eval.Thread, name string) []string {
	server := strings.TrimPrefix(name, catalog.Prefix)
	if name == "tool" {
		server = ""
	} else if server == "" {
		return nil
	}
	return catalog.Of(t.Host).Refs(&t.Meter, server)
}
