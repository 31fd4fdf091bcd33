package install

import (
	"context"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/provider/mcp"
)

const (
	maxTools        = 4096
	maxCatalogTools = 4096
	maxResultBytes  = 16_000_000 // as for capability_result_bytes
	maxTimeoutMS    = 300_000
)

func readMCP(d *Document, n jsondoc.Node) driver {
	most := readCeilings(n, callTimeout(),
		ceiling{name: "max_catalog_tools", value: 128, low: 1, high: maxCatalogTools, hostOnly: true},
		ceiling{name: "max_result_bytes", value: 1_000_000, low: 1, high: maxResultBytes, caps: []limits.Limit{limits.CapabilityResultBytes}})
	via := d.readTransport(n.Need("transport"), milliseconds(most.get("timeout_ms")))
	tools := readTools(n.Need("tools"))
	identity := optional(n.Get("snapshot_identity"), func(n jsondoc.Node) mcp.SnapshotIdentity { return readIdentity(n, tools) })

	narrow := func(config jsondoc.Node, run *limits.Set) recipe {
		narrowed := most.narrow(config, run, "allow", "model_visible")
		granted, allow, visible := grantTools(tools, config)
		settings := func(s *supplies) mcp.Config {
			cfg := via.bind(s)
			cfg.Tools, cfg.Snapshot = granted, identity
			cfg.Timeout = milliseconds(narrowed.get("timeout_ms"))
			cfg.MaxCatalogTools, cfg.MaxResultBytes = int(narrowed.get("max_catalog_tools")), int(narrowed.get("max_result_bytes"))
			if s.warn != nil {
				cfg.Warn = func(text string) { s.warn(s.alias, text) }
			}
			return cfg
		}
		r := recipe{
			config: narrowed.declare(map[string]any{"allow": allow, "model_visible": visible}),
			open:   func(ctx context.Context, s *supplies) (provider.Provider, error) { return mcp.Open(ctx, settings(s)) },
			probe:  func(ctx context.Context, s *supplies) error { return mcp.Probe(ctx, settings(s)) },
		}
		if via.oauth {
			r.authorize = func(ctx context.Context, s *supplies, show func(string)) (err error) {
				s.grant, err = mcp.Authorize(ctx, settings(s), show)
				return err
			}
		}
		return r
	}
	return driver{credentials: via.credentials, secrets: via.secrets, narrow: narrow, preflight: func() error { return mcp.Preflight(via.bind(new(supplies))) }}
}

func readTools(n jsondoc.Node) []mcp.Tool {
	var tools []mcp.Tool
	for upstream, m := range n.Members(maxTools) {
		if upstream == "" || len(upstream) > 128 {
			m.Fail("must have as its key the server's name for a tool, of 1 to 128 bytes")
		}
		m = m.Object("as", "effect", "description", "model_visible", "error_feedback")
		tool := mcp.Tool{
			Upstream: upstream, Name: m.Need("as").ID(),
			Effect:          provider.Effect(m.Need("effect").OneOf(string(provider.Read), string(provider.Write))),
			Description:     m.Get("description").Text(1, 4096),
			ModelVisible:    m.Get("model_visible").Bool(),
			BoundedFeedback: m.Get("error_feedback").OneOf("closed", "bounded") == "bounded",
		}
		if slices.ContainsFunc(tools, func(t mcp.Tool) bool { return t.Name == tool.Name }) {
			m.Get("as").Fail("is also the name of an earlier tool")
		}
		tools = append(tools, tool)
	}
	if len(tools) == 0 {
		n.Fail("must map at least one tool")
	}
	slices.SortFunc(tools, func(a, b mcp.Tool) int { return strings.Compare(a.Name, b.Name) })
	return tools
}

func readIdentity(n jsondoc.Node, tools []mcp.Tool) mcp.SnapshotIdentity {
	n = n.Object("tool", "field")
	return mcp.SnapshotIdentity{
		Tool: n.Need("tool").Match("a key of tools whose effect is read", func(name string) bool {
			return slices.ContainsFunc(tools, func(t mcp.Tool) bool { return t.Upstream == name && t.Effect == provider.Read })
		}),
		Field: n.Need("field").Text(1, 128),
	}
}

// grantTools marks tools as a manifest's allow and model_visible say, and returns both filled in.
func grantTools(tools []mcp.Tool, config jsondoc.Node) (granted []mcp.Tool, allow, visible []string) {
	offered := make([]provider.Capability, len(tools))
	for i, t := range tools {
		offered[i] = provider.Capability{Name: t.Name, Effect: t.Effect, ModelVisible: t.ModelVisible}
	}
	allow, visible = readAllowed(offered, config)
	for _, t := range tools {
		t.Withheld, t.ModelVisible = !slices.Contains(allow, t.Name), slices.Contains(visible, t.Name)
		granted = append(granted, t)
	}
	return granted, allow, visible
}
