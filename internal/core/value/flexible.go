package value

import (
	"math/bits"
	"strings"
	"unsafe"
)

// JSON has string keys and programs write keywords, so a name is a flexible
// key. It finds the first of these that a map has:
//
//  1. the key itself
//  2. the other kind, keyword or string, with the same text
//  3. for a keyword only: a keyword, and then a string, with _ for each -
//
// A write goes to the key that a read finds, so the two always agree.

// A match says how well a name finds a key. Lower is better.
type match uint8

const (
	sameKey match = iota
	otherKind
	snakeKeyword
	snakeString
	noMatch
)

// match compares two names of one length.
func (h *Heap) match(name, key Value) match {
	how := sameKey
	if (name.n^key.n)&kindMask != 0 {
		how = otherKind
	}
	switch {
	case h.sameText(name, key):
		return how
	case Kind(name.n>>kindShift) == KindKeyword && h.isSnakeOf(key.Text(), name.Text()):
		return how + snakeKeyword
	}
	return noMatch
}

// isSnakeOf reports whether snake is kebab, which is as long, with _ for each -.
func (h *Heap) isSnakeOf(snake, kebab string) bool {
	if len(kebab) > MaxSiteKey && h.Step(len(kebab)/16) != nil {
		return false
	}
	for i := range len(kebab) {
		want := kebab[i]
		if want == '-' {
			want = '_'
		}
		if snake[i] != want {
			return false
		}
	}
	return true
}

// indexOfName returns the index of the key that name finds, or -1.
func (h *Heap) indexOfName(keys []Value, name Value) int {
	i, _ := h.bestMatch(keys, name)
	return i
}

// bestMatch is indexOfName, and says how well the key matches.
func (h *Heap) bestMatch(keys []Value, name Value) (found int, best match) {
	found, best = -1, noMatch
	for i := range keys {
		if keys[i].Len() != name.Len() || !keys[i].IsName() {
			continue
		}
		if how := h.match(name, keys[i]); how == sameKey {
			return i, how
		} else if how < best {
			found, best = i, how
		}
	}
	return found, best
}

// findName returns the key that name finds in a map, and its value; or two nils.
func (h *Heap) findName(m, name Value) (key, val *Value) {
	if m.isRecord() {
		i := h.indexOfName(m.keys(), name)
		if i < 0 {
			return nil, nil
		}
		return m.shape().slot(1 + i), m.block().slot(i)
	}
	key = h.entryOfText(m, name)
	if key == nil && name.Is(KindKeyword) && !m.IsRanked() { // a comparator might not know the other spelling
		if snake, differs := h.Snake(name); differs {
			key = h.entryOfText(m, snake)
		}
	}
	if key == nil {
		return nil, nil
	}
	return key, key.plus(1)
}

// entryOfText tries name in a trie, and then the other kind with its text.
func (h *Heap) entryOfText(m, name Value) (entry *Value) {
	if m.n&kindBit(name) != 0 {
		entry = h.entryOf(m, name)
	}
	if other := name.As(name.Kind() ^ KindString ^ KindKeyword); entry == nil && m.n&kindBit(other) != 0 {
		entry = h.entryOf(m, other)
	}
	return entry
}

// Snake returns a text with each - made _, and whether it had one.
func (h *Heap) Snake(key Value) (Value, bool) {
	if h.Scan(key.Len()) != nil || strings.IndexByte(key.Text(), '-') < 0 {
		return key, false
	}
	return h.respell(key, '-', '_', ^uint64(0)), true
}

// respell returns a text with another byte for some of the occurrences of one:
// for the nth if bit n of chosen is set, where bit 63 stands for all later ones.
func (h *Heap) respell(text Value, from, to byte, chosen uint64) Value {
	buf := h.newText(text.Len())
	if buf == nil {
		return text
	}
	out := buf[textHeaderSize:]
	for i := range copy(out, text.Text()) {
		if out[i] == from {
			if chosen&1 != 0 {
				out[i] = to
			}
			chosen = uint64(int64(chosen) >> 1)
		}
	}
	return textValue(buf, text.Len(), text.n&plainBit).As(text.Kind())
}

// Resolve returns the key of map m that a read of key finds, or else key itself.
func (h *Heap) Resolve(m, key Value) Value {
	if !key.IsName() || !m.isRecord() && key.Is(KindString) && m.n&keywordsBit == 0 {
		return key
	}
	if found, _ := h.findName(m, key); found != nil {
		return *found
	}
	return key
}

