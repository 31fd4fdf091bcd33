package provider

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/core/canon"
)

const (
	redacted = "[redacted]"
	// A shorter secret is taken for a placeholder, such as the "x" given to a
	// local model, and is kept: removing it would garble everything.
	minSecretBytes = 8
	// maxLayers is how many escapings, one inside another, are seen through.
	maxLayers = 8
)

// Redact returns text without the secrets, however they are escaped or in base64, and without
// the start of one that the text or an ellipsis cuts off. It leaves text itself alone.
func Redact(text []byte, secrets ...string) []byte {
	return search{forms: formsOf(secrets), mayBeCut: true}.redact(text)
}

// RedactJSON is Redact for each string and number of valid JSON, which stays valid.
func RedactJSON(json []byte, secrets ...string) []byte {
	s := search{forms: formsOf(secrets)}
	if s.find(json, maxLayers+1) == nil {
		return json
	}
	var clean []byte
	copied, names := 0, 0
	dec := jsontext.NewDecoder(bytes.NewBuffer(json), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	for {
		if kind := dec.PeekKind(); kind != '"' && kind != '0' {
			if _, err := dec.ReadToken(); err != nil {
				return append(clean, json[copied:]...)
			}
			continue
		}
		literal, err := dec.ReadValue()
		if err != nil {
			return append(clean, json[copied:]...)
		}
		text := []byte(literal)
		if literal.Kind() == '"' {
			text, _ = jsontext.AppendUnquote(nil, literal) // a bad character becomes U+FFFD
		}
		safe := s.redact(text)
		if bytes.Equal(safe, text) {
			continue
		}
		if within, read := dec.StackIndex(dec.StackDepth()); within == '{' && read%2 == 1 {
			names++ // two names of one object must stay apart
			safe = strconv.AppendInt(append(safe, ' '), int64(names), 10)
		}
		end := int(dec.InputOffset())
		clean = canon.AppendString(append(clean, json[copied:end-len(literal)]...), string(safe))
		copied = end
	}
}

// Unmistakable returns those of secrets that honest data would not hold by
// chance, as it might the word "anything" that a local model is given.
func Unmistakable(secrets ...string) []string {
	return slices.DeleteFunc(slices.Clone(secrets), func(s string) bool {
		return len(s) < 20 && !strings.ContainsFunc(s, unicode.IsDigit)
	})
}

// formsOf returns what to look for.
func formsOf(secrets []string) (forms [][]byte) {
	add := func(secret string) {
		// What looks like an escape in a secret is decoded with the text around it.
		for form, changed := []byte(secret), true; changed && len(form) >= minSecretBytes; form, changed = unescape(form) {
			forms = append(forms, form)
		}
	}
	for _, secret := range secrets {
		add(secret)
		forms = append(forms, inBase64(secret)...)
		if strings.Contains(secret, " ") {
			add(strings.ReplaceAll(secret, " ", "+")) // as a form is posted
		}
		// A log may indent the lines of a PEM key, or keep only some.
		for _, line := range Unmistakable(strings.Split(secret, "\n")...) {
			if line = strings.TrimSpace(line); line != secret && !strings.HasPrefix(line, "-----") {
				add(line)
			}
		}
	}
	return forms
}

// inBase64 returns the digits that stand for a secret, wherever in a group of three bytes it starts.
// Those at its two ends also depend on what is beside it, and are left out.
func inBase64(secret string) (forms [][]byte) {
	if len(secret) < minSecretBytes {
		return nil
	}
	for before := range 3 {
		text := append(make([]byte, before), secret...)
		first, end := (8*before+5)/6, 8*len(text)/6
		standard := base64.StdEncoding.AppendEncode(nil, text)[first:end]
		forms = append(forms, standard)
		if bytes.ContainsAny(standard, "+/") {
			forms = append(forms, base64.URLEncoding.AppendEncode(nil, text)[first:end])
		}
	}
	return forms
}

type search struct {
	forms    [][]byte
	mayBeCut bool // the end of the text may not be where its writer meant
}

type span struct{ from, to int }

func (s search) redact(text []byte) []byte {
	found := s.find(text, maxLayers)
	if found == nil {
		return text
	}
	var clean []byte
	copied := 0
	for _, at := range found {
		clean = append(append(clean, text[copied:at.from]...), redacted...)
		copied = at.to
	}
	return append(clean, text[copied:]...)
}

// find returns where the secrets are, under up to so many layers of escapes, in order and apart.
func (s search) find(text []byte, layers int) []span {
	if s.forms == nil {
		return nil
	}
	var found []span
	if layers > 0 {
		if inner, changed := unescape(text); changed {
			found = escapedSpans(text, s.find(inner, layers-1))
		}
	}
	for _, form := range s.forms {
		found = s.appendMatches(found, text, form)
	}
	slices.SortFunc(found, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	var joined []span
	for _, at := range found {
		if last := len(joined) - 1; last >= 0 && at.from < joined[last].to {
			joined[last].to = max(joined[last].to, at.to)
		} else {
			joined = append(joined, at)
		}
	}
	return joined
}

func (s search) appendMatches(found []span, text, form []byte) []span {
	shortest := minSecretBytes
	if scheme := bytes.Index(form, []byte("://")); scheme >= 0 && scheme < len("mongodb+srv:") {
		shortest += scheme + len("://") // the start of an address gives nothing away
	}
	for from := 0; ; {
		skipped := bytes.Index(text[from:], form[:minSecretBytes])
		if skipped < 0 {
			return found
		}
		from += skipped
		to := from + minSecretBytes
		for to < len(text) && to-from < len(form) && text[to] == form[to-from] {
			to++
		}
		// The start of an escape that was cut may have matched by chance.
		escape := from + max(bytes.LastIndexAny(text[from:to], `\%&`), 0)
		if to-from < len(form) && (to-from < shortest || !s.cutAt(text[to:]) && !s.cutAt(text[escape:])) {
			from++
			continue
		}
		found, from = append(found, span{from, to}), to
	}
}

// cutAt reports whether rest is what a cut leaves: perhaps half an escape, and then an ellipsis or the end.
func (s search) cutAt(rest []byte) bool {
	const longestHalf = 64
	inEscape := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(`\%&#;`, r)
	}
	near := rest[:min(len(rest), longestHalf)]
	if len(near) > 0 && beginsEscape(near[0]) {
		near = bytes.TrimLeftFunc(near, inEscape)
	}
	// A secret's own dot may have matched the first of three.
	return bytes.HasPrefix(near, []byte("…")) || bytes.HasPrefix(near, []byte("..")) ||
		s.mayBeCut && len(near) == 0 && len(rest) <= longestHalf
}
