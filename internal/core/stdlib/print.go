package stdlib

import (
	"cmp"
	"fmt"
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
	Fn:       printer(bare, "\n"),
	Traits:   hasEffects,
}, {
	Name:     "print",
	Args:     "[& xs]",
	Doc:      "Is println, but does not end the line.",
	Examples: examples{{Source: `(print "done")`, Want: `nil`}},
	Fn:       printer(bare, ""),
	Traits:   hasEffects,
}, {
	Name: "printf", Args: "[template & args]", Fn: printFormatted,
	Doc:      "Prints what format gives.",
	Examples: examples{{Source: `(printf "%d rows%n" 3)`, Want: `nil`}},
	Traits:   hasEffects,
}, {
	Name:     "prn",
	Args:     "[& xs]",
	Doc:      "Prints the pr-str of the values as one line, and returns nil.",
	Examples: examples{{Source: `(prn "quoted" (range 20))`, Want: `nil`}},
	Fn:       printer(quoted, "\n"),
	Traits:   hasEffects,
}, {
	Name: "pr", Args: "[& xs]", Fn: printer(quoted, ""), Traits: hasEffects,
	Doc:      "Is prn, but does not end the line.",
	Examples: examples{{Source: `(with-out-str (pr "a"))`, Want: `"\"a\""`}},
}, {
	Name: "newline", Args: "[]", Fn: printer(bare, "\n"), Traits: hasEffects,
	Doc:      "Ends the line.",
	Examples: examples{{Source: `(with-out-str (newline))`, Want: `"\n"`}},
}, {
	Name: "flush", Args: "[]", Fn: func(*eval.Thread, eval.Args) (value.Value, error) { return value.Nil, nil },
	Doc:      "Does nothing, since no print waits.",
	Examples: examples{{Source: `(flush)`, Want: `nil`}},
}, {
	Name:     "pprint",
	Args:     "[x]",
	Doc:      "The same as prn, for one value.",
	Examples: examples{{Source: `(pprint {:a [1 2]})`, Want: `nil`}},
	Fn:       printer(quoted, "\n"),
	Traits:   hasEffects,
}, {
	Name: "pprint/print-table", Args: "[rows] [keys rows]", Fn: printTable, Traits: hasEffects,
	Doc:      "Prints maps as a table, with a column for each of the keys, or of those of the first row.",
	Examples: examples{{Source: `(with-out-str (clojure.pprint/print-table [{:n 100}]))`, Want: `"\n|  :n |\n|-----|\n| 100 |\n"`}},
}, {
	Name: "print-table", Args: "[rows] [keys rows]", Fn: printTable, Traits: hasEffects,
	Doc:      "Is clojure.pprint/print-table.",
	Examples: examples{{Source: `(print-table [:n] [])`, Want: `nil`}},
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

// WithOutStr takes the body of a with-out-str as a function.
var WithOutStr = eval.Builtin{Traits: callsFirst, Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) { return t.Capture(a[0]) }}

// Time takes the body of a time as a function.
var Time = eval.Builtin{Traits: eval.Traits{Calls: callsFirst.Calls, Effects: true}, Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) {
	began := t.Now()
	v, err := t.Apply(a[0], nil, nil)
	if err != nil {
		return value.Nil, err
	}
	t.Hold(v)
	return v, t.Print(fmt.Sprintf("\"Elapsed time: %.3f msecs\"\n", t.Now().Sub(began).Seconds()*1000))
}}

// printer returns a builtin that prints its arguments, and then end. Only with-out-str gets them whole.
func printer(quotes bool, end string) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if !quotes && !t.Prints.Lines.IsCaptured {
			return printPreviews(t, a, end)
		}
		text, err := spaced(t, a, quotes, end)
		if err != nil {
			return value.Nil, err
		}
		return printText(t, text)
	}
}

func printFormatted(t *eval.Thread, a eval.Args) (value.Value, error) {
	text, err := formatText(t, a)
	if err != nil {
		return value.Nil, err
	}
	return printText(t, text)
}

func printText(t *eval.Thread, text value.Value) (value.Value, error) {
	t.Hold(text)
	if t.Prints.Lines.IsCaptured {
		return value.Nil, t.Print(text.Text())
	}
	line := strings.TrimSuffix(text.Text(), "\n")
	return printPreviews(t, eval.Args{t.Substring(text, 0, len(line))}, text.Text()[len(line):])
}

func printPreviews(t *eval.Thread, a eval.Args, end string) (value.Value, error) {
	line := printedLine{b: value.TextBuilder{Heap: &t.Heap}, most: cmp.Or(t.LineChars, maxLineChars)}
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
			line.add(value.FrozenString(lineText(t, x)))
		}
	}
	return value.Nil, line.print(t, end)
}

func lineText(t *eval.Thread, x value.Value) string {
	if t.LineChars > 0 {
		if text, err := codec.Printed(&t.Heap, x, int64(t.LineChars)); err == nil {
			return text
		}
	}
	text, _ := codec.Preview(&t.Heap, x)
	return text
}

const maxLineChars = 2000

// A printedLine keeps its first characters, and only counts the rest.
type printedLine struct {
	b           value.TextBuilder
	most, chars int
	cut         bool
}

func (l *printedLine) add(text value.Value) {
	h := l.b.Heap
	if !l.cut {
		head := codec.Head(h, text.Text(), l.most-l.chars)
		l.b.Add(head)
		l.cut = len(head) < text.Len()
	}
	l.chars += h.CharCount(text)
}

func (l *printedLine) print(t *eval.Thread, end string) error {
	if l.cut {
		l.b.Add("... (")
		l.b.AddInt(int64(min(l.chars, l.most)))
		l.b.AddByte('/')
		l.b.AddInt(int64(l.chars))
		l.b.Add(" chars)")
	}
	l.b.Add(end)
	text, err := l.b.Done()
	if err != nil {
		return err
	}
	return t.Print(text.Text())
}
