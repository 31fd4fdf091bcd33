package stdlib

import (
	"strings"

	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

var printing = []eval.Builtin{{
	Name:     "pr-str",
	Args:     "[& xs]",
	Doc:      "Returns the values as source text, with spaces between them.",
	Examples: examples{{Source: `(pr-str {:a 1.5} "b")`, Want: `"{:a 1.5} \"b\""`}},
	Fn:       prStr,
}, {
	Name: "prn-str", Args: "[& xs]", Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) { return spaced(t, a, quoted, "\n") },
	Doc:      "Is pr-str, with a newline at the end.",
	Examples: examples{{Source: `(prn-str :a 1)`, Want: `":a 1\n"`}},
}, {
	Name: "print-str", Args: "[& xs]", Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) { return spaced(t, a, bare, "") },
	Doc:      "Is pr-str, without quotes or escapes in strings.",
	Examples: examples{{Source: `(print-str "a" ["b" nil])`, Want: `"a [b nil]"`}},
}, {
	Name: "println-str", Args: "[& xs]", Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) { return spaced(t, a, bare, "\n") },
	Doc:      "Is print-str, with a newline at the end.",
	Examples: examples{{Source: `(println-str "a" 1)`, Want: `"a 1\n"`}},
}, {
	Name:     "println",
	Args:     "[& xs]",
	Doc:      "Prints one line and returns nil. Strings are shown bare, and large collections are cut short.",
	Examples: examples{{Source: `(println "total:" [1 2])`, Want: `nil`}},
	Fn:       printPreviews,
	Traits:   hasEffects,
}, {
	Name:     "print",
	Args:     "[& xs]",
	Doc:      "The same as println: each call makes a line.",
	Examples: examples{{Source: `(print "done")`, Want: `nil`}},
	Fn:       printPreviews,
	Traits:   hasEffects,
}, {
	Name: "printf", Args: "[template & args]", Fn: printFormatted,
	Doc:      "Prints what format gives as one line, less any newline at its end.",
	Examples: examples{{Source: `(printf "%d rows%n" 3)`, Want: `nil`}},
	Traits:   hasEffects,
}, {
	Name:     "prn",
	Args:     "[& xs]",
	Doc:      "Prints the pr-str of the values as one line, and returns nil.",
	Examples: examples{{Source: `(prn "quoted" (range 20))`, Want: `nil`}},
	Fn:       prn,
	Traits:   hasEffects,
}, {
	Name:     "pprint",
	Args:     "[x]",
	Doc:      "The same as prn, for one value.",
	Examples: examples{{Source: `(pprint {:a [1 2]})`, Want: `nil`}},
	Fn:       prn,
	Traits:   hasEffects,
}}

func prStr(t *eval.Thread, a eval.Args) (value.Value, error) { return spaced(t, a, quoted, "") }

const quoted, bare = true, false

// spaced returns the arguments printed, with spaces between them and end after them.
func spaced(t *eval.Thread, a eval.Args, quotes bool, end string) (value.Value, error) {
	b := value.TextBuilder{Heap: &t.Heap}
	for i, x := range a {
		if i > 0 {
			b.AddByte(' ')
		}
		var err error
		if quotes {
			err = codec.Print(&t.Heap, &b, x)
		} else {
			err = codec.PrintBare(&t.Heap, &b, x)
		}
		if err != nil {
			return value.Nil, err
		}
	}
	b.Add(end)
	return b.Done()
}

func prn(t *eval.Thread, a eval.Args) (value.Value, error) {
	text, err := prStr(t, a)
	if err != nil {
		return value.Nil, err
	}
	t.Hold(text)
	return printPreviews(t, eval.Args{text})
}

func printFormatted(t *eval.Thread, a eval.Args) (value.Value, error) {
	text, err := formatText(t, a)
	if err != nil {
		return value.Nil, err
	}
	t.Hold(text)
	return printPreviews(t, eval.Args{t.Substring(text, 0, len(strings.TrimSuffix(text.Text(), "\n")))})
}

func printPreviews(t *eval.Thread, a eval.Args) (value.Value, error) {
	line := printedLine{b: value.TextBuilder{Heap: &t.Heap}}
	for i := 0; i < len(a) && t.Step(1) == nil; i++ {
		if i > 0 {
			line.add(value.FrozenString(" "))
		}
		switch x := a[i]; {
		case x.Is(value.KindString):
			line.add(x)
		case x.IsNumber(): // a preview would cut a long one sooner than the line does
			text, _ := prStr(t, a[i:i+1])
			line.add(text)
		default:
			text, _ := codec.Preview(&t.Heap, x)
			line.add(value.FrozenString(text))
		}
	}
	return value.Nil, line.print(t)
}

const maxLineChars = 2000

// A printedLine keeps its first maxLineChars characters, and only counts the rest.
type printedLine struct {
	b     value.TextBuilder
	chars int
	cut   bool
}

func (l *printedLine) add(text value.Value) {
	h := l.b.Heap
	if !l.cut {
		head := codec.Head(h, text.Text(), maxLineChars-l.chars)
		l.b.Add(head)
		l.cut = len(head) < text.Len()
	}
	l.chars += h.CharCount(text)
}

func (l *printedLine) print(t *eval.Thread) error {
	if l.cut {
		l.b.Add("... (")
		l.b.AddInt(int64(min(l.chars, maxLineChars)))
		l.b.AddByte('/')
		l.b.AddInt(int64(l.chars))
		l.b.Add(" chars)")
	}
	text, err := l.b.Done()
	if err != nil {
		return err
	}
	return t.Println(text.Text())
}
