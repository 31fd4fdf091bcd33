package install

import (
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/provider"
)

// readAllowed reads a manifest's allow and model_visible, which choose among
// the tools that the host offers, and returns both filled in.
func readAllowed(tools []provider.Capability, config jsondoc.Node) (allow, visible []string) {
	names := func(keep func(provider.Capability) bool) []string {
		kept := []string{}
		for _, t := range tools {
			if keep(t) {
				kept = append(kept, t.Name)
			}
		}
		return kept
	}
	subset := func(key string, least int, of []string, what string) []string {
		return or(config.Get(key), of, func(n jsondoc.Node) []string {
			what += ": [" + strings.Join(of, " ") + "]"
			chosen := distinct(n, least, maxTools, func(n jsondoc.Node) string {
				return n.Match(what, func(name string) bool { return slices.Contains(of, name) })
			})
			slices.Sort(chosen)
			return chosen
		})
	}
	writers := names(func(t provider.Capability) bool { return t.Effect == provider.Write })
	if len(writers) > 0 && !config.Get("allow").Present() {
		config.Get("allow").Fail("is required, because %s can write", writers[0]).WithHint("list the public names of the tools that missions may call")
	}
	allow = subset("allow", 1, names(func(provider.Capability) bool { return true }), "the public name of a mapped tool")
	visible = subset("model_visible", 0, names(func(t provider.Capability) bool { return t.ModelVisible && slices.Contains(allow, t.Name) }),
		"an allowed tool that the host makes model_visible (a manifest only hides, so set it in the host document)")
	return allow, visible
}

// narrowTools returns the tools that config allows, as visible as it makes them, and its two keys filled in.
func narrowTools(tools []provider.Capability, config jsondoc.Node) (granted []provider.Capability, declared map[string]any) {
	allow, visible := readAllowed(tools, config)
	for _, t := range tools {
		t.ModelVisible = slices.Contains(visible, t.Name)
		if slices.Contains(allow, t.Name) {
			granted = append(granted, t)
		}
	}
	return granted, map[string]any{"allow": allow, "model_visible": visible}
}
