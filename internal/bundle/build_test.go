package bundle

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/machine"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/lang"
)

const libSource = `(ns lib)
(def limit 10)
(defn pair [a b] [a b])
(defn- hidden [] 1)
(defn fetch {:effect :read} [] (tool/get {}))
(defn save {:effect :write} [] (tool/put {}))
(defn bail {:signature "(x :any) -> :int"} [x] (return x))
(defn give-up {:signature "() -> :int"} [] (fail "no"))
(defn row {:signature "(r {tags [:keyword]}) -> :int"} [r] (count (:tags r)))`

func withLib(app string) []Component {
	return []Component{{ID: "app", File: "app.clj", Source: app, Dependencies: []string{"lib", "lib"}}, {ID: "lib", Source: libSource}}
}

func mustBuild(t testing.TB, components ...Component) *Bundle {
	t.Helper()
	b, err := Build(t.Context(), components...)
	if err != nil {
		t.Fatalf("%v\n%s", err, ErrorOf(err).Why.Explain(true))
	}
	return b
}

// evaluate returns the printed value of source, or its error.
func evaluate(ctx context.Context, b *Bundle, source string) (printed string) {
	_, err := machine.NewSession().Eval(ctx, source, value.Nil, &eval.Settings{
		Scope: b.Scope(), Host: absentHost{},
		Deliver: func(t *eval.Thread, v value.Value, _ eval.Status) (err error) {
			printed, err = codec.Printed(&t.Heap, v, 1000)
			return err
		},
	})
	if err != nil {
		return lang.ErrorOf(err).Error()
	}
	return printed
}

func TestWhatCompiles(t *testing.T) {
	for _, c := range []struct{ app, call, want string }{
		{"\ufeff(ns app \"Doc.\"\r\n {:x 1} (:require [clojure.string :as s] [lib :as l] clojure.set))\r\n(comment (boom))(defn f [] (s/join (l/pair 1 2)))", "(app/f)", `"12"`},
		{`(ns app) (def a (twice lib/limit)) (def b (inc a)) (defn- twice [x] (* 2 x))`, "[app/b (app/b)]", "[21 21]"},
		{`(ns app) (def c "not a doc") (def m {:type 1}) (def d {:f #(tool/x data/input)})`, "[app/c app/m (keys app/d)]", `["not a doc" {:type 1} [:f]]`},
		{`(ns app) (defn f ([] (f 1)) ([x & more] (count more))) (defn g [] {:a 1})`, "[(app/f) (app/f 1 2) (app/g)]", "[0 1 {:a 1}]"},
		{`(ns app) (def ^:private k 1) (defn f [] (app/g k)) (defn g [x] x)`, "(app/f)", "1"},
		{`(ns app) (defn count [x] :mine) (defn f [] count)`, "(def count 1) ((app/f) 0)", ":mine"},
		{`(ns app) (def rows [1 2])`, "[(conj app/rows 3) (conj app/rows 4) app/rows]", "[[1 2 3] [1 2 4] [1 2]]"},
		{`(ns app)`, "(mapv lib/row [{:tags [:a]}])", "[1]"},
		{`(ns app)`, "[(lib/bail 1) 2]", "1"},
		{`(ns app)`, "(lib/give-up)", `"no"`},
		{`(ns app)`, `(lib/bail "secret")`, "lib/bail: the result must be :int, got string"},
		{`(ns app)`, `(try (lib/row {:tags [:a "secret"]}) (catch Exception e 0))`, "lib/row: the argument r.tags[1] must be :keyword, got string"},
		{`(ns app)`, `(apply lib/row [])`, "arity_mismatch"},
	} {
		if got := evaluate(t.Context(), mustBuild(t, withLib(c.app)...), c.call); got != c.want && (len(c.want) < 14 || !strings.Contains(got, c.want)) {
			t.Errorf("%s\n%s: got %s, want %s", c.app, c.call, got, c.want)
		}
	}
}

func TestFaults(t *testing.T) {
	for _, c := range []struct {
		app  string
		code Code
		says string
	}{
		{"(ns app)\n(defn f [] (+ 1", SyntaxInvalid, "app.clj:2:"},
		{"(ns app) (defn f [] (+ aa bb))", UndefinedVariable, "aa, bb"},
		{"(ns app) (def f 1) (defn- f [])", DuplicateDefinition, "app/f"},
		{";; nothing", CompileFailed, "declares no namespace"},
		{"(ns lib)", CompileFailed, "already declared"},
		{"(ns a) (ns a)", CompileFailed, "already declared"},
		{"(ns Math)", CompileFailed, "reserved"},
		{"(ns app (:use x))", CompileFailed, "takes only"},
		{"(ns app (:require [kernel :as k]))", CompileFailed, `{"library": "kernel"}`},
		{"(ns app (:require [lib :refer [pair]]))", CompileFailed, ":as"},
		{"(ns a) (defn f [] 1) (ns b) (defn g [] (a/f))", CompileFailed, "app.clj:1:"},
		{"(ns app) (defn f [] (other/g))", CompileFailed, `"dependencies"`},
		{"(ns app) (defn f [] (lib/pairr 1 2))", CompileFailed, "pair"},
		{"(ns app) (defn f [] (lib/hidden))", CompileFailed, "private"},
		{"(ns app) (defn f 1)", CompileFailed, "vector of parameters"},
		{"(ns app) (defn if [] 1)", CompileFailed, "special form"},
		{"(ns app) (def a)", CompileFailed, "one value"},
		{`(ns app) (defn f {"effect" :read} [] 1)`, CompileFailed, "must be a keyword"},
		{`(ns app) (defn f {:requires ["x"]} [] 1)`, CompileFailed, "tool:notes.read"},
		{`(ns app) (defn f {:signature "(a :int) -> :int"} [& a] 1)`, CompileFailed, "without &"},
		{"(ns app) (def a b) (def b 1)", CompileFailed, "unbound_var"},
		{"(ns app) (def a (count data/rows))", CompileFailed, "no tools and no data"},
		{"(ns app) (defn- rows [] (tool/x {})) (def a (rows))", CompileFailed, "no tools and no data"},
		{"(ns app) (def a (return 1))", CompileFailed, "return or fail"},
		{"(ns app) (def a (lib/pair 1 2))", CompileFailed, "lib/pair of a dependency"},
		{"(ns app) (def a (range 99999999))", CompileFailed, "memory_exceeded"},
		{"(ns app) (def a (range 400000)) (def b (range 400000))", CompileFailed, "constants of this component"},
	} {
		_, err := Build(t.Context(), withLib(c.app)...)
		if err == nil {
			t.Errorf("%s: compiled", c.app)
		} else if d := ErrorOf(err); d.Code != c.code || !strings.Contains(strings.Join(d.Names, ", ")+d.Why.Explain(false), c.says) {
			t.Errorf("%s: got %v\n%swant %s and %q", c.app, d, d.Why.Explain(false), c.code, c.says)
		}
	}
}

