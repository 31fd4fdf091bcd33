package report

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/cmd/ptc/internal/htmlpage"
	"github.com/ptc/ptc/internal/run/units"
)

// A record can be far larger than a page that a browser opens at once. So the steps
// share pageBytes, and each shows between leastBytes and mostBytes of a payload.
const (
	pageBytes  = 8 << 20
	leastBytes = 2 << 10
	mostBytes  = 256 << 10
	gistBytes  = 240
	// The rest of each is folded away, where it costs no layout, until the page holds this much of such.
	foldedBytes = 32 << 20
	// The rest begins this much before the cut, so that a search finds what lies across it.
	overlapBytes = 120
)

// decode reads what a workflow or a model made, and so may have any shape.
func decode(text []byte, into any) bool { return json.Unmarshal(text, into) == nil }

// start returns the first limit bytes of a value, and an ellipsis if there are more.
func start(value jsontext.Value, limit int) string {
	return shorten(string(value[:min(len(value), limit+1)]), limit)
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return units.Clip(text, limit) + "…"
}

// line returns the start of the first text that is not blank, as one line.
func line(texts ...string) string {
	for _, text := range texts {
		if text = strings.TrimSpace(text); text != "" {
			return strings.Join(strings.Fields(shorten(text, gistBytes)), " ")
		}
	}
	return ""
}

func (r *report) text(text string, limit int) {
	r.Put("<pre>\n?</pre>", units.Clip(text, limit)) // a browser drops the first newline
	r.cut(text, limit, r.plainFrom)
}

func (r *report) plainFrom(text string, from int) { r.Put("<pre>\n?</pre>", text[from:]) }

func (r *report) json(text string, limit int) {
	r.JSON(text, limit)
	r.cut(text, limit, r.JSONFrom)
}

// titled writes a value under a title, or nothing if it was not recorded.
func (r *report) titled(title string, value jsontext.Value, limit int) {
	if value != nil {
		r.Put(`<h4>?</h4>`, title)
		r.json(string(value), limit)
	}
}

// lisp writes code. Code with a mark is never cut, since the mark may be anywhere.
func (r *report) lisp(code htmlpage.Code, limit int) {
	source := code.Source
	if code.Line > 0 {
		limit = len(source)
	}
	code.Source = units.Clip(source, limit)
	r.Lisp(code)
	r.cut(source, limit, r.plainFrom)
}

// cut follows the first limit bytes of text with the others, folded, or says that the page has no room for them.
func (r *report) cut(text string, limit int, rest func(text string, from int)) {
	switch size := len(text); {
	case size <= limit:
	case r.folded+size-limit > foldedBytes:
		r.Put(`<p class="dim cut">The first ? of ?. The record has the rest.</p>`, units.Size(limit), units.Size(size))
	default:
		before := len(r.Bytes())
		r.more("The first "+units.Size(limit)+" of "+units.Size(size)+". Show the rest", func() {
			rest(text, len(units.Clip(text, max(limit-overlapBytes, 0))))
		})
		r.folded += len(r.Bytes()) - before
	}
}

func (r *report) problem(reason, message string, limit int) {
	r.Put(`<p class="error"><code>?</code> ?</p>`, reason, shorten(message, limit))
	r.cut(message, limit, r.plainFrom)
}

// more writes what body does, folded under a title.
func (r *report) more(title string, body func()) {
	r.Put(`<details class="more"><summary>?</summary>`, title)
	body()
	r.Put(`</details>`)
}

// facts writes names and values, given in turn, except where a value is "".
func (r *report) facts(pairs ...string) {
	r.Put(`<p class="facts">`)
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			r.Put(`<span>? <b>?</b></span> `, pairs[i], pairs[i+1])
		}
	}
	r.Put(`</p>`)
}
