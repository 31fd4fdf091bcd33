package wording

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestTheLongestPieceIsFound(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // seeded
	word := func() string {
		letters := make([]byte, 1+random.IntN(6))
		for i := range letters {
			letters[i] = "abc"[random.IntN(3)]
		}
		return string(letters)
	}
	for range 2000 {
		b, s, want := new(Book), word()+word(), ""
		for range random.IntN(20) {
			text := word()
			b.add(text, func() string { return text })
			if strings.HasPrefix(s, text) && len(text) > len(want) {
				want = text
			}
		}
		if got := b.prefixOf(s); got != want {
			t.Fatalf("%s among %q gave %q, and not %q", s, b.texts, got, want)
		}
	}
}

func TestABookIsBounded(t *testing.T) {
	b, held := new(Book), 0
	for n := range 40 {
		b.add(strings.Repeat("x", 1<<20+n), func() string { return "" })
	}
	for _, text := range b.texts {
		held += len(text)
	}
	if held == 0 || held > maxBytes {
		t.Errorf("it holds %d bytes", held)
	}
}

func TestAModelsQuoteIsLeftAlone(t *testing.T) {
	const reply = `{"content":"It says: old words","role":"assistant"}`
	unworded := func(words string) string {
		b := new(Book)
		b.add(words, func() string { return "meaning" })
		return string(b.Unworded([]byte(`[{"content":"Go.\n\n` + words + `"},` + reply + `]`)))
	}
	if was, now := unworded("old words"), unworded("new words"); was != now || !strings.Contains(was, "Go.") {
		t.Errorf("%s and %s", was, now)
	}
}

func TestUnorderedLeavesWhatIsNoMap(t *testing.T) {
	for _, text := range []string{"", "{", `{:b 1 :a "cut`, "a } b { c ] d", strings.Repeat("{", 100_000), `{"\`} {
		if got := Unordered(text); got != text {
			t.Errorf("%.40q gave %.40q", text, got)
		}
	}
}
