package install

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/contract"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/provider/wasm"
)

const maxFolders = 16

func readWasm(d *Document, n jsondoc.Node) driver {
	most := readCeilings(n, callTimeout(),
		ceiling{name: "memory_bytes", value: 64 << 20, low: 64 << 10, high: 2 << 30},
		callBytes("max_result_bytes", 1_000_000, limits.CapabilityResultBytes))
	installed := wasm.Config{
		Module: d.path(n.Need("module")),
		Digest: n.Need("sha256").Match(`"sha256:" and 64 lower-case hex digits`, canon.IsDigest),
	}
	tools := readWasmTools(n.Need("tools"))
	grants := n.Get("grants").Object("folders", "clock")
	installed.Sandbox.Clock = grants.Get("clock").Bool()
	installed.Sandbox.Folders = readNamed(grants.Get("folders"), maxFolders, func(_ string, n jsondoc.Node) string { return d.path(n) })

	narrow := func(config jsondoc.Node, run *limits.Set) recipe {
		narrowed := most.narrow(config, run, "allow", "model_visible")
		granted, declared := narrowTools(tools, config)
		cfg := installed
		cfg.Tools = granted
		cfg.Sandbox.Timeout = milliseconds(narrowed.get("timeout_ms"))
		cfg.Sandbox.MemoryBytes, cfg.Sandbox.MaxResultBytes = narrowed.get("memory_bytes"), int(narrowed.get("max_result_bytes"))
		return recipe{
			config: narrowed.declare(declared),
			open:   func(ctx context.Context, _ *supplies) (provider.Provider, error) { return wasm.Open(ctx, cfg) },
			probe:  func(ctx context.Context, _ *supplies) error { return wasm.Probe(ctx, cfg) },
		}
	}
	return driver{narrow: narrow, preflight: func() error { return wasm.Preflight(installed) }}
}

func readWasmTools(n jsondoc.Node) []provider.Capability {
	var tools []provider.Capability
	for _, tool := range readNamed(n, maxTools, readWasmTool) {
		tools = append(tools, tool)
	}
	if len(tools) == 0 {
		n.Fail("must name at least one tool")
	}
	slices.SortFunc(tools, func(a, b provider.Capability) int { return strings.Compare(a.Name, b.Name) })
	return tools
}

func readWasmTool(name string, n jsondoc.Node) provider.Capability {
	n = n.Object("effect", "description", "model_visible", "input_schema", "output_schema")
	input := n.Get("input_schema")
	tool := provider.Capability{
		Name:         name,
		Effect:       provider.Effect(n.Need("effect").OneOf(string(provider.Read), string(provider.Write))),
		Description:  n.Get("description").Text(1, 4096),
		ModelVisible: n.Get("model_visible").Bool(),
		InputSchema:  or(input, nil, readToolSchema),
		OutputSchema: or(n.Get("output_schema"), nil, readToolSchema),
	}
	input.Get("type").OneOf("object")
	refuseHyphens(input)
	return tool
}

// readToolSchema refuses a keyword that the gate would pass over: an untrusted
// guest can't be left to check it.
func readToolSchema(n jsondoc.Node) json.RawMessage {
	raw := n.RawObject()
	if raw == nil {
		return nil
	}
	schema, err := canon.JSON(raw)
	if err == nil {
		err = contract.WithinSubset(schema)
	}
	if err != nil {
		n.Fail("is not a schema that can be enforced: %v", err)
	}
	return schema
}

// refuseHyphens finds a property that no call could pass.
func refuseHyphens(schema jsondoc.Node) {
	if !schema.Present() {
		return
	}
	for name, property := range schema.Get("properties").Members(jsondoc.MaxNodes) {
		if strings.Contains(name, "-") {
			property.Fail("cannot be passed by a keyword, in which every - becomes _").
				WithHint("name it %q", strings.ReplaceAll(name, "-", "_"))
		}
		refuseHyphens(property)
	}
	refuseHyphens(schema.Get("items"))
}
