package kernel

import (
	"github.com/ptc/ptc/internal/core/catalog"
	"github.com/ptc/ptc/internal/toolgate"
)

// Catalog implements part of catalog.Guide. A model reads what comes of it, so it has no hidden tool.
func (env *environment) Catalog() *catalog.Catalog {
	if env.catalog != nil {
		return env.catalog()
	}
	return env.newCatalog() // the workflow's tools are few, and a Session may add to them
}

func (env *environment) newCatalog() *catalog.Catalog {
	var tools []catalog.Tool
	for _, tool := range env.api().VisibleTools() {
		tools = append(tools, catalog.Tool{
			Name: tool.Name, Description: tool.Description, Effect: string(tool.Effect),
			Input: tool.InputSchema, Output: tool.OutputSchema, Enveloped: !env.plain,
		})
	}
	return catalog.New(tools)
}

// LastAnswer implements the rest.
func (c *caller) LastAnswer(tool string) string { return c.answers.Last(string(c.place), tool) }

// noteAnswer keeps the outline of an answer, whether it came from the tool, a record or a journal.
func noteAnswer(call *toolgate.Call, next toolgate.Gate) error {
	err := next.Pass(call)
	if err == nil && call.Tool.ModelVisible {
		callerOf(call.Thread).answers.Note(call.Mission, call.Tool.Name, call.Result)
	}
	return err
}
