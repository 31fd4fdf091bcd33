package value

import (
	"math"
	"math/bits"
	"strings"
)

// An Order says how to sort.
type Order struct {
	// Before tells whether a comes before b. It is not asked where the fields below settle that.
	Before func(a, b Value) (bool, error)
	// Numbers is 1 if Before puts numbers upwards, -1 if downwards, and 0 if that is not known.
	// Texts says the same of plain texts of one kind, and of vectors of one length, item by item.
	Numbers, Texts int
}

// Sort orders keys stably, and moves vals, if there are any, along with them.
// It stops at the first error. It is a merge sort, so it makes the fewest calls
// and survives an order that contradicts itself.
//
// What it moves is a word for each key: the index, under as much of the key as
// fits. Most comparisons then touch no key and make no call.
func (h *Heap) Sort(keys, vals []Value, o Order) error {
	n := len(keys)
	if n < 2 {
		return h.Err()
	}
	defer h.Release(len(h.Held))
	if h.Reserve(n+n/2, 8) != nil || h.Step(n) != nil {
		return h.Err()
	}
	buf := make([]uint64, n+n/2)
	words, indexBits := buf[:n], bits.Len(uint(n-1))
	s := sorter{h: h, keys: keys, before: o.Before, spare: buf[n:], index: 1<<indexBits - 1}
	if sign, exact := h.rankKeys(words, keys, o); sign != 0 {
		s.exact = pack(words, sign, indexBits) && exact
		if h.Step(n) != nil {
			return h.Err()
		}
	} else {
		for i := range words {
			words[i] = uint64(i)
		}
	}
	s.sort(words)
	if s.err != nil {
		return s.err
	}
	permute(words, s.index, keys, vals)
	return h.Err()
}

// SortByKeyOrder is Sort by KeyOrder.
func (h *Heap) SortByKeyOrder(keys, vals []Value) error {
	return h.Sort(keys, vals, Order{func(a, b Value) (bool, error) { return h.KeyOrder(a, b) < 0, nil }, 1, 1})
}

// rankKeys gives each key a number that never falls as the keys rise. It returns
// the direction to sort them in, or 0 if it cannot; and whether only equal keys tie.
func (h *Heap) rankKeys(ranks []uint64, keys []Value, o Order) (sign int, exact bool) {
	var ranked bool
	sign = o.Texts
	if keys[0].IsNumber() {
		sign = o.Numbers
	}
	switch {
	case sign == 0:
	case keys[0].isTuple():
		ranked, exact = h.rankTuples(ranks, keys)
	default:
		ranked, exact = column{keys, wholeKeys}.rank(ranks)
	}
	if !ranked {
		return 0, false
	}
	return sign, exact
}

// rankTuples puts the ranks of the leading items side by side, as far as they fit.
// The ranking and life workloads are 1.5 and 1.3 times as fast for it.
func (h *Heap) rankTuples(ranks []uint64, keys []Value) (ranked, exact bool) {
	width := keys[0].Len()
	for _, key := range keys {
		if !key.IsFlat() || key.Len() != width {
			return false, false
		}
	}
	if !h.Affords(8*len(keys)) || h.Reserve(len(keys), 8) != nil {
		return false, false
	}
	next, free := make([]uint64, len(keys)), 64
	for at := range width {
		if ranked, exact = (column{keys, at}).rank(next); !ranked || h.Step(len(keys)) != nil {
			return at > 0, false
		}
		least, size := spread(next)
		kept := min(size, free)
		for i, rank := range next {
			ranks[i] = ranks[i]<<kept | (rank-least)>>(size-kept)
		}
		if free -= kept; !exact || kept < size {
			return true, false
		}
	}
	return ranked, exact
}

// A column is the keys, or the item at one index of each.
type column struct {
	keys []Value
	at   int
}

const wholeKeys = -1

func (c column) key(i int) Value {
	if c.at == wholeKeys {
		return c.keys[i]
	}
	return c.keys[i].FlatAt(c.at)
}

func (c column) rank(ranks []uint64) (ranked, exact bool) {
	switch {
	case c.rankInts(ranks):
		return true, true
	case c.rankFloats(ranks):
		return true, false
	}
	return c.rankTexts(ranks)
}

func (c column) rankInts(ranks []uint64) bool {
	for i := range ranks {
		key := c.key(i)
		if !key.IsInt() {
			return false
		}
		ranks[i] = key.n ^ 1<<63
	}
	return true
}

