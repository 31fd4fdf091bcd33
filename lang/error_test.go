package lang_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/lang"
)

func TestErrorsTeach(t *testing.T) {
	for _, c := range []struct{ source, begins, hint string }{
		{`(filtr odd? [1])`, "1:2: unbound_var: filtr", "did you mean filter?"},
		{`(let [total 1] totl)`, "1:16: unbound_var", "did you mean total?"},
		{`(defn score [] 1) (scroe)`, "1:20: unbound_var", "did you mean score?"},
		{`(contains {} :a)`, "1:2: unbound_var", "did you mean contains? instead?"},
		{`(str/joni [1])`, "1:2: invalid_form", "did you mean join? it has: blank? capitalize"},
		{`(.lengt "a")`, "1:2: unsupported_method", "did you mean .length?"},
		{`(parse-string "1")`, "1:2: unbound_var", "write json/parse-string"},
		{`(length [1])`, "1:2: unbound_var", "write count"},
		{`(* .5 2)`, "1:4: unsupported_method", "write 0.5"},
		{`(ref 0)`, "1:2: unbound_var", "atom"},
		{`(count (vec (iterate inc 0)))`, "1:8: memory_exceeded", "take"},
		{`(defmacro m [x] x)`, "1:2: unbound_var", "write a function"},
		{`(throw (ParseException. "a"))`, "1:9: unbound_var", "ex-info"},
		{`(reduce and [1])`, "1:9: unbound_var", "special form"},
		{`(repeat 1 2 3)`, "1:1: arity_error: repeat", "(repeat n x)"},
		{"(defn f [x]\n  (+ x (* 2 x)\n(f 1)", "2:3: parse_error: the source ends inside an unclosed (", ""},
		{`(let [a 1) a)`, "1:10: parse_error", "[ opens at line 1, column 6"},
		{`(map [1] inc)`, "1:1: type_error: map: argument 2 must be a collection, got function", "comes last"},
		{`(< "a" "b")`, "1:1: type_error: <: argument 1 must be a number, got string", "compare"},
		{`(let [count 1] (count []))`, "1:16: not_callable", "hide a function"},
		{`(inc (:amont {:amount 1 :id 2}))`, "1:1: type_error: inc: the argument must be a number, got nil", ":amont: that map has the keys :amount :id"},
		{`(let [{:keys [b]} {:a 1}] (* 2 b))`, "1:27: type_error", ":b: that map has the keys :a"},
		{`(> (get-in {:a {:b 1}} [:a :c]) 1)`, "1:1: type_error", ":c: that map has the keys :b"},
		{`(update {"n" 1} :m inc)`, "1:1: type_error", `:m: that map has the keys "n"`},
		{"[" + strings.Repeat("1 ", 100_000) + "]", "memory_exceeded", "as data"},
		{`(update-in {} [:a :b] + 1)`, "1:1: type_error", "(fnil inc 0)"},
	} {
		_, e := evaluate(t, c.source)
		if e == nil {
			t.Errorf("%s is no error", c.source)
		} else if !strings.HasPrefix(e.Error(), c.begins) || !strings.Contains(e.Hint, c.hint) {
			t.Errorf("want %q and %q, got\n%s", c.begins, c.hint, e.Explain())
		}
	}
}

func TestWhatIsLeftOutHasAHint(t *testing.T) {
	const names = `defmacro eval ref binding add-watch defrecord defprotocol
		derive meta with-meta future slurp spit locking unchecked-add-int java.io.File.`
	for name := range strings.FieldsSeq(names) {
		if _, e := evaluate(t, "("+name+" 1)"); e == nil || e.Reason != lang.UnboundVar || e.Hint == "" || strings.Contains(e.Hint, "did you mean") {
			t.Errorf("%s: got %#v", name, e)
		}
	}
}

func TestStackGoesThroughBuiltinsAndWorkers(t *testing.T) {
	for _, mapper := range []string{"mapv", "pmap"} {
		_, e := evaluate(t, "(defn half [n] (/ n 0))\n(defn all [xs] ("+mapper+" #(half %) xs))\n(all [1])")
		if got := fmt.Sprint(e.Stack); got != "[{half { 1 16}} {fn { 2 22}} {all { 2 16}} { { 3 1}}]" {
			t.Errorf("%s: got %s", mapper, got)
		}
	}
}

func TestDataIsShownOnlyOnRequest(t *testing.T) {
	for _, source := range []string{
		`(inc (str "se" "cret"))`,
		`(inc (:a {(str "se" "cret") 1}))`,
		`(update {(str "se" "cret") 1} :a inc)`,
		`(throw (ex-info (str "se" "cret") {}))`,
		`(case (str "se" "cret") 1 2)`,
		`(pmap inc [(str "se" "cret")])`,
	} {
		_, e := evaluate(t, source)
		f, _ := errors.AsType[*fault.Error](e)
		if !strings.Contains(e.Explain(), "secret") || strings.Contains(f.Explain(false), "secret") {
			t.Errorf("with values:\n%swithout:\n%s", e.Explain(), f.Explain(false))
		}
	}
	if _, e := evaluate(t, `(inc (:a {:pin 4711}))`); strings.Contains(e.Hint, "4711") {
		t.Errorf("a value is among the keys: %s", e.Hint)
	}
}

func TestErrorOf(t *testing.T) {
	_, e := evaluate(t, "nope")
	if got := lang.ErrorOf(fmt.Errorf("rule 7: %w", e)); got != e {
		t.Errorf("a wrapped Error became %v", got)
	}
	if got := lang.ErrorOf(io.EOF); got.Reason != lang.InternalError || !errors.Is(got, io.EOF) {
		t.Errorf("another error became %v", got)
	}
	if got := (&lang.Error{Reason: "made_up", Message: "\x1b[2J"}).Explain(); got != "made_up: \\u001b[2J\n" {
		t.Errorf("an Error made by hand is explained as %q", got)
	}
}
