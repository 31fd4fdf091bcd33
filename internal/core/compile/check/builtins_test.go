package check_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ptc/ptc/internal/core/compile"
	"github.com/ptc/ptc/internal/core/compile/check"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/machine"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/value"
)

func run(t *testing.T, source string, data value.Value) (machine.Result, *fault.Error) {
	t.Helper()
	settings := &eval.Settings{Limits: meter.Limits{Timeout: time.Minute, Steps: 100_000}, Plain: true}
	program, err := compile.Program(t.Context(), source, settings)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	result, err := machine.Run(t.Context(), program, data, settings)
	e, _ := errors.AsType[*fault.Error](err)
	return result, e
}

// samples has values of every kind. Calls of three arguments and more take only the first few.
var samples = []string{
	`nil`, `1`, `"ab"`, `:a`, `[1 2]`, `{:a 1}`, `#{1}`, `vector`, `[:a]`, `true`,
	`false`, `0`, `2.5`, `1.5M`, `""`, `"7"`, `[]`, `{}`, `["x" "y"]`, `[[:b "x"]]`, `[{:a 1} {:a 2}]`, `{"a_b" [1]}`, `:a-b`, `'(3 4)`, `identity`,
	`(rest (cons 1 (lazy-seq [2 3])))`, `data/at`,
}

var instantShape = sync.OnceValue(func() *check.Shape {
	s, _ := check.FromSchema([]byte(`{"required": ["at"], "properties": {"at": {"type": "string", "x-ptc": "instant"}}}`)) // it is JSON
	return s
})

var instantData = sync.OnceValue(func() value.Value {
	r, _ := machine.NewSession().Eval(context.Background(), `{"at" (Instant/ofEpochSecond 0)}`, value.Nil, new(eval.Settings)) // it cannot fail
	return r.Value
})

func argumentLists(n int) []string {
	lists, from := []string{""}, samples
	if n > 2 {
		from = samples[:16-2*n]
	}
	for range n {
		var longer []string
		for _, list := range lists {
			for _, sample := range from {
				longer = append(longer, list+" "+sample)
			}
		}
		lists = longer
	}
	return lists
}

// misjudged says how the checker is wrong about a source that has no dead code, or returns "".
func misjudged(t *testing.T, source string) string {
	t.Helper()
	a, err := check.Analyze(source, check.World{Data: instantShape()})
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	result, failure := run(t, source, instantData())
	switch {
	case a.Findings != nil && a.Findings[0].Reason == fault.UnknownKey: // which is no failure
	case a.Findings != nil && a.Findings[0].Reason == fault.NeverEqual && strings.Contains(source, "data/at"): // nor is this
	case failure == nil && a.Findings != nil:
		return fmt.Sprintf("%s gives %s, but has the finding %v", source, result.Value.Brief(), a.Findings[0])
	case failure == nil && result.Status == eval.OK && !a.Result.Has(result.Value):
		return fmt.Sprintf("%s gives %s, which is not in its shape, %v", source, result.Value.Brief(), a.Result)
	case failure != nil && a.Findings != nil && failure.Reason != a.Findings[0].Reason && failure.Reason.Catchable() && failure.Reason != fault.PmapError &&
		failure.Reason != fault.PcallsError:
		return fmt.Sprintf("%s fails with %v, but has the finding %v", source, failure, a.Findings[0])
	}
	return ""
}

func TestTheTableOfBuiltinsTellsTheTruth(t *testing.T) {
	t.Parallel()
	for _, name := range check.RuleNames() {
		b, wrong := stdlib.Table().Lookup(name), 0
		if b == nil {
			t.Errorf("there is no builtin %s", name)
			continue
		}
		for n := range 5 {
			if !b.Accepts(n) || n == 4 && b.Accepts(2) && b.Calls == 0 {
				continue
			}
			for _, args := range argumentLists(n) {
				if problem := misjudged(t, "("+name+args+")"); problem != "" && wrong < 3 {
					t.Error(problem)
					wrong++
				}
			}
		}
	}
}

func TestPatternsAndLoopsAreJudgedTruly(t *testing.T) {
	for _, form := range []string{
		`(let [[a b] X] [a b])`, `(let [[a & more] X] more)`, `(let [{:keys [a a-b]} X] [a a-b])`, `(for [x X] x)`, `(doseq [[k v] X] v)`,
		`(X)`, `(X :a)`, `(X {:a 1} 2)`, `{X 1 :b 2}`, `#{X (inc 1)}`, `((fn [& {:keys [a]}] a) :a X)`, `(if X 1 "a")`, `(and X 1)`, `(or X :b)`,
		`((comp :a first) X)`, `((juxt :a count) X)`, `((partial get X) :a)`, `(case X :a 1 "ab" :two nil [] "other")`,
	} {
		for _, sample := range samples {
			if problem := misjudged(t, strings.ReplaceAll(form, "X", sample)); problem != "" {
				t.Error(problem)
			}
		}
	}
}
