package gateway

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/ptc/ptc/cmd/ptc/internal/reply"
	"github.com/ptc/ptc/internal/brief"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/run/units"
	"github.com/ptc/ptc/internal/toolgate"
)

// maxDescription is as much as a common client shows, in bytes so that it holds however that counts.
const maxDescription = 2048

const (
	purpose = "Runs a PTC-Lisp (Clojure) program, and shows its last value and what it printed with println."
	keeping = "What def and defn define is kept for later calls, and the whole value is *1 (earlier ones *2, *3)."
	finding = `Find tools with (apropos "words"), and read (doc tool/NAME) for arguments and result. An empty program gives the whole manual.`

	plainCalls     = "(tool/NAME {:arg 1}) gives the tool's value, with JSON parsed, or throws."
	envelopedCalls = "(tool/NAME {:arg 1}) gives {:status :ok :value v} or {:status :error :reason r}."
	advice         = " Call many in one program, and end with only what you need."
)

// describe words the tool. What does not fit is left to the manual, to apropos and to doc.
func (w *world) describe(ctx context.Context, writes Policy) error {
	language, err := brief.Language()
	if err != nil {
		return err
	}
	api := w.API(w.mission)
	for _, tool := range api.Tools {
		w.asks = w.asks || tool.Effect != provider.Read && writes.asks(tool.Name)
	}
	if writes.ReadOnly {
		reads := *api
		reads.Tools = maps.Clone(api.Tools)
		maps.DeleteFunc(reads.Tools, func(_ string, t *toolgate.Tool) bool { return t.Effect != provider.Read })
		api = &reads
	}
	head := w.head(api)
	w.manual = sync.OnceValue(func() string {
		const most = 32_000
		return paragraphs(head, language, w.listing(ctx, api, language, most), w.troublesIn(most), w.notes(most))
	})
	troubles := w.troublesIn(200)
	const leastLanguage = 420 // its first lines
	listing := w.listing(ctx, api, language, maxDescription-len(head)-len(troubles)-leastLanguage)
	w.description = paragraphs(head, listing, troubles)
	w.description = paragraphs(w.description, firstLines(language, maxDescription-len(w.description)-len("\n\n")))
	return nil
}

func (w *world) head(api *brief.API) string {
	switch {
	case len(api.Tools) == 0:
		return purpose + "\n" + keeping
	case w.isPlain:
		return purpose + "\n" + plainCalls + advice + "\n" + finding + "\n" + keeping
	}
	return purpose + "\n" + envelopedCalls + advice + "\n" + finding + "\n" + keeping
}

func paragraphs(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(text string) bool { return text == "" }), "\n\n")
}

// firstLines returns as many whole lines as fit, and ends with no heading.
func firstLines(text string, room int) string {
	if len(text) <= room {
		return text
	}
	text = text[:max(strings.LastIndexByte(text[:max(room, 0)], '\n'), 0)]
	if strings.HasSuffix(text, ":") {
		text = text[:max(strings.LastIndexByte(text, '\n'), 0)]
	}
	return strings.TrimSpace(text)
}

// listing returns the fullest account of the API that fits.
func (w *world) listing(ctx context.Context, api *brief.API, language string, room int) string {
	const leastEntry = 40 // so that a thousand are not worded for nothing
	tools, others := api.VisibleTools(), otherForms(api)
	if count := len(tools) + len(others); count == 0 {
		return ""
	} else if count*leastEntry < room {
		whole, err := brief.Reference(ctx, api.Context(canon.Bool("plain", w.isPlain)))
		if whole = strings.TrimSpace(strings.TrimPrefix(whole, language)); err == nil && len(whole) <= room {
			return whole
		}
	}
	rest := ""
	if others != nil {
		rest = "\nAlso: " + some(others, " ", room/3)
	}
	for _, word := range []func(*toolgate.Tool) string{withArguments, func(t *toolgate.Tool) string { return t.Name }} {
		if len(tools) < room {
			if text := "Tools: " + grouped(tools, word) + rest; len(text) <= room {
				return text
			}
		}
	}
	lead := units.Count(len(tools), "tool") + ", by the start of their names: "
	return lead + some(families(tools), ", ", room-len(lead)-len(rest)) + rest
}

