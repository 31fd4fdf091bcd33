// Package wording tells the project's own words from the user's, in what a model is sent.
//
// Prompts and error messages are reworded in every release, and records and
// fixtures must outlast that. So no text is listed here. A run keeps a Book,
// and whatever words something for a model enters the text that it made, with
// what that text means: the facts from which it was made. A request is then
// the user's text with pieces of ours in it, and is known by the one and by
// the meanings of the other.
//
// Fixtures hold digests of these meanings, so a change to one loses them.
package wording

import (
	"context"
	"slices"
	"strings"
	"sync"
)

// A Book holds what one run has worded. The zero Book is empty, and a nil one keeps nothing.
type Book struct {
	mu     sync.Mutex
	texts  []string // sorted
	starts [256]bool
	means  map[string]string // by text
	size   int

	heard  map[string]string // by mission: a digest of its tools' answers so far
	causes map[string]string // by evaluation: the meaning of its error
	shown  map[string]bool   // the evaluations whose outcomes have been worded

	unchecked map[string]bool // by source
}

// What a run words past maxBytes counts as the user's text.
const (
	maxBytes   = 16 << 20
	entryBytes = 512
)

type bookKey struct{}

// With returns a context whose evaluations and calls use b.
func With(ctx context.Context, b *Book) context.Context {
	if b == nil {
		return ctx
	}
	return context.WithValue(ctx, bookKey{}, b)
}

// From returns the book of ctx, or nil.
func From(ctx context.Context) *Book {
	b, _ := ctx.Value(bookKey{}).(*Book)
	return b
}

// room reports whether there is any for an entry of n bytes, and takes it.
func (b *Book) room(n int) bool {
	if b.size+n+entryBytes > maxBytes {
		return false
	}
	b.size += n + entryBytes
	if b.means == nil {
		b.means, b.heard, b.causes, b.shown = map[string]string{}, map[string]string{}, map[string]string{}, map[string]bool{}
	}
	return true
}

// add enters a text, unless it has a meaning already. Its caller has the lock.
func (b *Book) add(text string, meaning func() string) {
	text = strings.TrimSpace(text)
	i, known := slices.BinarySearch(b.texts, text)
	if known || text == "" || !b.room(len(text)) {
		return
	}
	text = strings.Clone(text)
	b.means[text] = meaning()
	b.texts, b.starts[text[0]] = slices.Insert(b.texts, i, text), true
}

// split cuts s at the longest pieces of ours. It returns their meanings, and the text before, between and after them.
func (b *Book) split(s string) (theirs, ours []string) {
	from := 0
	for at := 0; at < len(s); at++ {
		if !b.starts[s[at]] {
			continue
		}
		if piece := b.prefixOf(s[at:]); piece != "" {
			theirs, ours = append(theirs, s[from:at]), append(ours, b.means[piece])
			from = at + len(piece)
			at = from - 1
		}
	}
	return append(theirs, s[from:]), ours
}

// prefixOf returns the longest text that s starts with, or "".
func (b *Book) prefixOf(s string) string {
	for s != "" {
		i, found := slices.BinarySearch(b.texts, s)
		if found {
			return s
		} else if i == 0 {
			break
		}
		// Any text that s starts with sorts before this neighbour, which so starts with it too.
		before, common := b.texts[i-1], 0
		for common < min(len(before), len(s)) && before[common] == s[common] {
			common++
		}
		s = s[:common]
	}
	return ""
}

// Shown reports whether the outcome of an evaluation has been worded for a model.
func (b *Book) Shown(evaluation string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.shown[evaluation]
}

// LeaveUnchecked enters programs that were run as written when their answers were stored.
// To take off a fence or refuse a finding now would give the model's later replies another past.
func (b *Book) LeaveUnchecked(sources ...string) {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.unchecked == nil {
		b.unchecked = map[string]bool{}
	}
	for _, source := range sources {
		b.unchecked[source] = true
	}
}

// Unchecked reports whether LeaveUnchecked has entered a program.
func (b *Book) Unchecked(source string) bool {
	if b == nil {
		return false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.unchecked[source]
}
