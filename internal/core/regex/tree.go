package regex

import (
	"math"
	"unicode/utf8"
)

// unbounded is the upper count of * and +, and the width of what they repeat.
const unbounded = math.MaxInt32

type kind uint8

const (
	kindLiteral   kind = iota // text
	kindSet                   // one character of set
	kindSequence              // subs in turn
	kindChoice                // the first of subs that leads to a match
	kindRepeat                // sub, min to max times
	kindGroup                 // sub, captured as group
	kindAtomic                // the first match of sub
	kindAhead                 // sub matches here
	kindBehind                // sub matches up to here
	kindAssertion             // assertion holds here
	kindBackref               // the text of group
)

// A node is a part of a parsed pattern.
type node struct {
	kind      kind
	assertion assertion
	lazy      bool
	negated   bool
	flags     flags
	group     int32
	min, max  int32
	shortest  int32 // bounds on the characters it consumes
	longest   int32
	text      string
	set       *set
	sub       *node
	subs      []*node
}

// node pays for n and works out its width.
func (b *budget) node(n node) *node {
	b.spend(4, nodeBytes+2*pointerBytes)
	switch n.kind {
	case kindLiteral:
		n.shortest = saturate(int64(utf8.RuneCountInString(n.text)))
		n.longest = n.shortest
	case kindSet:
		n.shortest, n.longest = 1, 1
	case kindSequence:
		for _, sub := range n.subs {
			n.shortest = saturate(int64(n.shortest) + int64(sub.shortest))
			n.longest = saturate(int64(n.longest) + int64(sub.longest))
		}
	case kindChoice:
		n.shortest = unbounded
		for _, sub := range n.subs {
			n.shortest, n.longest = min(n.shortest, sub.shortest), max(n.longest, sub.longest)
		}
	case kindRepeat:
		n.shortest = saturate(int64(n.min) * int64(n.sub.shortest))
		n.longest = saturate(int64(n.max) * int64(n.sub.longest))
	case kindGroup, kindAtomic:
		n.shortest, n.longest = n.sub.shortest, n.sub.longest
	case kindBackref:
		n.longest = unbounded
	case kindAhead, kindBehind, kindAssertion:
	}
	return &n
}

func saturate(n int64) int32 { return int32(min(n, unbounded)) }

func (b *budget) oneOf(s set) *node { return b.node(node{kind: kindSet, set: b.seal(s)}) }

// isCharacter reports whether n is a class or a literal of one character.
func (n *node) isCharacter() bool {
	return n.kind == kindSet || n.kind == kindLiteral && n.longest == 1
}

// setOf returns the set of a node that isCharacter.
func (b *budget) setOf(n *node) *set {
	if n.kind == kindSet {
		return n.set
	}
	r, _ := utf8.DecodeRuneInString(n.text)
	return b.seal(set{spans: []span{{r, r}}})
}

// choice makes a|b a class where it can, since a class leaves nothing to backtrack to.
func (b *budget) choice(subs []*node) *node {
	if len(subs) == 1 {
		return subs[0]
	}
	for _, sub := range subs {
		if !sub.isCharacter() {
			return b.node(node{kind: kindChoice, subs: subs})
		}
	}
	var union set
	for _, sub := range subs {
		if b.err == nil {
			union.members = append(union.members, b.setOf(sub))
		}
	}
	return b.oneOf(union)
}

// repeat turns (x)+ into x*(x) where x is one character. Only the last
// iteration's capture survives, and the rest can then be a tight loop.
func (b *budget) repeat(sub *node, lo, hi int32, lazy bool) *node {
	if sub.kind != kindGroup || !sub.sub.isCharacter() || hi <= 1 {
		return b.node(node{kind: kindRepeat, sub: sub, min: lo, max: hi, lazy: lazy})
	}
	if hi != unbounded {
		hi--
	}
	some := b.node(node{kind: kindSequence, subs: []*node{b.repeat(sub.sub, max(lo-1, 0), hi, lazy), sub}})
	if lo == 0 {
		return b.repeat(some, 0, 1, lazy)
	}
	return some
}
