package mcp

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/provider"
)

const maxInstructionBytes = 16 << 10

// Instructions returns what the server said about how to use it.
func (s *Server) Instructions() string {
	return s.cfg.quote(s.session.Load().InitializeResult().Instructions, maxInstructionBytes)
}

// Skipped says, of a fronted server, which tools are left out and why.
func (s *Server) Skipped() []string { return s.skipped }

// Relist reads a fronted server's tools again, and reports whether they have changed.
// It must not overlap with itself, Capabilities or Skipped. Earlier capabilities can still be called.
func (s *Server) Relist(ctx context.Context) (changed bool, err error) {
	from, err := s.current(ctx)
	if err != nil {
		return false, err
	}
	if offered := from.InitializeResult().Capabilities; offered == nil || offered.Tools == nil {
		return false, nil
	}
	catalog, err := s.list(ctx, from)
	if err != nil || maps.EqualFunc(catalog, s.bound, listing.equal) {
		return false, err
	}
	var tools []provider.Capability
	var skipped []string
	var total weight
	for _, tool := range mapAll(catalog, s.cfg.Front.Prefix) {
		if offers := s.cfg.Front.Offers; offers != nil && !offers(tool.Upstream) {
			continue
		}
		c, flaw := s.front(tool, catalog[tool.Upstream])
		if flaw != "" {
			skipped = append(skipped, s.cfg.quote(fmt.Sprintf("the tool %.64q %s", tool.Upstream, flaw), maxFeedbackBytes))
			continue
		}
		if err := cmp.Or(total.add(c.InputSchema, s.cfg.heaviest()), total.add(c.OutputSchema, s.cfg.heaviest())); err != nil {
			return false, err
		}
		tools = append(tools, c)
	}
	if more := len(skipped) - maxWarnings; more > 0 {
		skipped = append(skipped[:maxWarnings], fmt.Sprintf("%d more tools are unusable", more))
	}
	s.bound, s.capabilities, s.skipped = catalog, tools, skipped
	return true, nil
}

func (l listing) equal(m listing) bool {
	return l.Description == m.Description && l.Annotations == m.Annotations && l.flaw == m.flaw &&
		slices.Equal(l.InputSchema, m.InputSchema) && slices.Equal(l.OutputSchema, m.OutputSchema)
}

// front returns a tool's capability, or its flaw.
func (s *Server) front(tool Tool, listed listing) (c provider.Capability, flaw string) {
	if listed.flaw != "" {
		return c, listed.flaw
	}
	if listed.InputSchema == nil || listed.InputSchema.Kind() == 'n' {
		listed.InputSchema = []byte(`{"type":"object"}`)
	}
	input, err := adaptSchema(listed.InputSchema, policy{close: true, defaults: true})
	if err != nil {
		return c, "has an unusable input schema: " + err.Error()
	}
	output, _ := adaptSchema(listed.OutputSchema, policy{}) // it only describes, so the tool can do without
	if listed.Annotations.ReadOnly {
		tool.Effect = provider.Read
	}
	return provider.Capability{
		Name: tool.Name, Description: cmp.Or(listed.Description, listed.Annotations.Title), Effect: tool.Effect, ModelVisible: true,
		InputSchema: input.schema, OutputSchema: output.schema, OutputUnchecked: true,
		ExactKeys: true, LooseKeywords: true, Call: (&boundTool{Tool: tool, server: s}).call,
	}, ""
}

// mapAll returns a mapping for each tool, in the order of the public names.
func mapAll(catalog map[string]listing, prefix string) (tools []Tool) {
	upstream := slices.Sorted(maps.Keys(catalog))
	for i, name := range Names(upstream, "._-") {
		tools = append(tools, Tool{Upstream: upstream[i], Name: prefix + name, Effect: provider.Unknown, ModelVisible: true, BoundedFeedback: true})
	}
	slices.SortFunc(tools, func(a, b Tool) int { return cmp.Compare(a.Name, b.Name) })
	return tools
}

// Names returns distinct names that a program can write. Whatever is not a letter, a digit or in marks becomes _.
// A name that needs no change is kept, and the others make way by _2, _3 and so on.
func Names(names []string, marks string) []string {
	writable := func(r rune) rune {
		if strings.ContainsRune(jsondoc.Alphanumeric, r) || strings.ContainsRune(marks, r) {
			return r
		}
		return '_'
	}
	out, taken := make([]string, len(names)), map[string]bool{"": true}
	for i, name := range names {
		if !taken[name] && strings.Map(writable, name) == name {
			out[i], taken[name] = name, true
		}
	}
	last := map[string]int{}
	for i, name := range names {
		if out[i] != "" {
			continue
		}
		stem := strings.Map(writable, name)
		for name = stem; taken[name]; name = stem + "_" + strconv.Itoa(last[stem]+1) {
			last[stem]++
		}
		out[i], taken[name] = name, true
	}
	return out
}
