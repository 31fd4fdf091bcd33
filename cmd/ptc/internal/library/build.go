package library

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/core/fault"
)

// A build is what became of each file, whatever tools are granted.
type build struct {
	parts  []*bundle.Part           // each after those that it calls
	names  []string                 // of each part's file
	needs  map[string][]string      // by file, the tools that its exports need
	tools  []string                 // all of those
	failed map[string]*bundle.Error // by file
}

// compile finds an order by trying: a file that names what is not there yet waits for the next round.
// It fails only if ctx ends.
func compile(ctx context.Context, files []file) (*build, error) {
	b := &build{needs: map[string][]string{}, failed: map[string]*bundle.Error{}}
	for waiting, before := files, -1; len(b.parts) > before; {
		var later []file
		before = len(b.parts)
		for _, f := range waiting {
			if e := b.add(ctx, f.content); e != nil && mayPassLater(e) {
				later = append(later, f)
			}
			if err := ctx.Err(); err != nil {
				return nil, err
			}
		}
		waiting = later
	}
	b.tools = set(slices.Concat(slices.Collect(maps.Values(b.needs))...))
	return b, nil
}

// mayPassLater spares a second try to what failed while running, which may have taken seconds.
func mayPassLater(e *bundle.Error) bool {
	return e.Code == bundle.CompileFailed && (e.Why.Reason == "" || e.Why.Reason == fault.InvalidForm)
}

func (b *build) add(ctx context.Context, f content) *bundle.Error {
	if f.unreadable != "" {
		b.failed[f.name] = &bundle.Error{Code: bundle.Invalid, Why: &fault.Error{Message: f.unreadable}}
		return b.failed[f.name]
	}
	part, err := bundle.CompilePart(ctx, bundle.Component{ID: f.name, Source: f.text}, namespace, b.parts)
	if err != nil {
		b.failed[f.name] = bundle.ErrorOf(err)
		return b.failed[f.name]
	}
	delete(b.failed, f.name)
	b.parts, b.names = append(b.parts, part), append(b.names, f.name)
	for _, export := range bundle.Join(part).Exports() {
		b.needs[f.name] = set(append(b.needs[f.name], export.Tools...))
	}
	return nil
}

// without returns the bundle of the files that need none of the missing tools, and why each other one is left out.
func (b *build) without(missing []string) (*bundle.Bundle, []string) {
	var parts []*bundle.Part
	var troubles []string
	leaveOut := func(name, why string) {
		troubles = append(troubles, strings.ReplaceAll(fault.Printable(name+" is left out: "+why), "\n", " "))
	}
	for name, e := range b.failed {
		leaveOut(name, sentence(e.Why))
	}
	for i, name := range b.names {
		if tools := lacking(b.needs[name], func(tool string) bool { return !slices.Contains(missing, tool) }); len(tools) > 0 {
			leaveOut(name, notGranted(tools))
		} else {
			parts = append(parts, b.parts[i])
		}
	}
	slices.Sort(troubles)
	return bundle.Join(parts...), troubles
}

func notGranted(tools []string) string {
	return "it needs tool/" + strings.Join(tools, " and tool/") + ", which this session does not have"
}

// sentence gives a fault on one line, with its place and its hint.
func sentence(e *fault.Error) string {
	text := e.Text()
	if line, column := e.Place.LineColumn(); line > 0 {
		text += fmt.Sprintf(" (line %d, column %d)", line, column)
	}
	if advice := e.Advice(); advice != "" {
		text += "; " + advice
	}
	return text
}

func set(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
