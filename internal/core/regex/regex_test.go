package regex_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/regex"
)

func newMeter(limits meter.Limits) *meter.Meter {
	m := new(meter.Meter)
	m.Start(context.Background(), limits, nil)
	return m
}

func compile(tb testing.TB, pattern string) *regex.Regexp {
	tb.Helper()
	re, err := regex.Compile(newMeter(meter.Limits{}), pattern)
	if err != nil {
		tb.Fatalf("%q: %v", pattern, err)
	}
	return re
}

// findAll shows each match as <text|group|group>, with ~ for a group that took no part.
func findAll(m *meter.Meter, re *regex.Regexp, s string) (string, error) {
	var x regex.Matcher
	var out strings.Builder
	match, err := x.Find(m, re, s)
	for ; match != nil; match, err = x.FindNext(m, re, s, match[0], match[1]) {
		var groups []string
		for i := 0; i < len(match); i += 2 {
			if match[i] < 0 {
				groups = append(groups, "~")
			} else {
				groups = append(groups, s[match[i]:match[i+1]])
			}
		}
		out.WriteString("<" + strings.Join(groups, "|") + ">")
	}
	return out.String(), err
}

var matchCases = []struct{ pattern, text, want string }{
	{``, "aé", "<><><>"},
	{`a|ab`, "ab", "<a>"},
	{`a*`, "baa", "<><aa><>"},
	{`<.+?>`, "<a><b>", "<<a>><<b>>"},
	{`\d{2,3}`, "1 12345", "<123><45>"},
	{`\d{2,3}?`, "12345", "<12><34>"},
	{`(ab){2}`, "ababab", "<abab|ab>"},
	{`(a)|(b)`, "ba", "<b|~|b><a|a|~>"},
	{`(?:(a)|b)+`, "ab", "<ab|a>"},
	{`(\w)+`, "abé", "<abé|é>"},
	{`(a*)*b`, "aab", "<aab|>"},
	{`(a*)+`, "b", "<|><|>"},
	{`.*é`, "aééb", "<aéé>"},

	{`a*+a`, "aaa", ""},
	{`(?:ab)*+c`, "ababc", "<ababc>"},
	{`(?:a+){2}+`, "aaa", ""},
	{`(?>a|ab)c`, "abc ac", "<ac>"},
	{`\d+(?=%)`, "5 20%", "<20>"},
	{`(?=(\w+))\w`, "ab", "<a|ab><b|b>"},
	{`a(?!b).`, "ab ac", "<ac>"},
	{`(?<=\$)\d+`, "3 $12", "<12>"},
	{`(?<=a|éb{1,2})c`, "c ac ébbc bc", "<c><c>"},
	{`(?<!-)\b\d`, "-1 2", "<2>"},
	{`(\w)\1`, "abccd", "<cc|c>"},
	{`(?i)(é)\1`, "éÉ", "<éÉ|é>"},
	{`(?<q>['"]).*?\k<q>`, `"it's"`, `<"it's"|">`},
	{`(a)?\1b`, "b", ""},
	{`(a)\11`, "aa1", "<aa1|a>"},

	{`^\w`, "a\nb", "<a>"},
	{`(?m)^\w`, "a\r\nb\rc", "<a><b><c>"},
	{`\w$`, "a\nb\r\n", "<b>"},
	{`(?m)\w$`, "a\r\nb", "<a><b>"},
	{`\w\z`, "a\n", ""},
	{`\G\w`, "ab c", "<a><b>"},
	{`\G`, "ab", "<>"},
	{`\b\w`, "élan öl", "<é><ö>"},
	{`\R`, "a\r\n\n", "<\r\n><\n>"},
	{`\R{2,}`, "a\r\nb\r\n\r\n", "<\r\n\r\n>"},
	{`.`, "😀\n\r\u2028", "<😀>"},
	{`(?s).`, "\n", "<\n>"},
	{`(?d).`, "\r\n", "<\r>"},

	{`\Qa.b\E+`, "axb a.bb", "<a.bb>"},
	{`\x41\u00e9\x{1F600}\ud83d\ude00\0101\cI`, "Aé😀😀A\t", "<Aé😀😀A\t>"},
	{"(?x) a \\  b # comment\n c", "a bc", "<a bc>"},
	{`a(?i)b|c`, "aB Ab C", "<aB><C>"},
	{`(?i:a)b`, "Ab AB", "<Ab>"},
	{`(?i)[à-ö]+`, "ÅÄö", "<ÅÄö>"},
	{`[]a-]+`, "a]-b", "<a]->"},
	{`[a-z&&[^aeiou]]+`, "strap", "<str><p>"},
	{`[^\d[x-z]]+`, "a1xé", "<a><é>"},
	{`\d\s\w`, "٣\u2003ж", "<٣\u2003ж>"},
	{`\p{Lu}\p{Ll}+`, "de Åland", "<Åland>"},
	{`\p{Alpha}+`, "aéb", "<a><b>"},
	{`\p{javaWhitespace}`, "\x1c\u00a0", "<\x1c>"},
	{`(?U)\p{Alpha}+\p{Punct}\p{XDigit}`, "aé«f", "<aé«f>"},
	{`(?i)\p{Lower}\p{Lu}\p{IsUppercase}`, "Aéé", "<Aéé>"},
	{`\p{sc=Han}\p{gc=Nd}\h`, "中1\u00a0", "<中1\u00a0>"},
	{`\p{IsGreek}+\PL`, "aαβ1", "<αβ1>"},
}

