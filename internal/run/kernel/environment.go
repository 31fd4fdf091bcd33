package kernel

import (
	"maps"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/brief"
	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/core/catalog"
	"github.com/ptc/ptc/internal/core/compile/check"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/toolgate"
)

// An environment is the workflow or a mission.
type environment struct {
	place  record.Place
	bundle *bundle.Bundle
	data   value.Value // of a mission
	plain  bool

	reserved []*toolgate.Tool
	tools    map[string]*toolgate.Tool // of providers

	// models are the aliases behind llm-request, and fallback the one for a request that names none.
	models   map[string]*toolgate.Tool
	fallback *toolgate.Tool

	described               func() *brief.API                    // of a mission, with its data
	inventory, modelContext func() string                        // of a mission
	describe                func(tool string) (check.Tool, bool) // likewise
	catalog                 func() *catalog.Catalog              // likewise
}

// tool returns the tool of that name, or nil if env is not granted one.
func (env *environment) tool(name string) *toolgate.Tool {
	for _, tool := range env.reserved {
		if tool.Name == name {
			return tool
		}
	}
	return env.tools[name]
}

// Grants implements part of eval.Host.
func (env *environment) Grants(name string) bool { return env.tool(name) != nil }

func (env *environment) String() string {
	if env.place == record.Workflow {
		return "the workflow"
	}
	return "the mission " + string(env.place)
}

func (env *environment) canWrite() bool {
	for _, tool := range env.tools {
		if tool.Effect != provider.Read {
			return true
		}
	}
	return false
}

func (env *environment) grant(tool *toolgate.Tool, from *Provider) error {
	if isReserved(tool.Name) || tool.Name == provider.ModelRequest && !from.Model {
		return diag.New(diag.SelectionInvalid, "the provider %s names a tool %s, which is reserved", from.Alias, tool.Name)
	}
	if env.tools[tool.Name] != nil && !from.Model {
		return diag.New(diag.SelectionInvalid, "%v gets a tool named %s from %s and from another provider", env, tool.Name, from.Alias).
			WithHint(`leave it out of one provider's "allow", or give it another "as" in the host document`)
	}
	if env.tools == nil {
		env.tools, env.models = map[string]*toolgate.Tool{}, map[string]*toolgate.Tool{}
	}
	env.tools[tool.Name] = tool
	if from.Model {
		tool.Alias, tool.Revision, env.models[from.Alias] = from.Alias, from.Revision, tool
		tool.Selector, tool.MaxCalls = from.Selector, from.MaxCalls
		if from.Default {
			env.fallback = tool
		}
	}
	return nil
}

func (env *environment) checkRequirements() error {
	for _, export := range env.bundle.Exports() {
		for _, tool := range export.Tools {
			if !env.Grants(tool) {
				return diag.New(diag.CapabilityRequirementMissing, "%s needs tool/%s, which %v is not granted", export.Ref(), tool, env).
					WithHint("%s", env.grantAdvice(tool))
			}
		}
	}
	return nil
}

func (env *environment) grantAdvice(tool string) string {
	granted := slices.Sorted(maps.Keys(env.tools))
	switch near := fault.Nearest(tool, granted); {
	case isReserved(tool) || tool == provider.ModelRequest && env.place != record.Workflow:
		return "only the workflow can call it"
	case tool == provider.ModelRequest:
		return `select a model under "providers"."workflow" in the manifest`
	case near != "":
		return "did you mean tool/" + near + "?"
	case granted != nil:
		return "its tools are " + strings.Join(granted, ", ")
	case env.place == record.Workflow:
		return `select the tool's provider under "providers" in the manifest; MCP and wasm tools go only to a mission, where kernel/eval can run a program`
	}
	return `select the tool's provider under "providers"."mission" in the manifest, and name it in the mission's own "providers"`
}
