package bundle_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/core/compile"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/machine"
	"github.com/ptc/ptc/internal/core/value"
)

func withCalls(t *testing.T, definitions, body string) *bundle.Bundle {
	t.Helper()
	b, err := bundle.Build(t.Context(),
		bundle.Component{ID: "dep", Source: `(ns dep) (def twice (fn [x] (* 2 x)))`},
		bundle.Component{ID: "app", Dependencies: []string{"dep"}, Source: "(ns app)\n(defn run [x]\n" + body + ")\n" + definitions})
	if err != nil {
		t.Fatalf("%s: %v", body, err)
	}
	return b
}

func TestCheckCalls(t *testing.T) {
	const definitions = `(defn add [a b] (+ a b)) (defn- some-of ([] 0) ([a b & more] a)) (defn pair [[a b] {:keys [c]}] a)
		(def half #(/ % 2)) (def up inc) (def rates {:a 1}) (def add-one (partial add 1)) (defn count [a b] a)`
	for body, want := range map[string]string{
		`(add 1)`:                                "app:3:1 app/add is called with 1 argument, but takes 2",
		`(add (add 1 2 3))`:                      "app:3:1 app/add is called with 1 argument, but takes 2",
		`(some-of 1)`:                            "app:3:1 app/some-of is called with 1 argument, but takes 0 or 2 or more",
		`(run)`:                                  "app:3:1 app/run is called with 0 arguments, but takes 1",
		`(pair 1 2 3)`:                           "app:3:1 app/pair is called with 3 arguments, but takes 2",
		`(half 1 2)`:                             "app:3:1 app/half is called with 2 arguments, but takes 1",
		`(dep/twice 1 2)`:                        "app:3:1 dep/twice is called with 2 arguments, but takes 1",
		`(up 1 2)`:                               "app:3:1 app/up cannot take 2 arguments",
		`(inc 1 2)`:                              "app:3:1 inc cannot take 2 arguments",
		`(count x)`:                              "app:3:1 app/count is called with 1 argument, but takes 2",
		`(-> x (add 1 2))`:                       "app:3:7 app/add is called with 3 arguments, but takes 2",
		`(some->> x add)`:                        "app:3:12 app/add is called with 1 argument, but takes 2",
		`(map #(add %) x)`:                       "app:3:6 app/add is called with 1 argument, but takes 2",
		`(let [add (add 1)] add)`:                "app:3:11 app/add is called with 1 argument, but takes 2",
		`(try (add 1) (finally 1))`:              "app:3:6 app/add is called with 1 argument, but takes 2",
		`(try 1 (catch Exception e (add)))`:      "app:3:27 app/add is called with 0 arguments, but takes 2",
		`(add 1) (try (add) (catch :default e))`: "app:3:1 app/add is called with 1 argument, but takes 2",

		`(add 1 2) (some-of) (some-of 1 2 3 4) (pair [1 2] {}) (half 1) (up 1) (count 1 2)`: "",
		`(rates :a) (rates :b 0) (add-one 1) (dep/twice 1)`:                                 "",
		`(let [add inc] (add 1)) ((fn [add] (add)) +) (letfn [(add [a] a)] (add 1))`:        "",
		`(for [add x] (add)) (let [{:keys [add]} x] (add 1)) (fn add [a] (add a))`:          "",
		`(if-let [add x] (add 1) 0) (loop [add inc] (add 1)) (as-> inc add (add 1))`:        "",
		`(-> x (add 1) half) (->> x (add 1)) (cond-> x x (add 1)) (some-> x (add 1))`:       "",
		`(apply add [1 2]) (apply add 1 [2]) (reduce add x) (map add x x)`:                  "",
		`(try (add 1) (mapv #(add %) x) (catch Exception e 0) (finally 1))`:                 "",
		`(comment (add 1)) #_(add 1) (program (add 1)) (case x (add 1) 2 3)`:                "",
	} {
		got := ""
		if err := withCalls(t, definitions, body).CheckCalls(); err != nil {
			why := bundle.ErrorOf(err).Why
			got = why.Place.String() + " " + why.Message
		}
		if got != want {
			t.Errorf("%s\n got: %s\nwant: %s", body, got, want)
		}
	}
}

// The check refuses just those calls that fail when they run.
func TestCheckCallsAgreesWithTheMachine(t *testing.T) {
	random := rand.New(rand.NewPCG(16, 1))
	for range 300 {
		arities, most := "", 0
		for n, params := range []string{"", "a", "a [b]", "a b {c :c}"} {
			if random.IntN(2) == 0 {
				arities, most = arities+"(["+params+"] 1)", n
			}
		}
		if arities == "" || random.IntN(3) == 0 {
			arities += "([" + strings.Repeat("_ ", most+random.IntN(2)) + "& more] 1)"
		}
		definition := fmt.Sprintf([]string{"(defn f %s)", "(defn- f %s)", "(def f (fn %s))"}[random.IntN(3)], arities)
		shapes := []string{"(f%s)", "(-> x (f%s))", "(->> x (f%s))", "(cond-> x true (f%s))", "(let [f vector] (f%s))", "(mapv #(f %%%s) [x])"}
		body := fmt.Sprintf(shapes[random.IntN(len(shapes))], strings.Repeat(" x", random.IntN(5)))
		b := withCalls(t, definition, body)

		scope := &eval.Settings{Scope: b.Scope()}
		program, err := compile.Program(t.Context(), "(app/run nil)", scope)
		if err != nil {
			t.Fatal(err)
		}
		_, err = machine.Run(t.Context(), program, value.Nil, scope)
		if checked := b.CheckCalls(); (err == nil) != (checked == nil) {
			t.Errorf("%s %s: the run says %v, and the check %v", definition, body, err, checked)
		}
	}
}

func TestLibrariesMakeNoWrongCall(t *testing.T) {
	libraries, err := bundle.Libraries("agent.main", "analysis", "runtime")
	if err != nil {
		t.Fatal(err)
	}
	b, err := bundle.Build(t.Context(), libraries...)
	if err == nil {
		err = b.CheckCalls()
	}
	if err != nil {
		t.Error(err)
	}
}
