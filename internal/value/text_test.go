package value

import (
	"slices"
	"strings"
	"testing"
)

func TestTextFollowsAModel(t *testing.T) {
	forSeeds(t, 40, func(t *testing.T, g gen) {
		h := g.h
		alphabet := []string{"a", "b", " ", "\r\n", "e\u0301", "👩‍👩‍👧"}[:pick(g, 3, 4, 6)]
		chars := make([]string, pick(g, 0, 1, 9, 190, 600))
		b := TextBuilder{Heap: h}
		for i := range chars {
			chars[i] = pick(g, alphabet...)
			b.Add(chars[i])
		}
		v, _ := b.Done()
		for {
			want := strings.Join(chars, "")
			plain := strings.Trim(want, "ab ") == ""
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