func TestMatches(t *testing.T) {
	for _, c := range matchCases {
		if got, err := findAll(newMeter(meter.Limits{}), compile(t, c.pattern), c.text); got != c.want || err != nil {
			t.Errorf("%q in %q: got %q, %v; want %q", c.pattern, c.text, got, err, c.want)
		}
	}
}

func TestMalformedPatterns(t *testing.T) {
	offsets := map[string]int{
		`a(b`: 1, `a)`: 1, `[a`: 0, `a**`: 2, `*`: 0, `a{`: 1, `a{,2}`: 1, `a{2,1}`: 1, `a{9999999999}`: 1,
		`a\`: 1, `\y`: 0, `\xg`: 0, `\x{110000}`: 0, `[z-a]`: 1, `[a-\d]`: 1, `\p{Nope}`: 0, `\k<a>`: 0,
		`(?<a>)(?<a>)`: 6, `(?<1>)`: 3, `(?P<a>)`: 2, `\X`: 0, `[&&]`: 0,
	}
	for pattern, want := range offsets {
		_, err := regex.Compile(newMeter(meter.Limits{}), pattern)
		if bad, ok := errors.AsType[*regex.SyntaxError](err); !ok || bad.Offset != want {
			t.Errorf("%q: got %v, want a syntax error at %d", pattern, err, want)
		}
	}
}

func TestLiteral(t *testing.T) {
	for pattern, want := range map[string]string{`, `: ", ", `\Q.\E\|`: ".|", `a+`: "", `(a)`: "", `(a){0}b`: "", `^a`: "", `(?i)a`: ""} {
		if got := compile(t, pattern).Literal(); got != want {
			t.Errorf("%q: got %q, want %q", pattern, got, want)
		}
	}
}

func TestLimits(t *testing.T) {
	many := strings.Repeat
	for _, c := range []struct {
		name, pattern, text string
		want                fault.Reason // "" if it must finish
	}{
		{"nested repeats", `^(a+)+$`, many("a", 200) + "!", ""},
		{"overlapping choices", `^(?:a|aa)+$`, many("a", 5000) + "!", ""},
		{"leading run", `\w+@`, many("a", 1<<20), ""},
		{"loop without choices", `(?:(a)b)*c`, many("ab", 1<<19) + "c", ""},
		{"large counts", `((a{1000}){1000}){1000}`, "aaa", ""},
		{"deep nesting", many("(?:", 1000) + "a" + many(")", 1000), "a", ""},
		{"back-reference", `^(a|aa)+\1(?=b)`, many("a", 64) + "!", fault.StepsExceeded},
		{"all matches", `a*b|a`, many("a", 1<<15), fault.StepsExceeded},
		{"look-behind", `(?<=b.*)a`, many("a", 1<<15), fault.StepsExceeded},
		{"costly class", "[" + many(`\p{Lu}`, 500) + "]", many("é", 1<<15), fault.StepsExceeded},
		{"backtracking stack", `(?:ab|a)*`, many("ab", 1<<19), fault.MemoryExceeded},
		{"long pattern", many("a?", 1<<16), "", fault.MemoryExceeded},
		{"deep groups", many("(", 1001), "", fault.DepthExceeded},
		{"deep classes", many("[", 1001), "", fault.DepthExceeded},
	} {
		m := newMeter(meter.Limits{Steps: 3_000_000, HeapBytes: 2 << 20})
		re, err := regex.Compile(m, c.pattern)
		if err == nil {
			_, err = findAll(m, re, c.text)
		}
		var got fault.Reason
		if err != nil {
			got = fault.From(err).Reason
		}
		if got != c.want {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

func TestBytesCoverWhatIsKept(t *testing.T) {
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	for _, pattern := range []string{`a`, `(?<year>\d{4})-(ab|cd)+`, `(?i)[a-z&&[^x]]\p{L}é|b`, strings.Repeat(`[ab]c?`, 200)} {
		kept := make([]*regex.Regexp, 200)
		before := heap()
		for i := range kept {
			kept[i] = compile(t, pattern)
		}
		if real, billed := (heap()-before)/len(kept), kept[0].Bytes(); real > billed*5/4+64 {
			t.Errorf("%.20q keeps %d bytes and reports %d", pattern, real, billed)
		}
		runtime.KeepAlive(kept)
	}
}

func TestMatchingDoesNotAllocate(t *testing.T) {
	m, re := newMeter(meter.Limits{}), compile(t, `(\w+)@(\w+|x)\.com`)
	var x regex.Matcher
	if n := testing.AllocsPerRun(10, func() { _, _ = x.Find(m, re, "write to ann@example.com") }); n != 0 {
		t.Errorf("%v allocations a match", n)
	}
}

func TestSharedBetweenGoroutines(t *testing.T) {
	re := compile(t, `(\d+)(?=é)`)
	var wg sync.WaitGroup
	for i := range 4 {
		wg.Go(func() {
			got, _ := findAll(newMeter(meter.Limits{}), re, strings.Repeat(fmt.Sprint("9 ", i, "é"), 100))
			if want := strings.Repeat(fmt.Sprintf("<%d|%d>", i, i), 100); got != want {
				t.Errorf("got %q", got)
			}
		})
	}
	wg.Wait()
}

func FuzzCompileAndFind(f *testing.F) {
	for _, c := range matchCases {
		f.Add(c.pattern, c.text)
	}
	f.Fuzz(func(t *testing.T, pattern, text string) {
		m := newMeter(meter.Limits{Steps: 100_000, HeapBytes: 1 << 20})
		re, err := regex.Compile(m, pattern)
		if bad, ok := errors.AsType[*regex.SyntaxError](err); ok && bad.Offset > len(pattern) {
			t.Errorf("error beyond the pattern: %v", err)
		}
		if err == nil {
			_, _ = findAll(m, re, text) // it slices the text by every offset
		}
	})
}

func BenchmarkFindAll(b *testing.B) {
	text := strings.Repeat("The quick brown fox wrote to ann@example.com on 2024-05-09, twice. ", 200)
	for _, pattern := range []string{`twice`, `\s+`, `\w+`, `(\d+)-(\d+)-(\d+)`, `\w+@\w+\.com`, `(?i)\b(?:fox|dog)\b`} {
		b.Run(pattern, func(b *testing.B) {
			m, re := newMeter(meter.Limits{}), compile(b, pattern)
			var x regex.Matcher
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				for match, _ := x.Find(m, re, text); match != nil; {
					match, _ = x.FindNext(m, re, text, match[0], match[1])
				}
			}
		})
	}
}
