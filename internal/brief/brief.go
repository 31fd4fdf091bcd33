// Package brief tells a model what its programs can call, in the words of the library agent.prompt.
package brief

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/compile"
	"github.com/ptc/ptc/internal/core/contract"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/machine"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/toolgate"
)

// An API is what programs can call.
type API struct {
	Bundle *bundle.Bundle
	Tools  map[string]*toolgate.Tool
	More   []Entry
}

// An Entry is one thing in a model context.
type Entry struct {
	Kind, Form, Docs string
	Contract         []byte // nil if it has none
	Effect           canon.Member
}

// VisibleTools returns the tools that a model is told of, by name.
func (a *API) VisibleTools() []*toolgate.Tool {
	var tools []*toolgate.Tool
	for _, name := range slices.Sorted(maps.Keys(a.Tools)) {
		if a.Tools[name].ModelVisible {
			tools = append(tools, a.Tools[name])
		}
	}
	return tools
}

// VisibleExports returns the definitions that it is told of.
func (a *API) VisibleExports() []*eval.Definition {
	return slices.DeleteFunc(slices.Clone(a.Bundle.Exports()), func(d *eval.Definition) bool { return d.Discoverable })
}

// Effect returns the worst of an export's own effect and those of its tools.
func (a *API) Effect(d *eval.Definition) canon.Member {
	effects := provider.Effects()
	worst := slices.Index(effects, provider.Effect(d.Effect))
	for _, name := range d.Tools {
		if tool := a.Tools[name]; tool != nil {
			worst = max(worst, slices.Index(effects, tool.Effect))
		}
	}
	return canon.Text("effect", string(effects[worst]))
}

// Form returns how an export is used: "(shop/total n)", with each arity if it has several.
func Form(d *eval.Definition) string { return strings.Join(d.Forms(), " ") }

// Context returns the JSON of a model context, which ends with last. It is hashed, so the order of its keys is part of its format.
func (a *API) Context(last canon.Member) string {
	entries := slices.Clone(a.More)
	var namespaces []string
	for _, d := range a.VisibleExports() {
		entries, namespaces = append(entries, a.exportEntry(d)), append(namespaces, d.Namespace)
	}
	for _, tool := range a.VisibleTools() {
		entries = append(entries, toolEntry(tool))
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Form, b.Form) })
	slices.Sort(namespaces)
	return string(canon.Ordered(canon.Int("schema_version", 2),
		canon.Raw("namespaces", canon.Array(slices.Compact(namespaces), func(name string) []byte {
			return canon.Ordered(canon.Text("namespace", name), canon.TextOrNull("doc", a.Bundle.Scope().Namespace(name).Doc))
		})),
		canon.Raw("entries", canon.Array(entries, Entry.json)),
		last))
}

func (e Entry) json() []byte {
	if e.Contract == nil {
		e.Contract = []byte("null")
	}
	return canon.Ordered(canon.Text("kind", e.Kind), canon.Text("form", e.Form),
		canon.Raw("contract", e.Contract), e.Effect, canon.TextOrNull("docs", e.Docs))
}

func (a *API) exportEntry(d *eval.Definition) Entry {
	e := Entry{Kind: "call", Form: Form(d), Docs: d.Doc, Effect: a.Effect(d)}
	// Only an export without a signature fails to parse: the others were read when they compiled.
	if d.Constant {
		e.Kind = "value"
		if t, err := contract.ParseType(d.Signature); err == nil {
			e.Contract = canon.Object(canon.Raw("value", t.Describe()))
		}
	} else if s, err := contract.ParseSignature(d.Signature); err == nil {
		e.Contract = s.Describe()
	}
	return e
}

func toolEntry(tool *toolgate.Tool) Entry {
	signature := contract.ToolSignature(tool.Input, tool.Output)
	var required []string
	for _, f := range signature.Params[0].Type.Fields() {
		if f.Required {
			required = append(required, fmt.Sprintf("%s %s", canon.AppendString(nil, f.Name), f.Name))
		}
	}
	return Entry{
		Kind: "call", Form: fmt.Sprintf("(tool/%s {%s})", tool.Name, strings.Join(required, ", ")),
		Docs: tool.Description, Contract: signature.Describe(), Effect: canon.Text("effect", string(tool.Effect)),
	}
}

// Language returns the part of a Reference that comes before the API.
var Language = sync.OnceValues(func() (string, error) {
	text, err := Reference(context.Background(), new(API).Context(canon.Bool("plain", false)))
	return text[:max(strings.LastIndex(text, "\n\n"), 0)], err
})

// Reference returns the language in brief, and then the API of a model context. So one text describes them to every model.
func Reference(ctx context.Context, modelContext string) (string, error) {
	libraries, err := bundle.Libraries("agent.prompt")
	if err != nil {
		return "", err
	}
	b, err := bundle.Build(ctx, libraries...)
	if err != nil {
		return "", err
	}
	// The text is the host's own, so these only stop a mistake.
	settings := &eval.Settings{Scope: b.Scope(), Limits: meter.Limits{Timeout: time.Minute, HeapBytes: 1 << 30}, ResultBytes: 1 << 30}
	program, err := compile.Program(ctx, "(agent.prompt/reference data/context)", settings)
	if err != nil {
		return "", err
	}
	h := value.NewHeap(ctx, meter.Limits{})
	data := h.Assoc(value.EmptyMap, value.FrozenString("context"), value.FrozenString(modelContext))
	if err := h.Freeze(data); err != nil {
		return "", err
	}
	r, err := machine.Run(ctx, program, data, settings)
	if err != nil {
		return "", err
	}
	return r.Value.Text(), nil
}