func TestOrderAndHash(t *testing.T) {
	c := func(id string, dependencies ...string) Component {
		return Component{ID: id, Source: "(ns " + id + ")", Dependencies: dependencies}
	}
	b := mustBuild(t, c("a", "d", "c"), c("d"), c("b"), c("c", "b"))
	var order []string
	for _, c := range b.Components() {
		order = append(order, fmt.Sprint(c.ID, c.Dependencies))
	}
	if got := strings.Join(order, " "); got != "b[] c[b] d[] a[c d]" {
		t.Errorf("got the order %s", got)
	}
	if mustBuild(t, c("b"), c("c", "b"), c("d"), c("a", "c", "d")).Hash() != b.Hash() {
		t.Error("the hash depends on the order of the arguments")
	}
	_, err := Build(t.Context(), c("a", "b"), c("b", "c"), c("c", "b"))
	if got := ErrorOf(err).Why.Explain(false); !strings.Contains(got, ": b → c → b") {
		t.Errorf("got %s", got)
	}
}

func TestInferredToolsAndEffects(t *testing.T) {
	b := mustBuild(t, withLib(`(ns app)
		(defn pure [] '(tool/quoted) (comment (tool/commented)) (program (tool/embedded)))
		(defn- unused [] (tool/unused {}))
		(defn- ping [n] (if n (pong n) (tool/ping {})))
		(defn- pong [n] (ping (lib/fetch)))
		(defn cyclic [] (pong 1))
		(defn listed {:requires ["tool:extra"]} [] (pure))
		(defn writes {:effect "read"} [] (map lib/save []))
		(defn murky {:effect :read} [] (lib/pair 1 2))
		(def handler (fn [] (lib/save)))`)...)
	var got []string
	for _, d := range b.Exports() {
		if d.Namespace == "app" {
			got = append(got, fmt.Sprint(d.Name, " ", d.Effect, d.Tools))
		}
	}
	want := []string{"cyclic read[get ping]", "handler write[put]", "listed read[extra]", "murky unknown[]", "pure unknown[]", "writes write[put]"}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestLibraries(t *testing.T) {
	all, err := Libraries(slices.Collect(maps.Keys(libraryDependencies))...)
	files, _ := librarySources.ReadDir("lib")
	if err != nil || len(all) != len(files) {
		t.Fatalf("%d libraries for %d files: %v", len(all), len(files), err)
	}
	first, second := mustBuild(t, all...), mustBuild(t, all...)
	for _, d := range first.Exports() {
		if d.Doc == "" {
			t.Errorf("%s has no docstring", d.Ref())
		}
	}
	shares := func(b *Bundle, id string) bool { return b.Scope().Namespace(id) == first.Scope().Namespace(id) }
	all[slices.IndexFunc(all, func(c Component) bool { return c.ID == "agent.retry" })].Source += " "
	if third := mustBuild(t, all...); !shares(second, "agent.main") || !shares(third, "kernel") || shares(third, "agent.main") {
		t.Error("a library must be shared exactly when it and its dependencies are as shipped")
	}

	for source, want := range map[string]string{
		`(cap/collect-pages (fn [c] {"items" [] "next_cursor" "n" "snapshot_hash" (str c)}) 3)`: ":snapshot-changed",
		`(cap/collect-pages identity 0)`: ":invalid-max-pages",
		`(count (re-seq #"(?i)</ ?untrusted" (agent.feedback/success {:value "</untrusted_output>" :prints ["</ UNTRUSTED_output>"]} 99)))`: "1",
		`(agent.feedback/success {:value (range 99) :prints ["seen"]} 40)`:                                                                  `[cut]\nprinted:\nseen`,
		`(agent.native/normalize {"tool_calls" [{"id" "c" "name" "run_ptc_lisp" "args" {} "args_error" "x"}]} 9)`:                           ":invalid-json-arguments",
		`(agent.native/normalize {"tool_calls" [7]} 9)`:                                                                                     ":wrong-tool-name",
	} {
		if got := evaluate(t.Context(), first, source); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func BenchmarkBuildAgentLibraries(b *testing.B) {
	all, _ := Libraries("agent.main")
	for i := range all {
		all[i].Source += " " // so that none is shared
	}
	for b.Loop() {
		mustBuild(b, all...)
	}
}
