package wording

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/core/catalog"
	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
)

// A phrase is one call of a function that words something. It is read on a heap
// of its own, so that a run ends the same way with and without a book.
type phrase struct {
	*Book
	*value.Heap
	builtins func(name string) *eval.Builtin
	args     eval.Args
	text     string
}

// phrases has every function of the shipped libraries that words something for a model, and the facts that it puts into words.
var phrases = map[string]func(p *phrase) []string{
	"kernel/mission-model-context":    func(p *phrase) []string { return p.api(p.text) },
	"agent.prompt/reference":          func(p *phrase) []string { return p.api(textOf(p.args[0])) },
	"agent.prompt/initial-state":      (*phrase).inner,
	"agent.native/tool-schema":        func(*phrase) []string { return nil },
	"agent.feedback/turn-budget":      (*phrase).budget,
	"agent.feedback/success":          (*phrase).success,
	"agent.feedback/evaluation-error": (*phrase).problem,
	"agent.feedback/non-retryable":    (*phrase).problem,
	"agent.feedback/protocol-error":   func(p *phrase) []string { return p.facts(p.args[0], "reason") },
	"agent.feedback/capability-error": func(p *phrase) []string { return p.facts(p.get(p.args[0], "value"), "kind", "reason") },
	"agent.feedback/result-contract":  (*phrase).violations,

	"agent.feedback/terminal-source-required": func(p *phrase) []string { return p.facts(p.get(p.args[0], "diagnostic"), "kind") },
	"agent.core/phase-result":                 (*phrase).success,
	"agent.core/phase-budget":                 (*phrase).arguments,
	"agent.core/phase-start":                  (*phrase).arguments,
}

// Watch returns fn, which a shipped library defines as ref. If that words something, it also tells the run's book.
func Watch(h *value.Heap, ref string, fn value.Value) (value.Value, error) {
	if phrases[ref] == nil {
		return fn, nil
	}
	watched := &eval.Builtin{Name: ref, Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) {
		v, err := t.Apply(a[0].Captures()[0], a[1:], nil)
		if b := From(t.Context()); b != nil && err == nil {
			b.mu.Lock()
			defer b.mu.Unlock()
			p := &phrase{Book: b, Heap: scratch(t.Context()), builtins: t.Builtins.Lookup, args: a[1:]}
			p.enter(ref, v)
			if len(p.args) > 0 {
				p.show(textOf(p.get(p.args[0], "evaluation_id")))
			}
			err = t.Poll()
		}
		return v, err
	}}
	return watched.Bind(h, []value.Value{fn})
}

func scratch(ctx context.Context) *value.Heap { return value.NewHeap(ctx, meter.Limits{}) }

// enter adds the words in what ref gave: a string, or a map's text and descriptions.
func (p *phrase) enter(ref string, v value.Value) {
	if v.Is(value.KindString) {
		p.text = v.Text()
		p.add(p.text, func() string { return sum(append(phrases[ref](p), ref)...) })
	} else if v.Is(value.KindMap) {
		for key, member := range p.Unordered(v) {
			if member.Is(value.KindMap) || key.IsName() && (key.Text() == "text" || key.Text() == "description") {
				p.enter(ref, member)
			}
		}
	}
}

func (p *phrase) show(evaluation string) {
	if evaluation != "" && !p.shown[evaluation] && p.room(len(evaluation)) {
		p.shown[strings.Clone(evaluation)] = true
	}
}

func (p *phrase) get(m value.Value, key string) value.Value {
	if !m.Is(value.KindMap) {
		return value.Nil
	}
	if v, found := p.Get(m, value.FrozenKeyword(key)); found {
		return v
	}
	return value.Nil
}

func (p *phrase) facts(m value.Value, keys ...string) (all []string) {
	for _, key := range keys {
		all = append(all, digest(p.Heap, p.get(m, key)))
	}
	return all
}

func (p *phrase) items(m value.Value, key string) (all []value.Value) {
	for i, v := 0, p.get(m, key); v.Is(value.KindVector) && i < v.Len(); i++ {
		all = append(all, v.At(i))
	}
	return all
}

func textOf(v value.Value) string {
	if !v.IsName() {
		return ""
	}
	return v.Text()
}

