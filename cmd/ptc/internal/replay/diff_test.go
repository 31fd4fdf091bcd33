package replay

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestDiff(t *testing.T) {
	long := strings.Repeat("é", 400)
	for _, c := range []struct{ name, was, now, want string }{
		{"same", `{"a":1}`, `{"a":1}`, ""},
		{"whole values", `1`, `1.0`, "  - 1\n  + 1.0\n"},
		{"keys", `{"a":1,"b/c":"x"}`, `{"b/c":"x ","d":null}`, "at /a\n  - 1\nat /b~1c\n  - \"x\"\n  + \"x \"\nat /d\n  + null\n"},
		{"an added item", `[1,2,3]`, `[1,9,2,3]`, "at /1\n  + 9\n"},
		{"lines", `{"t":"a\nb\nc\nd\ne\nf\ng\nh\ni\nj"}`, `{"t":"a\nB\nc\nd\ne\nf\ng\nh\ni"}`,
			"at /t\n    a\n  - b\n  + B\n    c\n    d\n    …\n    h\n    i\n  - j\n"},
		{"a long line", `"` + long + `x` + long + `"`, `"` + long + `y` + long + `"`,
			"  - …" + long[:40] + "x" + long[:120] + "…\n  + …" + long[:40] + "y" + long[:120] + "…\n"},
		{"many places", `[1,1,1,1,1,1,1]`, `[2,2,2,2,2,2,2]`,
			"at /0\n  - 1\n  + 2\nat /1\n  - 1\n  + 2\nat /2\n  - 1\n  + 2\nat /3\n  - 1\n  + 2\nat /4\n  - 1\n  + 2\nand at more places\n"},
	} {
		if got := diff([]byte(c.was), []byte(c.now)); got != c.want {
			t.Errorf("%s: got\n%swant\n%s", c.name, got, c.want)
		}
	}
}

func TestDiffIsShortAndPrintable(t *testing.T) {
	var many strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&many, `%d\u001B[2J\n`, i)
	}
	deep := func(leaf string) string { return strings.Repeat("[", 5000) + leaf + strings.Repeat("]", 5000) }
	for was, now := range map[string]string{`{"\u001B\n":"` + many.String() + `"}`: `{"\u001B\n":"\n"}`, deep("1"): deep("2")} {
		if got := diff([]byte(was), []byte(now)); got == "" || len(got) > 1000 || strings.Contains(got, "\x1b") || !utf8.ValidString(got) {
			t.Errorf("got %q", got)
		}
	}
}

func TestEditsGiveBothSides(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	lines := func(most int) (out []string) {
		for range random.IntN(most) {
			out = append(out, fmt.Sprint(random.IntN(4)))
		}
		return out
	}
	for i := range 300 {
		most := []int{3, 12, 2 * maxAligned}[min(i%30/14, 2)]
		was, now := lines(most), lines(most)
		sides := map[byte][]string{}
		for _, e := range align(was, now) {
			for _, mark := range []byte("-+") {
				if e.mark == mark || e.mark == ' ' {
					sides[mark] = append(sides[mark], e.text)
				}
			}
		}
		if !slices.Equal(sides['-'], was) || !slices.Equal(sides['+'], now) {
			t.Fatalf("%q and %q became %q", was, now, sides)
		}
	}
}