func otherForms(api *brief.API) (forms []string) {
	for _, d := range api.VisibleExports() {
		forms = append(forms, brief.Form(d))
	}
	for _, entry := range api.More {
		forms = append(forms, entry.Form)
	}
	return forms
}

// withArguments returns "read{path head?}".
func withArguments(t *toolgate.Tool) string {
	var names []string
	if t.Input != nil {
		for _, f := range t.Input.Type().Fields() {
			if f.Required {
				names = append(names, f.Name)
			} else {
				names = append(names, f.Name+"?")
			}
		}
	}
	return t.Name + "{" + strings.Join(names, " ") + "}"
}

// grouped lists sorted tools, and writes the name of each server once.
func grouped(tools []*toolgate.Tool, word func(*toolgate.Tool) string) string {
	var b strings.Builder
	last := ""
	for _, t := range tools {
		server, _, hasServer := strings.Cut(t.Name, ".")
		if !hasServer {
			server = ""
		}
		switch text := word(t); {
		case server != last:
			b.WriteString("\n" + text)
		case hasServer:
			b.WriteString(" " + text[len(server):])
		default:
			b.WriteString(" " + text)
		}
		last = server
	}
	return strings.TrimPrefix(b.String(), " ")
}

// families counts tools by their servers or, if they name none, by their first words. The largest come first.
func families(tools []*toolgate.Tool) []string {
	counts := map[string]int{}
	for _, t := range tools {
		end := strings.IndexByte(t.Name, '.')
		if end < 0 {
			end = strings.IndexAny(t.Name, "_-")
		}
		if end < 0 {
			end = len(t.Name) - 1
		}
		counts[t.Name[:end+1]]++
	}
	names := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(names, func(a, b string) int { return counts[b] - counts[a] })
	for i, name := range names {
		names[i] = fmt.Sprintf("%s (%d)", name, counts[name])
	}
	return names
}

// some joins as many items as fit, and says how many do not.
func some(items []string, between string, room int) string {
	const ending = len(", and 10,000 more")
	if all := strings.Join(items, between); len(all) <= room {
		return all
	}
	n := 0
	for size := ending + len(items[0]); size <= room; size += len(between) + len(items[n]) {
		n++
		if n == len(items) {
			break
		}
	}
	return strings.Join(append(slices.Clone(items[:n]), "and "+units.Number(len(items)-n)+" more"), between)
}

func (w *world) troublesIn(room int) string {
	if w.troubles == nil {
		return ""
	}
	texts := make([]string, len(w.troubles))
	for i, t := range w.troubles {
		texts[i] = units.Clip(troubleText(t), max(room/len(texts), 60))
	}
	const lead = "Not available: "
	return lead + some(texts, "; ", room-len(lead))
}

// notes returns what the servers say of themselves. Each gets an equal share of the room.
func (w *world) notes(room int) string {
	var notes []string
	for _, s := range w.servers {
		if text := strings.TrimSpace(s.Instructions); text != "" && s.Name == "" {
			notes = append(notes, "The server says:\n"+text)
		} else if text != "" {
			notes = append(notes, "The server of the tools "+s.Name+".* says:\n"+text)
		}
	}
	for i := range notes {
		notes[i] = reply.Cut(notes[i], room/len(notes))
	}
	return paragraphs(notes...)
}

// instructions returns the text that a client gets when it connects.
func (w *world) instructions() string {
	notes := w.notes(16_000)
	if notes == "" {
		return ""
	}
	return "The tools named below are called from programs, through " + runTool + ".\n\n" + notes
}