// Place is Slot for a flexible key of a map.
func (h *Heap) Place(m, key Value) (Value, *Value) {
	switch {
	case h.Step(1) != nil:
		return m, nil
	case !m.isRecord():
		return h.slotInTrie(m, h.Resolve(m, key))
	case key.IsName():
		return h.slotInRecord(m, key, h.indexOfName(m.keys(), key))
	}
	return h.slotInRecord(m, key, h.indexOf(m.keys(), key))
}

// Join is Place for a merge, where two keys are one if either finds the other.
// The one that both find stays. If key comes from a map, that is from, and its
// own keys are kept apart; otherwise from is nil.
func (h *Heap) Join(m, key, from Value) (Value, *Value) {
	if !key.IsName() || !m.isRecord() && key.Is(KindString) && m.n&keywordsBit == 0 {
		return h.Slot(m, key)
	}
	var found *Value
	if !m.isRecord() {
		found, _ = h.findName(m, key)
	} else if i, how := h.bestMatch(m.keys(), key); how == sameKey || how == noMatch && !h.couldBeSnake(key) {
		h.Tick(1)
		return h.slotInRecord(m, key, i) // one scan, not two
	} else if i >= 0 {
		found = &m.keys()[i]
	}
	if found != nil {
		if !h.hasRival(*found, key, from) {
			key = *found
		}
	} else if finder := h.finderOf(m, key); finder != nil && !h.hasRival(*finder, key, from) {
		m = h.rekey(m, *finder, key)
	}
	return h.Slot(m, key)
}

// hasRival reports whether from, which has key, has another key that must be kept from sharing old with it.
func (h *Heap) hasRival(old, key, from Value) bool {
	if from.IsNil() || h.SameKey(old, key) {
		return false
	}
	heir, _ := h.findName(from, old)
	if heir == nil { // so key finds old only by its _ for -
		if _, hidden := h.Lookup(from, key.As(KindString)); hidden {
			return true
		}
		heir = h.finderOf(from, old)
	}
	return heir != nil && !h.SameKey(*heir, key)
}

// couldBeSnake reports whether name has _ and no -.
func (h *Heap) couldBeSnake(name Value) bool {
	return h.Scan(name.Len()) == nil && strings.IndexByte(name.Text(), '_') >= 0 && strings.IndexByte(name.Text(), '-') < 0
}

// finderOf returns a keyword of m that has - where name has _, or nil.
func (h *Heap) finderOf(m, name Value) *Value {
	if m.IsRanked() || !h.couldBeSnake(name) {
		return nil
	}
	if m.isRecord() {
		keys := m.keys()
		for i := range keys {
			if keys[i].Is(KindKeyword) && keys[i].Len() == name.Len() && h.isSnakeOf(name.Text(), keys[i].Text()) {
				return &keys[i]
			}
		}
		return nil
	}
	// A trie has to be asked for each spelling. From the fifth on, underscores change together, which bounds their number.
	free := min(strings.Count(name.Text(), "_"), 5)
	for spelling := uint64(1); spelling < 1<<free && m.n&keywordsBit != 0; spelling++ {
		chosen := uint64(int64(bits.RotateLeft64(spelling, -free)) >> (64 - free))
		if entry := h.entryOf(m, h.respell(name.As(KindKeyword), '_', '-', chosen)); entry != nil {
			return entry
		}
	}
	return nil
}

// rekey returns map m with a new key in the place of an old one. It edits an owned m in place.
func (h *Heap) rekey(m, old, key Value) Value {
	if m.isRecord() && m.IsWritten() {
		shape := h.smallBlock(1 + m.Len())
		copy(shape.slots()[1:], m.keys())
		*shape.slot(1 + max(h.indexOf(m.keys(), old), 0)) = key
		m, _ = h.slotInRecord(m, old, 0) // which makes it owned
		m.block().ref = unsafe.Pointer(shape)
		return m
	}
	val, _ := h.Lookup(m, old)
	m = h.Put(m, key, val)
	if m.IsWritten() && h.Err() == nil {
		from, to := h.entryOf(m, old), h.entryOf(m, key)
		if from != nil && to != nil {
			*to.plus(2) = *from.plus(2)
		}
	}
	return h.Delete(m, old)
}
