// Package htmlpage writes the HTML of the report and the viewer: a document that
// fetches nothing, with highlighted Lisp and JSON.
//
// Markup and text cannot be confused. Markup is a constant of the calling
// code, which the compiler checks, and all else passes through Text. The
// document's policy then allows just its own style and script, by their hashes.
//
// html/template would do the same at run time, but it calls methods by
// reflection, which makes the linker keep every exported method in the binary.
package htmlpage

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html"
	"strings"
	"time"

	"github.com/ptc/ptc/internal/core/fault"
)

var (
	//go:embed base.css
	baseStyle string
	//go:embed base.js
	baseScript string
)

// markup is trusted HTML. Other packages cannot name the type, so they can pass only constants.
type markup string

// A Writer collects HTML. The zero Writer is an empty fragment.
type Writer struct{ html []byte }

// Put writes m with each ? replaced by the next text. A ? may stand between
// tags, or in a quoted attribute other than the start of a URL.
func (w *Writer) Put(m markup, texts ...string) {
	rest := string(m)
	for _, text := range texts {
		var before string
		before, rest, _ = strings.Cut(rest, "?")
		w.html = append(w.html, before...)
		w.Text(text)
	}
	w.html = append(w.html, rest...)
}

// Text writes s so that it stays text. Control characters and those that reorder a line are spelled out.
func (w *Writer) Text(s string) {
	w.html = append(w.html, html.EscapeString(fault.Printable(strings.ReplaceAll(s, "\r\n", "\n")))...)
}

// Bytes returns what has been written.
func (w *Writer) Bytes() []byte { return w.html }

// Assets are what one kind of page adds to the style and script that all share.
type Assets struct {
	Style, Script string
	// Served allows forms and requests to the page's own server.
	Served bool
}

// policy returns the page's Content-Security-Policy.
func (a Assets) policy() string {
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	server := "'none'"
	if a.Served {
		server = "'self'"
	}
	return "default-src 'none'; style-src " + hash(a.style()) + "; script-src " + hash(a.script()) +
		"; img-src data:; base-uri 'none'; form-action " + server + "; connect-src " + server +
		"; require-trusted-types-for 'script'"
}

// A browser hashes text after it has dropped the carriage returns that a checkout may have added.
func (a Assets) style() string  { return strings.ReplaceAll(baseStyle+a.Style, "\r", "") }
func (a Assets) script() string { return strings.ReplaceAll(baseScript+a.Script, "\r", "") }

// Document returns a whole page, whose body is what body writes.
func (a Assets) Document(title string, body func(*Writer)) []byte {
	w := new(Writer)
	w.Put(`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="?">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>?</title>
<link rel="icon" href="data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E%3Ctext x='8' y='12' font-size='13' font-weight='bold' text-anchor='middle' fill='%236d5bd0'%3E()%3C/text%3E%3C/svg%3E">
`, a.policy(), title)
	w.Put("<style>" + markup(a.style()) + "</style></head>\n<body>\n")
	body(w)
	w.Put("\n<script type=\"module\">" + markup(a.script()) + "</script></body></html>\n")
	return w.html
}

// A Link is an entry of the bar at the top of a page. Its address is the caller's own, never a record's.
type Link struct {
	Label, Address string
	Current        bool
}

// Bar writes the bar at the top of a page.
func (w *Writer) Bar(links []Link) {
	w.Put(`<nav class="bar" aria-label="Site"><b>ptc</b>`)
	for _, l := range links {
		current := "false"
		if l.Current {
			current = "page"
		}
		w.Put(`<a href="?" aria-current="?">?</a>`, l.Address, current, l.Label)
	}
	w.Put(`<button type="button" id="theme" class="scripted">Theme</button></nav>`)
}

// Time writes t in UTC, which the page's script turns into the reader's own time.
func (w *Writer) Time(t time.Time) {
	t = t.UTC()
	w.Put(`<time datetime="?">? UTC</time>`, t.Format(time.RFC3339), t.Format(time.DateTime))
}
