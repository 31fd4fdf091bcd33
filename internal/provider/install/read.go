package install

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/outcome/diag"
)

// This file holds the shapes that several sources share.

// or reads an optional value. An explicit 0, false or "" is kept.
func or[T any](n jsondoc.Node, omitted T, read func(jsondoc.Node) T) T {
	if !n.Present() {
		return omitted
	}
	return read(n)
}

// optional is or for a value that has no default.
func optional[T any](n jsondoc.Node, read func(jsondoc.Node) T) *T {
	if !n.Present() {
		return nil
	}
	return new(read(n))
}

func between(low, high int64) func(jsondoc.Node) int64 {
	return func(n jsondoc.Node) int64 { return n.Int(low, high) }
}

func milliseconds(n int64) time.Duration { return time.Duration(n) * time.Millisecond }

func present(nodes ...jsondoc.Node) (count int) {
	for _, n := range nodes {
		if n.Present() {
			count++
		}
	}
	return count
}

// distinct reads an array of low to high different values. A missing one is empty.
func distinct[T comparable](n jsondoc.Node, low, high int, read func(jsondoc.Node) T) []T {
	values := []T{}
	for _, item := range n.Items(high) {
		v := read(item)
		if slices.Contains(values, v) {
			item.Fail("repeats an earlier entry")
		}
		values = append(values, v)
	}
	if n.Present() && len(values) < low {
		n.Fail("must not be empty")
	}
	return values
}

// readNamed reads an object whose keys are IDs.
func readNamed[T any](n jsondoc.Node, limit int, read func(string, jsondoc.Node) T) map[string]T {
	all := map[string]T{}
	for name, member := range n.Members(limit) {
		if !bundle.IsID(name) {
			member.Fail("must have as its key %s", bundle.IDRule)
		}
		all[name] = read(name, member)
	}
	return all
}

// systemText reads a string that can be given to the operating system.
func systemText(n jsondoc.Node) string {
	return n.Match("a string of 1 to 4096 bytes, none of them zero", func(s string) bool {
		return s != "" && len(s) <= maxPathBytes && !strings.ContainsRune(s, 0)
	})
}

// path reads a path, which starts at the document's folder unless it is absolute.
func (d *Document) path(n jsondoc.Node) string {
	path := systemText(n)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(d.folder, path)
}

// binding reads the name of a declared credential.
func (d *Document) binding(n jsondoc.Node) string {
	name := n.ID()
	if _, ok := d.credentials[name]; !ok && n.Present() {
		// The name is not quoted: it may be the secret itself, put there by mistake.
		failure := n.FailAs(diag.HostInvalid, "names no entry of credentials")
		if near := fault.Nearest(name, slices.Sorted(maps.Keys(d.credentials))); near != "" {
			failure.WithHint("did you mean %q?", near)
		}
	}
	return name
}

const maxCallBytes = 1 << 20

// A ceiling is a key of an installation's "ceilings".
type ceiling struct {
	name             string
	value, low, high int64          // value is the default until the document is read
	hostOnly         bool           // a manifest's config may not lower it
	caps             []limits.Limit // the run's own limits that lower it too
}

// callBytes returns a ceiling on the size of a call's argument or result.
func callBytes(name string, value int64, capped limits.Limit) ceiling {
	return ceiling{name: name, value: value, low: 1, high: maxCallBytes, caps: []limits.Limit{capped}}
}

// callTimeout returns the ceiling on the time that a tool's call may take.
func callTimeout() ceiling {
	return ceiling{name: "timeout_ms", value: 5000, low: 1, high: maxTimeoutMS, caps: []limits.Limit{limits.EvaluationTimeout}}
}

type ceilings []ceiling

// readCeilings returns rows with the values that installation gives them.
func readCeilings(installation jsondoc.Node, rows ...ceiling) ceilings {
	names := make([]string, len(rows))
	for i, c := range rows {
		names[i] = c.name
	}
	n := installation.Get("ceilings").Object(names...)
	for i, c := range rows {
		rows[i].value = or(n.Get(c.name), c.value, between(c.low, c.high))
	}
	return rows
}

func (cs ceilings) get(name string) int64 {
	return cs[slices.IndexFunc(cs, func(c ceiling) bool { return c.name == name })].value
}

// narrow checks that config has no key but the ceilings and otherKeys, and
// returns the ceilings as config and the run lower them.
func (cs ceilings) narrow(config jsondoc.Node, run *limits.Set, otherKeys ...string) ceilings {
	for _, c := range cs {
		if !c.hostOnly {
			otherKeys = append(otherKeys, c.name)
		}
	}
	config = config.Object(otherKeys...)
	cs = slices.Clone(cs)
	for i := range cs {
		c := &cs[i]
		asked := or(config.Get(c.name), c.value, between(c.low, c.high))
		if asked > c.value {
			config.Get(c.name).Fail("is %d, and the ceiling is %d", asked, c.value).
				WithHint(`ask for less, or raise it under the installation's "ceilings" in the host document`)
		}
		c.value = asked
		for _, l := range c.caps {
			c.value = min(c.value, run[l])
		}
	}
	return cs
}

// declare returns config with the ceilings that a manifest may set added.
func (cs ceilings) declare(config map[string]any) map[string]any {
	for _, c := range cs {
		if !c.hostOnly {
			config[c.name] = c.value
		}
	}
	return config
}