func (c column) rankFloats(ranks []uint64) bool {
	for i := range ranks {
		key := c.key(i)
		if !key.immediate() || isNaN(key) {
			return false
		}
		n := math.Float64bits(key.Widen() + 0) // which makes -0.0 plain 0.0
		ranks[i] = n ^ (uint64(int64(n)>>63) | 1<<63)
	}
	return true
}

// rankTexts takes up to nine characters, of seven bits each, after a short prefix that all the texts share.
func (c column) rankTexts(ranks []uint64) (ranked, exact bool) {
	shared, longest, first := 32, 0, c.key(0)
	for i := range ranks {
		key := c.key(i)
		if !key.IsName() || !key.IsPlain() || (key.n^first.n)&kindMask != 0 {
			return false, false
		}
		s, n := key.Text(), 0
		if key.Is(KindKeyword) && (len(s) > MaxSiteKey || strings.Contains(s, "/")) {
			return false, false // compare orders it by its namespace
		}
		for n < min(shared, len(s), first.Len()) && s[n] == first.Text()[n] {
			n++
		}
		shared, longest = n, max(longest, len(s))
	}
	width := min(longest-shared, 9)
	exact = width == longest-shared
	for i := range ranks {
		s, rank := c.key(i).Text()[shared:], uint64(0)
		s = s[:min(len(s), width)]
		for j := range len(s) {
			rank = rank<<7 | uint64(s[j])
		}
		ranks[i] = rank << (7 * (width - len(s)))
		exact = exact && !strings.HasSuffix(s, "\x00") // which ranks as if it were not there
	}
	return true, exact
}

// spread returns the least rank, and the bits that the distance from it takes.
func spread(ranks []uint64) (least uint64, size int) {
	least, most := ranks[0], ranks[0]
	for _, rank := range ranks {
		least, most = min(least, rank), max(most, rank)
	}
	return least, bits.Len64(most - least)
}

// pack turns ranks into the words to sort, and reports whether no bit was lost.
func pack(ranks []uint64, sign, indexBits int) bool {
	least, size := spread(ranks)
	lost := max(size+indexBits-64, 0)
	for i, rank := range ranks {
		rank -= least
		if sign < 0 {
			rank ^= 1<<size - 1
		}
		ranks[i] = rank>>lost<<indexBits | uint64(i)
	}
	return lost == 0
}

type sorter struct {
	h      *Heap
	keys   []Value
	before func(a, b Value) (bool, error)
	spare  []uint64
	index  uint64 // the bits of a word that are its key's index
	exact  bool   // words that differ in no other bit have equal keys
	err    error
}

// ask compares the keys of two words.
func (s *sorter) ask(a, b uint64) (less bool) {
	if s.err == nil {
		if s.err = s.h.Step(1); s.err == nil {
			less, s.err = s.before(s.keys[a&s.index], s.keys[b&s.index])
		}
	}
	return less
}

func (s *sorter) less(a, b uint64) bool {
	if a^b > s.index || s.exact {
		return a < b
	}
	return s.ask(a, b)
}

func (s *sorter) sort(words []uint64) {
	half := len(words) / 2
	if half > 1 {
		s.sort(words[:half])
	}
	if len(words)-half > 1 && s.err == nil {
		s.sort(words[half:])
	}
	if s.err == nil {
		s.err = s.h.Step(half / 4)
	}
	if s.err != nil || half > 4 && !s.less(words[half], words[half-1]) {
		return
	}
	left, l, r := s.spare[:copy(s.spare, words[:half])], 0, half
	for l < len(left) && r < len(words) {
		a, b := words[r], left[l]
		less := a < b
		if a^b <= s.index && !s.exact {
			less = s.ask(a, b)
		}
		// Written so that Go needs no branch, which would be mispredicted every other time: a sort-by takes 15% less.
		fromRight := 0
		if less {
			fromRight = 1
		}
		words[l+r-half] = b ^ (a^b)&-uint64(fromRight)
		l, r = l+1-fromRight, r+fromRight
	}
	copy(words[l+r-half:], left[l:])
}

// permute puts the item that words[i] indexes at i, cycle by cycle.
func permute(words []uint64, index uint64, keys, vals []Value) {
	for start := range words {
		for i := uint64(start); ; {
			from := words[i] & index
			words[i] = i
			if from == uint64(start) || from == i {
				break
			}
			keys[i], keys[from] = keys[from], keys[i]
			if len(vals) > 0 {
				vals[i], vals[from] = vals[from], vals[i]
			}
			i = from
		}
	}
}
