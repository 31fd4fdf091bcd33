package wording

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

func decode(text []byte) (v any) {
	dec := json.NewDecoder(bytes.NewReader(text))
	dec.UseNumber()
	_ = dec.Decode(&v) // what is not JSON holds no words
	return v
}

// Unworded returns a model's request with each piece of ours replaced by its meaning, or nil if it has none.
func (b *Book) Unworded(request []byte) []byte {
	if b == nil {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.texts) == 0 {
		return nil
	}
	found := false
	var replace func(v any) any
	replace = func(v any) any {
		switch v := v.(type) {
		case string:
			if theirs, ours := b.split(v); ours != nil {
				for i := range theirs {
					theirs[i] = strings.TrimSpace(theirs[i])
				}
				found = true
				return map[string][]string{"theirs": theirs, "ours": ours}
			}
		case []any:
			for i := range v {
				v[i] = replace(v[i])
			}
		case map[string]any:
			if v["role"] == "assistant" { // a model that quotes us goes on quoting the old words
				break
			}
			for key := range v {
				v[key] = replace(v[key])
			}
		}
		return v
	}
	v := replace(decode(request))
	if !found {
		return nil
	}
	text, _ := json.Marshal(v) // it was read from JSON
	return text
}

// Fits reports whether two JSON texts differ at most where the later has pieces
// of ours, for which the earlier may have any words. What the pieces mean is
// the caller's to compare. The rest of each string is compared as plain gives it.
func (b *Book) Fits(earlier, later []byte, plain func(string) string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	var fits func(was, now any) bool
	fits = func(was, now any) bool {
		switch now := now.(type) {
		case string:
			was, ok := was.(string)
			theirs, _ := b.split(now)
			return ok && (was == now || spans(plain(was), theirs, plain))
		case json.Number:
			was, ok := was.(json.Number)
			return ok && strings.TrimSuffix(was.String(), ".0") == strings.TrimSuffix(now.String(), ".0")
		case []any:
			was, ok := was.([]any)
			return ok && slices.EqualFunc(was, now, fits)
		case map[string]any:
			was, ok := was.(map[string]any)
			return ok && maps.EqualFunc(was, now, fits)
		}
		return was == now
	}
	return (earlier == nil) == (later == nil) && fits(decode(earlier), decode(later))
}

// spans reports whether s starts with the first of parts, ends with the last, and has the others between.
func spans(s string, parts []string, plain func(string) string) bool {
	if len(parts) == 1 {
		return s == plain(parts[0])
	}
	first, last := plain(parts[0]), plain(parts[len(parts)-1])
	// The spaces beside a piece are ours too, but a line that ended must still end.
	s, starts := strings.CutPrefix(s, strings.TrimRight(first, " \n"))
	if strings.HasSuffix(first, "\n") {
		starts = starts && strings.HasPrefix(strings.TrimLeft(s, " "), "\n")
	}
	s, ends := strings.CutSuffix(s, strings.TrimLeft(last, " \n"))
	found := starts && ends
	for i := 1; found && i < len(parts)-1; i++ {
		_, s, found = strings.Cut(s, strings.TrimSpace(plain(parts[i])))
	}
	return found
}
