package stdlib

import (
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

// A keyIndex numbers distinct keys in the order they are first seen. It is an
// open-addressed table beside a list of the keys, so that grouping hashes each
// item once, and puts only the distinct keys in a persistent map.
type keyIndex struct {
	t     *eval.Thread
	keys  value.Builder
	table []keySlot // a power of two long, and never more than half full
	times []int32   // how often each key has been seen
	hold  int       // where the table's reservation is held
}

type keySlot struct {
	hash   uint32
	number uint32 // counted from 1; 0 marks a free slot
}

func newKeyIndex(t *eval.Thread) keyIndex {
	keys, _ := t.NewBuilder(0)
	return keyIndex{t: t, keys: keys}
}

// number returns the number of key, and whether it is new. Once the meter trips, it may return -1.
func (x *keyIndex) number(key value.Value) (number int, isNew bool) {
	keys := x.keys.Items()
	if 2*len(keys) >= len(x.table) && !x.grow() {
		return -1, false
	}
	hash, mask := uint32(x.t.Hash(key)), uint32(len(x.table)-1)
	for i := hash & mask; ; i = (i + 1) & mask {
		switch slot := x.table[i]; {
		case slot.number == 0:
			x.keys.Add(key)
			if x.t.Err() != nil {
				return -1, false
			}
			x.table[i] = keySlot{hash, uint32(len(keys) + 1)}
			x.times[len(keys)] = 1
			return len(keys), true
		case slot.hash == hash && x.t.SameKey(keys[slot.number-1], key):
			x.times[slot.number-1]++
			return int(slot.number - 1), false
		case x.t.Step(1) != nil:
			return -1, false
		}
	}
}

func (x *keyIndex) grow() bool {
	t, old := x.t, x.table
	size := max(2*len(old), 16)
	if t.Reserve(size, 8+4/2) != nil {
		return false
	}
	table, mask := make([]keySlot, size), uint32(size-1)
	for _, slot := range old {
		if slot.number == 0 {
			continue
		}
		i := slot.hash & mask
		for ; t.Step(1) == nil && table[i].number != 0; i = (i + 1) & mask {
		}
		if t.Err() != nil {
			return false
		}
		table[i] = slot
	}
	times := make([]int32, size/2)
	copy(times, x.times)
	x.dropTable()
	x.table, x.times, x.hold = table, times, len(t.Held)-1
	return true
}

func (x *keyIndex) dropTable() {
	if x.table != nil {
		x.table, x.times, x.t.Held[x.hold] = nil, nil, value.Nil
	}
}

// counts returns how often each key has been seen, and ends the numbering. They are held.
func (x *keyIndex) counts() ([]value.Value, error) {
	v, counts := x.t.MakeVector(x.keys.Len())
	x.t.Hold(v)
	for i := range counts {
		counts[i] = value.Int(int64(x.times[i]))
	}
	x.dropTable()
	return counts, x.t.Err()
}
