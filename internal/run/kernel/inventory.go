package kernel

import (
	"github.com/ptc/ptc/internal/brief"
	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/contract"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/toolgate"
)

// The two texts that describe a mission are hashed, and the order of their keys
// is part of their format. So they are written with canon.Ordered.

func (env *environment) api() *brief.API { return &brief.API{Bundle: env.bundle, Tools: env.tools} }

func schemaMember(key string, schema []byte) canon.Member {
	if schema == nil {
		return canon.Raw(key, []byte("null"))
	}
	schema, _ = canon.JSON(schema) // NewTool has read it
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
	exports := canon.Array(env.api().VisibleExports(), func(d *eval.Definition) []byte {
		kind := "function"
		if d.Constant {
			kind = "constant"
		}
		return canon.Ordered(canon.Text("ref", d.Ref()), canon.Text("kind", kind), canon.Text("call", brief.Form(d)),
			canon.TextOrNull("doc", d.Doc), env.api().Effect(d), canon.TextOrNull("contract", d.Signature))
	})
	tools := canon.Array(env.api().VisibleTools(), func(tool *toolgate.Tool) []byte {
		return canon.Ordered(canon.Text("name", tool.Name), canon.Text("call", "(tool/"+tool.Name+" arguments)"),
			canon.TextOrNull("description", tool.Description), canon.Text("effect", string(tool.Effect)),
			schemaMember("input_schema", tool.InputSchema), schemaMember("output_schema", tool.OutputSchema))
	})
	return string(canon.Ordered(canon.Int("schema_version", 2), canon.Raw("exports", exports), canon.Raw("capabilities", tools), limitsMember(set)))
}

func (env *environment) apiWith(data value.Value) *brief.API {
	api := env.api()
	if !data.IsNil() {
		for key, v := range value.ScratchHeap().Unordered(data) {
			api.More = append(api.More, brief.Entry{
				Kind: "value", Form: "data/" + key.Text(), Effect: canon.Text("effect", string(provider.Read)),
				Contract: canon.Object(canon.Raw("value", contract.TypeOf(v).Describe())),
			})
		}
	}
	return api
}

// API returns what a model may be told of a mission, which must exist.
func (k *Kernel) API(mission string) *brief.API { return k.missions[mission].described() }

// Reach is what a mission's programs can touch, beside its components.
type Reach struct {
	Tools  bool // it has some, visible or not
	Writes bool // one of them is not a read
}

// Reach returns that of a mission, which must exist.
func (k *Kernel) Reach(mission string) Reach {
	env := k.missions[mission]
	return Reach{Tools: len(env.tools) > 0, Writes: env.canWrite()}
}
