package ptc

import (
	"github.com/ptc/ptc/internal/core/catalog"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/toolgate"
)

// A guide tells programs of an Env's tools. It is the whole host of a program that names none, so such runs share one.
type guide struct {
	tools   toolbox
	catalog func() *catalog.Catalog
}

func (g *guide) Grants(name string) bool { return g.tools[name] != nil }

func (g *guide) Catalog() *catalog.Catalog { return g.catalog() }

func (*guide) LastAnswer(string) string { return "" }

// CallTool refuses a tool that reached the program as data.
func (*guide) CallTool(_ *eval.Thread, name string, _ value.Value) (value.Value, error) {
	return value.Nil, stdlib.UnknownTool(nil, name)
}

func catalogOf(tools []Tool) *catalog.Catalog {
	described := make([]catalog.Tool, len(tools))
	for i, t := range tools {
		given := toolgate.Handle(t).Tool()
		described[i] = catalog.Tool{Name: given.Name, Description: given.Description, Effect: string(given.Effect)}
		described[i].Input, described[i].Output = t.schemas()
	}
	return catalog.New(described)
}
