package kernel

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/contract"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/toolgate"
)

// The two texts that describe a mission are hashed, and the order of their keys
// is part of their format. So they are written with canon.Ordered.

func (env *environment) visibleTools() []*toolgate.Tool {
	var tools []*toolgate.Tool
	for _, name := range slices.Sorted(maps.Keys(env.tools)) {
		if env.tools[name].ModelVisible {
			tools = append(tools, env.tools[name])
		}
	}
	return tools
}

// ToolNames implements eval.ToolLister. A model reads the hint, so it names no hidden tool.
func (env *environment) ToolNames() (names []string) {
	for _, tool := range env.visibleTools() {
		names = append(names, tool.Name)
	}
	return names
}

func (env *environment) visibleExports() []*eval.Definition {
	return slices.DeleteFunc(slices.Clone(env.bundle.Exports()), func(d *eval.Definition) bool { return d.Discoverable })
}

// effect returns the worst of an export's own effect and those of its tools.
func (env *environment) effect(d *eval.Definition) canon.Member {
	effects := provider.Effects()
	worst := slices.Index(effects, provider.Effect(d.Effect))
	for _, name := range d.Tools {
		if tool := env.tools[name]; tool != nil {
			worst = max(worst, slices.Index(effects, tool.Effect))
		}
	}
	return canon.Text("effect", string(effects[worst]))
}

// callForm returns how an export is used: "(shop/total n)", with each arity if it has several.
func callForm(d *eval.Definition) string { return strings.Join(d.Forms(), " ") }

func orNull(json []byte) []byte {
	if json == nil {
		return []byte("null")
	}
	return json
}

func schemaMember(key string, schema []byte) canon.Member {
	schema, _ = canon.JSON(orNull(schema)) // NewTool has read it
	return canon.Raw(key, schema)
}

func limitsMember(set *limits.Set) canon.Member {
	var members []canon.Member
	for _, l := range [...]limits.Limit{
		limits.EvaluationTimeout, limits.ParallelTimeout, limits.SubordinateSourceBytes, limits.SubordinateSourceChecks,
		limits.MissionCapabilityCalls, limits.MissionCapabilityCallsPerName, limits.CapabilityArgumentBytes, limits.CapabilityResultBytes,
	} {
		members = append(members, canon.Int(l.String(), set[l]))
	}
	return canon.Raw("limits", canon.Ordered(members...))
}

func (env *environment) writeInventory(set *limits.Set) string {
	exports := canon.Array(env.visibleExports(), func(d *eval.Definition) []byte {
		kind := "function"
		if d.Constant {
			kind = "constant"
		}
		return canon.Ordered(canon.Text("ref", d.Ref()), canon.Text("kind", kind), canon.Text("call", callForm(d)),
			canon.TextOrNull("doc", d.Doc), env.effect(d), canon.TextOrNull("contract", d.Signature))
	})
	tools := canon.Array(env.visibleTools(), func(tool *toolgate.Tool) []byte {
		return canon.Ordered(canon.Text("name", tool.Name), canon.Text("call", "(tool/"+tool.Name+" arguments)"),
			canon.TextOrNull("description", tool.Description), canon.Text("effect", string(tool.Effect)),
			schemaMember("input_schema", tool.InputSchema), schemaMember("output_schema", tool.OutputSchema))
	})
	return string(canon.Ordered(canon.Int("schema_version", 2), canon.Raw("exports", exports), canon.Raw("capabilities", tools), limitsMember(set)))
}

// An entry is one thing in a model context.
type entry struct {
	kind, form, docs string
	contract         []byte
	effect           canon.Member
}

func (env *environment) writeModelContext(set *limits.Set) string {
	var entries []entry
	var namespaces []string
	for _, d := range env.visibleExports() {
		entries, namespaces = append(entries, env.exportEntry(d)), append(namespaces, d.Namespace)
	}
	for _, tool := range env.visibleTools() {
		entries = append(entries, toolEntry(tool))
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.form, b.form) })
	slices.Sort(namespaces)
	return string(canon.Ordered(canon.Int("schema_version", 2),
		canon.Raw("namespaces", canon.Array(slices.Compact(namespaces), func(name string) []byte {
			return canon.Ordered(canon.Text("namespace", name), canon.TextOrNull("doc", env.bundle.Scope().Namespace(name).Doc))
		})),
		canon.Raw("entries", canon.Array(entries, func(e entry) []byte {
			return canon.Ordered(canon.Text("kind", e.kind), canon.Text("form", e.form),
				canon.Raw("contract", orNull(e.contract)), e.effect, canon.TextOrNull("docs", e.docs))
		})),
		limitsMember(set)))
}

func (env *environment) exportEntry(d *eval.Definition) entry {
	e := entry{kind: "call", form: callForm(d), docs: d.Doc, effect: env.effect(d)}
	// Only an export without a signature fails to parse: the others were read when they compiled.
	if d.Constant {
		e.kind = "value"
		if t, err := contract.ParseType(d.Signature); err == nil {
			e.contract = canon.Object(canon.Raw("value", t.Describe()))
		}
	} else if s, err := contract.ParseSignature(d.Signature); err == nil {
		e.contract = s.Describe()
	}
	return e
}

func toolEntry(tool *toolgate.Tool) entry {
	signature := contract.ToolSignature(tool.Input, tool.Output)
	var required []string
	for _, f := range signature.Params[0].Type.Fields() {
		if f.Required {
			required = append(required, fmt.Sprintf("%s %s", canon.AppendString(nil, f.Name), f.Name))
		}
	}
	return entry{
		kind: "call", form: fmt.Sprintf("(tool/%s {%s})", tool.Name, strings.Join(required, ", ")),
		docs: tool.Description, contract: signature.Describe(), effect: canon.Text("effect", string(tool.Effect)),
	}
}

// Reach is what a mission's programs can touch, beside its components.
type Reach struct {
	Data   []string // the keys under data/, sorted
	Tools  bool     // it has some, visible or not
	Writes bool     // one of them is not a read
}

// Reach returns that of a mission, which must exist.
func (k *Kernel) Reach(mission string) Reach {
	env := k.missions[mission]
	r := Reach{Tools: len(env.tools) > 0}
	for _, tool := range env.tools {
		r.Writes = r.Writes || tool.Effect != provider.Read
	}
	for key, v := range scratchHeap().Unordered(env.data) {
		if !v.IsNil() {
			r.Data = append(r.Data, key.Text())
		}
	}
	slices.Sort(r.Data)
	return r
}
