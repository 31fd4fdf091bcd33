package ptc

import (
	"context"

	"github.com/ptc/ptc/internal/brief"
	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/contract"
	"github.com/ptc/ptc/internal/core/goval"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/toolgate"
)

// Prompt returns the text that tells a model how to write programs for e: the language in
// brief, and then its tools, funcs, components and data. It is worded as that of the command ptc mcp.
func (e *Env) Prompt() string { return e.prompt() }

func promptOf(c *Config) string {
	api := brief.API{Bundle: (*bundle.Bundle)(c.Components), Tools: map[string]*toolgate.Tool{}}
	for _, t := range c.Tools {
		described := toolgate.Handle(t).Tool().Capability
		described.InputSchema, described.OutputSchema = t.schemas()
		api.Tools[t.Name()], _ = toolgate.NewTool(described) // New has read the schemas that are not ours
	}
	for _, f := range c.Funcs {
		api.More = append(api.More, funcEntry(f))
	}
	if c.Input != nil {
		for _, f := range typeOf(goval.Schema(c.Input)).Fields() {
			api.More = append(api.More, entry("value", "data/"+f.Name, "", canon.Object(canon.Raw("value", f.Type.Describe()))))
		}
	}
	text, err := brief.Reference(context.Background(), api.Context(canon.Bool("plain", true)))
	if err != nil {
		return "The API could not be described: " + err.Error()
	}
	return text
}

func funcEntry(f Func) brief.Entry {
	signature := contract.Signature{Returns: typeOf(goval.Schema(f.fn.Result))}
	for i, param := range f.fn.Params {
		signature.Params = append(signature.Params, contract.Field{Name: goval.ParamName(i), Type: typeOf(goval.ArgumentSchema(param))})
	}
	return entry("function", f.fn.Builtin.Forms()[0], f.doc, signature.Describe())
}

func entry(kind, form, docs string, contract []byte) brief.Entry {
	return brief.Entry{Kind: kind, Form: form, Docs: docs, Contract: contract, Effect: canon.Text("effect", string(provider.Unknown))}
}

// typeOf reads a schema of our own making.
func typeOf(schema []byte) *contract.Type {
	s, _ := contract.ToolSchema(schema)
	return s.Type()
}
