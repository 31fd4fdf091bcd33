package regex_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/regex"
)

func pick(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

// randomPattern returns a pattern that means the same to Go and to Java, and
// whether it can match nothing. They differ on repeats of such patterns.
func randomPattern(r *rand.Rand, depth int) (pattern string, empty bool) {
	if depth == 0 {
		if r.IntN(12) == 0 {
			return pick(r, `^`, `\z`, ``), true
		}
		return pick(r, `a`, `a`, `b`, `ab`, `é`, `.`, `[ab]`, `[^a]`, `\d`, `\pL`, `(?i:É)`, `\n`, `(?s:.)`), false
	}
	x, xEmpty := randomPattern(r, r.IntN(depth))
	y, yEmpty := randomPattern(r, depth-1)
	switch r.IntN(5) {
	case 0, 1:
		return x + y, xEmpty && yEmpty
	case 2:
		return pick(r, "(", "(?:") + x + "|" + y + ")", xEmpty || yEmpty
	}
	y = pick(r, "(", "(?:") + y + ")"
	if yEmpty {
		return y, true
	}
	count := pick(r, "*", "?", "{0,2}", "+", "+", "{2}", "{2,}", "{1,3}")
	return y + count + pick(r, "", "", "?"), count == "*" || count == "?" || count == "{0,2}"
}

func randomText(r *rand.Rand, longest int) string {
	var s strings.Builder
	for range r.IntN(longest) {
		s.WriteString(pick(r, "a", "a", "a", "b", "b", "é", "1", "\n", "😀"))
	}
	return s.String()
}

func TestAgreesWithGo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var x regex.Matcher
	for range 3000 {
		pattern, _ := randomPattern(r, 1+r.IntN(6))
		ours, anywhere, whole := compile(t, pattern), regexp.MustCompile(pattern), regexp.MustCompile(`^(?:`+pattern+`)\z`)
		for range 8 {
			m, s := newMeter(meter.Limits{}), randomText(r, 4+r.IntN(20))
			got, err := x.Find(m, ours, s)
			if want := anywhere.FindStringSubmatchIndex(s); err != nil || !slices.Equal(got, want) {
				t.Fatalf("find %q in %q: got %v, %v; want %v", pattern, s, got, err, want)
			}
			got, err = x.Match(m, ours, s)
			if want := whole.FindStringSubmatchIndex(s); err != nil || !slices.Equal(got, want) {
				t.Fatalf("match %q with %q: got %v, %v; want %v", pattern, s, got, err, want)
			}
		}
	}
}
