// Package catalog lets a program find its tools, and learn how to call them.
//
// What it words depends only on the tools' declarations and on their answers,
// and not on the order of a schema's keys, which a record does not keep.
package catalog

import (
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
)

// Prefix is what a program writes before the name of a tool.
const Prefix = "tool/"

// A Tool is what a model may know of one.
type Tool struct {
	Name, Description string
	Effect            string // "read", "write" or "unknown"
	Input, Output     []byte // JSON Schemas; nil where it has none
	Enveloped         bool   // it answers with {:status :value}
}

// A Catalog is the tools that a model may see. It never changes, so evaluations share it. A nil one is empty.
type Catalog struct {
	entries []Entry // by name
}

// A Guide is a host that can tell a program of its tools.
type Guide interface {
	Catalog() *Catalog
	// LastAnswer returns the outline that an Answers has of a tool, or "".
	LastAnswer(tool string) string
}

// Of returns the catalog of a host, or nil if it is no Guide.
func Of(host any) *Catalog {
	if g, ok := host.(Guide); ok {
		return g.Catalog()
	}
	return nil
}

// New indexes tools, and keeps the slice. Their number is the host's choice, so no meter pays for this.
func New(tools []Tool) *Catalog {
	slices.SortFunc(tools, func(a, b Tool) int { return strings.Compare(a.Name, b.Name) })
	c := &Catalog{entries: make([]Entry, len(tools))}
	for i := range tools {
		tool := &tools[i]
		c.entries[i] = newEntry(Prefix+tool.Name, tool.Name, tool.Description)
		c.entries[i].tool = tool
	}
	return c
}

func (c *Catalog) all() []Entry {
	if c == nil {
		return nil
	}
	return c.entries
}

// Len returns the number of tools.
func (c *Catalog) Len() int { return len(c.all()) }

// Tool returns the tool of that name, or nil.
func (c *Catalog) Tool(name string) *Tool {
	i, found := slices.BinarySearchFunc(c.all(), name, func(e Entry, name string) int { return strings.Compare(e.tool.Name, name) })
	if !found {
		return nil
	}
	return c.entries[i].tool
}

// Refs returns the sorted tool/… names of one server, or of all for "". A tool's server is the part of its name before a dot.
func (c *Catalog) Refs(m *meter.Meter, server string) (refs []string) {
	if m.Step(c.Len()) != nil || m.AllocEach(c.Len(), 32) != nil {
		return nil
	}
	for _, e := range c.all() {
		if server == "" || serverOf(e.tool.Name) == server {
			refs = append(refs, e.Ref)
		}
	}
	return refs
}

func serverOf(name string) string {
	if server, _, found := strings.Cut(name, "."); found {
		return server
	}
	return ""
}

// Advice says what to write in the place of a name that no tool has. The name must be short.
func (c *Catalog) Advice(name string) string {
	const listed, suggested = 20, 3
	all := c.all()
	names := make([]string, len(all))
	for i := range all {
		names[i] = all[i].tool.Name
	}
	var near []string
	if slip := fault.Nearest(name, names); slip != "" {
		near = append(near, slip)
	}
	switch {
	case len(all) == 0:
		return ""
	case len(all) <= listed && near != nil:
		return "did you mean " + Prefix + near[0] + "?"
	case len(all) <= listed:
		return "the tools are " + Prefix + strings.Join(names, " "+Prefix)
	}
	for _, e := range rank(all, nil, termsOf(name)) {
		if len(near) < suggested && !slices.Contains(near, e.tool.Name) {
			near = append(near, e.tool.Name)
		}
	}
	const search = `(apropos "words") finds tools by what they do`
	if near == nil {
		return search
	}
	return "did you mean " + Prefix + strings.Join(near, " or "+Prefix) + "? " + search
}
