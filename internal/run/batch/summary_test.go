package batch

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPercentilesAreWithinOnePercent(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		var h histogram
		all := make([]float64, 1+random.IntN(3000))
		for i := range all {
			all[i] = random.ExpFloat64() * float64(random.IntN(1000))
			h.add(all[i])
		}
		slices.Sort(all)
		s := h.spread()
		for percent, got := range map[int]float64{50: s.P50, 90: s.P90, 99: s.P99} {
			if want := all[(len(all)*percent+99)/100-1]; got < want || got > want*1.01 {
				t.Fatalf("percentile %d of %d numbers is %v, want %v", percent, len(all), got, want)
			}
		}
		if s.Max != all[len(all)-1] {
			t.Fatalf("the most is %v, want %v", s.Max, all[len(all)-1])
		}
	}
}

func TestListsDoNotDependOnOrder(t *testing.T) {
	const lines, repeats = 4 * maxListed, 3
	var list firstLines
	for _, i := range rand.New(rand.NewPCG(3, 4)).Perm(lines * repeats) {
		list.add(&Result{Key: Key{i/repeats + 1, i%repeats + 1}, Facts: Facts{Kind: "abc"[i%repeats:][:1]}})
	}
	for i := range maxListed {
		if got := list[i]; len(list) != maxListed || got.Line != i+1 || got.Runs != repeats || got.Kind != "a" {
			t.Fatalf("entry %d of %d is %+v", i, len(list), got)
		}
	}
}
