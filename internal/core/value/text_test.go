package value

import (
	"slices"
	"strings"
	"testing"
)

func TestTextFollowsAModel(t *testing.T) {
	forSeeds(t, 40, func(t *testing.T, g gen) {
		h := g.h
		alphabet := []string{"a", "b", " ", "\r", "\n", "e\u0301", "👩‍👩‍👧"}[:pick(g, 3, 5, 7)]
		chars := make([]string, pick(g, 0, 1, 9, 190, 600))
		b := TextBuilder{Heap: h}
		for i := range chars {
			chars[i] = pick(g, alphabet...)
			b.Add(chars[i])
		}
		v, _ := b.Done()
		for {
			want := strings.Join(chars, "")
			plain := strings.Trim(want, "ab \r\n") == ""
			same := func(x Value, char string) bool { return x.Text() == char }
			if v.Text() != want || v.IsPlain() != plain || h.Count(v) != len(chars) || !slices.EqualFunc(h.Flatten(v).Flat(), chars, same) {
				t.Fatalf("got %q, want %q", v.Text(), want)
			}
			if live := measure(h, v); live > int64(2*len(want)+32) {
				t.Fatalf("%d bytes keep %d alive", len(want), live)
			}
			if len(chars) == 0 {
				return
			}
			lo := g.IntN(len(chars)/2 + 1)
			n := g.IntN(len(chars) - lo)
			from := h.SkipChars(v, 0, lo)
			v, chars = h.Substring(v, from, h.SkipChars(v, from, n)), chars[lo:lo+n]
		}
	})
}

// Every length takes its own mix of loads, so each byte of each length is changed in turn.
func TestEveryByteOfShortTextCounts(t *testing.T) {
	forSeeds(t, 5, func(t *testing.T, g gen) {
		h := g.h
		for n := range 40 {
			base := strings.Repeat("-", n)
			for i := range n {
				s := base[:i] + pick(g, "@", "A", "Z", "[", "`", "a", "z", "{", "\x7f") + base[i+1:]
				v, copied, other := FrozenString(s), h.Substring(h.NewString("x"+s), 1, n+1), h.NewString(base)
				if !h.SameKey(v, copied) || !h.Equal(v, copied) || h.Hash(v) != h.Hash(copied) || h.SameKey(v, other) || h.Hash(v) == h.Hash(other) {
					t.Fatalf("%q is not told from %q, or not from itself", s, base)
				}
				if lower, upper := h.Recase(v, 'A').Text(), h.Recase(copied, 'a').Text(); lower != strings.ToLower(s) || upper != strings.ToUpper(s) {
					t.Fatalf("%q became %q and %q", s, lower, upper)
				}
			}
		}
	})
}
