package check_test

import (
	"flag"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/compile/check"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
)

var programs = flag.Int("programs", 6000, "how many programs to generate")

// In a template, E is any expression, K a key, F a function, and x and y are always bound.
var (
	leaves = strings.Fields(`x x x y y nil true false 0 1 2 "a" "a_b" :a :a-b [] {} data/n data/s data/row data/rows data/flag`)
	keys   = strings.Fields(`:a :b :a-b :a_b "a" "a-b" "a_b" 0 x`)

	// straight forms run all their parts, and branching ones may not.
	straight = strings.Split(`[E E]|{K E}|{:a E :b E}|#{E}|(let [x E] E)|(let [y E] E)|(let [[x y] E] E)|(let [{x K} E] E)|((fn [x] E) E)|`+
		`(let [f (fn [x] E)] [(f E) (f E)])|(((fn [y] (fn [x] E)) E) E)|(inc E)|(+ E E)|(< E E)|(= E E)|(count E)|(str E)|(first E)|(last E)|(rest E)|(seq E)|`+
		`(get E K)|(get E K E)|(get-in E [K K])|(assoc E K E)|(assoc data/row K E)|(dissoc E K)|(merge E E)|(merge data/row {K E})|(assoc-in E [K K] E)|`+
		`(update E K F)|(select-keys E [K K])|(conj E E)|(into E E)|(concat E E)|(vals E)|(contains? E K)|(nth E 1)|(empty? E)|(not E)|(string? E)|(do (def g E) [g E])`, "|")
	branching = strings.Split(`(if E E E)|(if (number? x) E E)|(when (map? x) E)|(and E E)|(or E E)|(case E :a E 1 E E)|(some-> E F)|(if-let [x E] E E)|`+
		`(mapv F E)|(filterv F E)|(keep F E)|(mapcat F E)|(some F E)|(group-by F E)|(update-vals E F)|(for [x E :when E] E)|(reduce (fn [x y] E) E E)|`+
		`(keys E)|(frequencies E)|(zipmap E E)|(flatten E)|(tree-seq map? vals E)|(apply concat E)|(pcalls (fn [] E) (fn [] E))|(partition-by F E)|`+
		`(reduce (fn [x y] E) E)|(reduce-kv (fn [x k y] E) E E)|(into [] (comp (filter F) (map F)) E)|(into {} (map F) E)|`+
		`(loop [x E i 0] (if (< i 3) (recur E (inc i)) x))|(try E (catch Exception e E))|(do (def g E) (let [f (fn [] g)] (def g E) (f)))`, "|")
	functions = strings.Split(`:a|inc|vector|first|number?|(fn [x] E)|(fn [x] E)|(comp :a first)|(juxt :a :b)|(fnil vector 0)|(complement :a)|(every-pred map? :a)`, "|")
)

func generate(r *rand.Rand, forms []string, template string, depth int) string {
	var b strings.Builder
	pick := func(from []string) string { return from[r.IntN(len(from))] }
	for i, c := range template {
		switch {
		case c == 'K':
			b.WriteString(pick(keys))
		case c == 'F':
			b.WriteString(generate(r, forms, pick(functions), depth))
		case c != 'E' || strings.HasPrefix(template[i:], "Exception"):
			b.WriteRune(c)
		case depth == 0 || r.IntN(4) == 0:
			b.WriteString(pick(leaves))
		default:
			b.WriteString(generate(r, forms, pick(forms), depth-1))
		}
	}
	return b.String()
}

// The result of every program is in its shape, and one with no branch fails if it is said to.
func TestGeneratedPrograms(t *testing.T) {
	t.Parallel()
	h := value.NewHeap(t.Context(), meter.Limits{})
	data, err := codec.ParseJSON(h, `{"n": 3, "s": "a", "flag": true, "row": {"a": 1, "a_b": "x"}, "rows": [{"a": 1, "b": [2]}, {"a": "y"}]}`, codec.ParseOptions{})
	if err != nil || h.Freeze(data) != nil {
		t.Fatal(err)
	}
	r, world := rand.New(rand.NewPCG(20, 1)), check.World{Data: check.FromData(data)}
	all, failed, caught, wrong := append(straight[:len(straight):len(straight)], branching...), 0, 0, 0
	for i := 0; i < *programs && wrong < 10; i++ {
		forms, isStraight := all, i%3 == 0
		if isStraight {
			forms = straight
		}
		source := generate(r, forms, "(let [x data/row y [1 2]] E)", 2+i%2)
		a, err := check.Analyze(source, world)
		if err != nil {
			continue // a repeated key
		}
		var fatal *fault.Error
		for _, e := range a.Findings {
			if e.Reason.Catchable() {
				fatal = e
			}
		}
		switch result, failure := run(t, source, data); {
		case failure != nil && isStraight:
			failed++
			if a.Findings != nil {
				caught++
			}
		case failure != nil || result.Status != eval.OK:
		case !a.Result.Has(result.Value):
			t.Errorf("%s gives %s, which is not in its shape, %v", source, result.Value.Brief(), a.Result)
			wrong++
		case isStraight && fatal != nil:
			t.Errorf("%s gives %s, but has the finding %v", source, result.Value.Brief(), fatal)
			wrong++
		}
	}
	t.Logf("of %d programs with no branch that fail, %d have a finding", failed, caught)
}
