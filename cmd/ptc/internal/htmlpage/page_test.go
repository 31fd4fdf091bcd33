package htmlpage_test

import (
	"bytes"
	"encoding/json"
	"html"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/ptc/ptc/cmd/ptc/internal/htmlpage"
)

func written(write func(*htmlpage.Writer)) string {
	var w htmlpage.Writer
	write(&w)
	return string(w.Bytes())
}

// shown returns the text that a browser would show for markup of ours.
func shown(markup string) string {
	return html.UnescapeString(regexp.MustCompile(`</?(pre|span|mark|i)( (class|data-n)="\w+")*>`).ReplaceAllString(markup, ""))
}

func TestTextStaysText(t *testing.T) {
	got := written(func(w *htmlpage.Writer) { w.Put(`<a title="?">?</a>`, `"'? x=`, "</script>&\x1b[2J\u202e\x00\xff\r\n") })
	if want := `<a title="&#34;&#39;? x=">&lt;/script&gt;&amp;\u001b[2J\u202e\u0000` + "\ufffd\n</a>"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFailingFormIsMarked(t *testing.T) {
	for _, c := range []struct {
		source       string
		line, column int
		want         string // the marks, joined by |
	}{
		{`(def a 1) (+ a (inc nil)) a`, 1, 11, `(+ a (inc nil))`},
		{`(+ 1 missing)`, 1, 6, `missing`},
		{`(str "é😀" (f ")" \) #"[(]"))`, 1, 11, `(f ")" \) #"[(]")`},
		{"(let [x 1]\r\n  (f x ; )\r\n     y))", 2, 3, `(f x ; )|y)`},
		{`(map #(/ % 0) xs)`, 1, 6, `#(/ % 0)`},
		{`(+ 1 (f 2`, 1, 6, `(`},
		{"(+ 1 2\n", 2, 1, `2`},
		{`(f))`, 1, 4, `)`},
		{`(f "open`, 9, 9, `"open`},
		{`(f)`, 0, 0, ``},
		{``, 1, 1, ``},
	} {
		var marks []string
		markup := written(func(w *htmlpage.Writer) { w.Lisp(htmlpage.Code{Source: c.source, Line: c.line, Column: c.column}) })
		for _, m := range regexp.MustCompile(`<mark>.*?</mark>`).FindAllString(markup, -1) {
			marks = append(marks, shown(m))
		}
		if got := strings.Join(marks, "|"); got != c.want {
			t.Errorf("%q at %d:%d: marked %q, want %q", c.source, c.line, c.column, got, c.want)
		}
	}
}

func TestExcerptKeepsLineNumbers(t *testing.T) {
	got := written(func(w *htmlpage.Writer) {
		w.Lisp(htmlpage.Code{Source: "a\n\"b\nc\"\nd\ne\nf", Line: 4, Column: 1, Around: 1})
	})
	if shown(got) != "c\"\nd\ne\n" || !strings.Contains(got, `data-n="3"><i class="s">c`) {
		t.Errorf("got %s", got)
	}
}

func TestColors(t *testing.T) {
	got := written(func(w *htmlpage.Writer) { w.Lisp(htmlpage.Code{Source: `(if-let [a (tool/x :k)] (- -1 "s") nil) ; c`}) })
	var colors []string
	for _, m := range regexp.MustCompile(`<i class="(\w)">(.*?)</i>`).FindAllStringSubmatch(got, -1) {
		colors = append(colors, m[1]+"="+shown(m[2]))
	}
	if got, want := strings.Join(colors, " "), `p=if-let t=tool/x k=:k f=- n=-1 s="s" n=nil c=; c`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnySourceIsShownWhole(t *testing.T) {
	pieces := strings.Split("(|)|[|]|{|}|#|\"|\\|;|\n| |,|é|😀|:|a|1|-|<|&|'|</pre>", "|")
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		source := ""
		for range random.IntN(20) {
			source += pieces[random.IntN(len(pieces))]
		}
		got := written(func(w *htmlpage.Writer) {
			w.Lisp(htmlpage.Code{Source: source, Line: random.IntN(3), Column: random.IntN(9)})
		})
		if strings.TrimRight(shown(got), "\n") != strings.TrimRight(source, "\n") || strings.Count(got, "<mark>") != strings.Count(got, "</mark>") {
			t.Fatalf("%q is shown as %q", source, got)
		}
	}
}

func TestJSON(t *testing.T) {
	long := strings.Repeat("x", 80)
	for _, c := range [][2]string{
		{`{"id":9007199254740993,"n":[1.0,1e400,{}]}`, `{"id": 9007199254740993, "n": [1.0, 1e400, {}]}`},
		{` { "a" : [ "` + long + `" , [1,2] ], "<":"\"]" }`, "{\n  \"a\": [\n    \"" + long + "\",\n    [1, 2]\n  ],\n  \"<\": \"\\\"]\"\n}"},
		{`<h1>502  Bad Gateway`, `<h1>502  Bad Gateway`},
	} {
		if got := shown(written(func(w *htmlpage.Writer) { w.JSON(c[0], 1000) })); got != c[1] {
			t.Errorf("%s is shown as\n%s", c[0], got)
		}
	}
	if got := shown(written(func(w *htmlpage.Writer) { w.JSON(`"aé"`, 3) })); got != `"a` {
		t.Errorf("a cut inside a character gives %q", got)
	}
	deep := strings.Repeat("[", 5000) + strings.Repeat("]", 5000)
	if got := written(func(w *htmlpage.Writer) { w.JSON(deep, len(deep)) }); len(got) > 40*len(deep) {
		t.Errorf("%d bytes of nesting take %d", len(deep), len(got))
	}
}

func TestAnyJSONKeepsItsTokens(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var build func(depth int) string
	build = func(depth int) string {
		items := make([]string, random.IntN(depth+1))
		for i := range items {
			items[i] = build(depth - 1)
		}
		switch {
		case random.IntN(3) == 0:
			return []string{`-0.10`, `123456789012345678901234567890`, `null`, `"\\"`, `"a: {b}, [\"<"`}[random.IntN(5)]
		case random.IntN(2) == 0 && len(items) > 0:
			return `{"k":` + strings.Join(items, `,"k":`) + `}`
		}
		return "[" + strings.Join(items, ",") + "]"
	}
	for range 500 {
		text := build(5)
		var compact bytes.Buffer
		err := json.Compact(&compact, []byte(shown(written(func(w *htmlpage.Writer) { w.JSON(text, len(text)) }))))
		if err != nil || compact.String() != text {
			t.Fatalf("%s became %s (%v)", text, &compact, err)
		}
	}
}
