// Package regex matches Java's regular expressions under a meter.
//
// Matching is by code point, and \w \d \s \b and (?i) cover Unicode. A byte
// that is not UTF-8 counts as one U+FFFD. Unicode blocks, \X, \N and \b{g} are
// refused. Java at times splits a CRLF that \R has matched, or lets a group keep
// text from an attempt that failed; neither happens here.
//
// A pattern is parsed to a tree and compiled to a graph of instructions, both
// linear in its length: a repeat keeps a counter and is never expanded. The
// matcher backtracks over an explicit stack, which it pays for, as it pays
// steps for all it does. Three things keep ordinary patterns cheap:
//
//   - Each instruction knows the bytes at which it can succeed, so a choice
//     that the next byte settles leaves nothing on the stack.
//   - A repeat of one character is a tight loop and one stack entry at most.
//   - A search that backtracks a great deal starts to remember where it has
//     been, so that ^(a+)+$ is not exponential.
package regex

import (
	"fmt"
	"strings"

	"github.com/ptc/ptc/internal/core/meter"
)

// A Regexp is a compiled pattern. It is immutable, so goroutines may share it.
type Regexp struct {
	pattern   string
	names     map[string]int
	groups    int
	bytes     int
	prog      []inst
	entry     int32
	registers int32 // the offsets of the groups, then the state of loops and look-arounds
	memoSlots int32

	// What the start of the program says about where a match can begin.
	anchored bool   // only at offset 0
	prefix   string // only at this text
	leadRun  *set   // not later in a stretch of these characters, if not at its start
}

// A SyntaxError says why a pattern is malformed.
type SyntaxError struct {
	Offset  int    // in bytes
	Message string // quotes nothing of the pattern
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("%s at offset %d", e.Message, e.Offset) }

// Compile compiles a pattern. The error is a *SyntaxError or the meter's.
func Compile(m *meter.Meter, pattern string) (*Regexp, error) {
	b := budget{m: m}
	b.keep(len(pattern)/64, regexpBytes+len(pattern))
	if b.err != nil {
		return nil, b.err
	}
	pattern = strings.Clone(pattern) // it may be a small part of a text that nothing else keeps
	p := parser{budget: &b, src: pattern}
	tree := p.pattern()
	if b.err != nil {
		return nil, b.err
	}
	re := &Regexp{pattern: pattern, names: p.names, groups: p.groups}
	c := compiler{budget: &b, re: re, backrefs: p.backrefs}
	c.program(tree)
	if b.err != nil {
		return nil, b.err
	}
	re.bytes = b.kept
	return re, nil
}

// String returns the pattern.
func (re *Regexp) String() string { return re.pattern }

// Bytes returns the memory that re retains. It depends on the pattern alone.
func (re *Regexp) Bytes() int { return re.bytes }

// Literal returns the text that re matches if the pattern is nothing but plain text, and else "".
func (re *Regexp) Literal() string {
	if in := &re.prog[re.entry]; in.op == opLiteral && re.prog[in.next].op == opMatch && re.groups == 0 {
		return in.text
	}
	return ""
}

// Groups returns the number of capturing groups, not counting the whole match.
func (re *Regexp) Groups() int { return re.groups }

// GroupIndex returns the number of the group with this name, or -1.
func (re *Regexp) GroupIndex(name string) int {
	if i, ok := re.names[name]; ok {
		return i
	}
	return -1
}

// Sizes in bytes on a 64-bit machine. Constants keep charges the same everywhere.
const (
	regexpBytes   = 128
	nodeBytes     = 96
	instBytes     = 88
	setBytes      = 128
	spanBytes     = 8
	pointerBytes  = 8
	nameBytes     = 64
	frameBytes    = 12
	registerBytes = 16
)

// A budget pays for a compilation, and holds the first error of any kind.
type budget struct {
	m          *meter.Meter
	err        error
	used, paid int
	kept       int // the part of used that outlives the compilation
}

// spend pays for some steps, and for bytes about to be allocated.
func (b *budget) spend(steps, bytes int) {
	if b.err != nil {
		return
	}
	b.err = b.m.Step(steps)
	b.used += bytes
	if b.used > b.paid && b.err == nil {
		// The heap walk cannot see a half-built pattern and forgives it, so
		// each request is for the whole.
		b.paid = max(b.used+b.used/2, 1024)
		b.err = b.m.Alloc(b.paid)
	}
}

// keep is spend for bytes that the Regexp will retain.
func (b *budget) keep(steps, bytes int) {
	b.kept += bytes
	b.spend(steps, bytes)
}