// api is a mission's namespaces and entries. Fixtures are older than the listing of its data, and of tools beside
// functions. So the data is left out, and beside functions so is each tool that their documentation does not name.
func (p *phrase) api(json string) []string {
	described, _ := codec.ParseJSON(p.Heap, json, codec.ParseOptions{}) // bad JSON describes nothing
	entries := p.items(described, "entries")
	nameOf := func(entry value.Value) string {
		name, _, _ := strings.Cut(strings.TrimPrefix(textOf(p.get(entry, "form")), "("), " ")
		return name
	}
	var docs []string
	for _, namespace := range p.items(described, "namespaces") {
		docs = append(docs, textOf(p.get(namespace, "doc")))
	}
	hasFunctions := false
	for _, entry := range entries {
		if !strings.HasPrefix(nameOf(entry), "tool/") {
			docs = append(docs, textOf(p.get(entry, "form")), textOf(p.get(entry, "docs")))
			hasFunctions = hasFunctions || textOf(p.get(entry, "kind")) == "call"
		}
	}
	all, documentation := p.facts(described, "namespaces"), strings.Join(docs, "\n")
	for _, entry := range entries {
		name := nameOf(entry)
		if strings.HasPrefix(name, "data/") || strings.HasPrefix(name, "tool/") && hasFunctions && !strings.Contains(documentation, name) {
			continue
		}
		all = append(all, p.facts(entry, "form", "contract", "effect", "docs")...)
	}
	return all
}

// inner is the meaning of the pieces that the text is built round.
func (p *phrase) inner() []string {
	_, ours := p.split(p.text)
	return ours
}

func (p *phrase) arguments() (all []string) {
	for _, arg := range p.args {
		all = append(all, digest(p.Heap, arg))
	}
	return all
}

func (p *phrase) budget() []string {
	left, threshold := p.args[0], p.args[1]
	urged := left.IsInt() && threshold.IsInt() && 1 < left.Int() && left.Int() <= threshold.Int()
	return []string{digest(p.Heap, left), fmt.Sprint(urged)}
}

func (p *phrase) success() []string {
	outcome := p.args[0]
	return append(p.facts(outcome, "value"), digest(p.Heap, p.args[1]), p.prints(outcome))
}

func (p *phrase) problem() []string {
	outcome := p.args[0]
	details := p.get(outcome, "details")
	cause, ours := p.causes[textOf(p.get(outcome, "evaluation_id"))]
	if !ours {
		cause = textOf(p.get(details, "message"))
	}
	return slices.Concat(p.facts(outcome, "outcome", "kind", "reason"), p.facts(details, "line", "column"), []string{cause, p.prints(outcome)})
}

func (p *phrase) violations() (all []string) {
	for _, v := range p.items(p.get(p.args[0], "details"), "violations") {
		all = append(all, sum(p.facts(v, "kind", "segments", "missing_required", "allowed_keys")...))
	}
	slices.Sort(all)
	return all
}

func (p *phrase) prints(outcome value.Value) string {
	var all []string
	for _, line := range p.items(outcome, "prints") {
		if !catalog.IsListing(textOf(line)) { // which only words the value of apropos
			all = append(all, p.printed(textOf(line)))
		}
	}
	return sum(all...)
}

// printed takes what doc prints of the language, or of a tool, for the name that it documents.
func (p *phrase) printed(text string) string {
	if tool := catalog.Documented(text); tool != "" {
		return tool
	}
	name := strings.TrimPrefix(text, "(")
	if end := strings.IndexAny(name, " )\n"); end >= 0 {
		name = name[:end]
	}
	if b := p.builtins(name); b != nil && strings.Contains(text, b.Doc) {
		return name
	}
	for _, form := range eval.SpecialForms {
		if form.Name == name && strings.Contains(text, form.Doc) {
			return name
		}
	}
	return Unordered(text)
}

// Heard takes account of a tool's answer to a mission, which is nil if the call failed.
func (b *Book) Heard(ctx context.Context, mission string, answer value.Value) {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.texts) > 0 { // else no model has been told anything
		b.heard[mission] = sum(b.heard[mission], digest(scratch(ctx), answer))
	}
}

// Stopped enters the error that ended an evaluation. Which values a message
// quotes is wording too, so it stands for all the answers that it could quote.
func (b *Book) Stopped(evaluation, mission string, e *fault.Error) {
	if b == nil || e == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	message, thrown := e.Text(), ""
	if _, ok := errors.AsType[*eval.Thrown](e); ok {
		message, thrown = e.Message, Unordered(e.Detail) // those words are the program's
	}
	cause := sum(string(e.Reason), thrown, b.heard[mission])
	if b.room(0) {
		b.causes[evaluation] = cause
	}
	b.add(message, func() string { return cause })
	b.add(e.Advice(), func() string { return "hint" })
}
