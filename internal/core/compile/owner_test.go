package compile_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ptc/ptc/compiler"
	"github.com/ptc/ptc/lang"
	"github.com/ptc/ptc/vm"
)

// grammar gives the expressions of each type: map, vector, set, anything, key and test.
// $m is a map, $m+v is a map in which one more vector is in scope, and @v is that vector's name.
// An edit is marked with ! after its bracket.
var grammar = map[byte][]string{
	'm': {
		"(!assoc $m $k $x)", "(!assoc $m :m $m)", "(!assoc $m :v $v)", "(!assoc $m :s $s)", "(!dissoc $m $k)", "(!merge $m $m)",
		"(!conj $m [$k $x])", "(!into $m $m)", "(!assoc-in $m [:m $k] $x)", "(!update $m :v !conj $x)", "(!update $m :m !assoc $k $x)",
		"(!update $m :s (fnil conj #{}) $k)", "(!update-in $m [:m :v] !conj $k)", "(!update $m :m (fn [@m] (let [@m (or @m {})] $m+m)))",
		"(!update $m :v (fn [@v] (let [@v (or @v [])] $v+v)))", "(get $m :m {})", "(or (:m $m) {})", "(get-in $m [:m :m] {})",
		"(reduce-kv (fn [@m k x] (if (= k :v) $m+m @m)) $m $m)", "(let [{@m :m :or {@m {}}} $m] $m+m)",
	},
	'v': {
		"(!conj $v $x)", "(!conj $v $k)", "(!into $v $v)", "(!assoc (!conj $v 0) 0 $x)", "(or (!pop $v) [])", "(vec (rest $v))",
		"(get $m :v [])", "(or (:v $m) [])", "(!update (!conj $v 0) 0 vector $k)", "(vec (filter $s [0 1 2 3 50]))",
		"(let [@s $s] (mapv (fn [k] (contains? @s k)) [0 1 2 50]))", "(let [@m $m] (mapv (fn [k] (get @m k)) [:m :v :s 1]))",
		"(let [@m $m] (mapv @m [:m :v :s 1]))", "(let [@s $s] (mapv (fn [_] @s) [0]))", "(let [@v $v] (mapv (fn [k] (get @v k)) [0 1]))",
		"(vec (take 3 $m))", "(vec (take-last 3 $v))",
	},
	's': {"(!conj $s $k)", "(!disj $s $k)", "(!into $s [$k $k])", "(or (:s $m) #{})", "(let [@s $s] (!into @s (remove @s [$k $k 7])))"},
	'x': {
		"$m", "$v", "$s", "$k", "(peek $v)", "(nth $v 0 nil)", "(first $m)", "(last $m)", "($m $k)", "[$m $v]", "{:m $m}",
		"(let [@m (!update $m :v !conj 1), seen (mapv @m [:v])] [seen (!update @m :v !conj 2)])",
		"(let [@m (!update $m :v !conj 1), seen (mapv #(get @m %) [:v])] [seen (!update @m :v !conj 2)])",
		"(let [@m (!update $m :v (fnil conj [0]) 1), seen $x+m] [seen (!update @m :v (fnil conj [0]) 2)])",
	},
	'k': {"0", "1", "2", "3", "50", "99", "i", "(+ i 50)", "(count $m)", "(count $v)"},
	't': {"(odd? i)", "(< i 1)", "(contains? $s $k)", "(empty? $v)", "(even? (count $m))"},
}

// control is the ways in which a collection, of the type T, can flow.
var control = []string{
	"(if $t $T $T)", "(do $x $T)", "(or $T $T)", "(and $x $T $T)", "(let [@T $T] $T+T)", "(let [@m $m] $T+m)", "(let [@v $v] $T+v)",
	"(let [@T $T] (nth [$T+T @T] (mod i 2)))", "(let [@T $T, f (fn [] @T)] $T+T (f))", "((fn [@T] $T+T) $T)", "(identity $T)",
	"(reduce (fn [@T i] $T+T) $T [1 2])", "(reduce (fn [@T i] (if $t (reduced @T) $T+T)) $T [1 2])",
	"(loop [@T $T, i 0] (if (< i 2) (recur $T+T (inc i)) @T))", "(let [@T $T] (try $T+T (nth [] 1) (catch Exception e @T)))",
	"(first (for [i [1 2]] $T))", "(let [@T $T] (first (pmap (fn [i] $T+T) [1 2])))", "(cond-> $T $t identity)",
}

var hole = regexp.MustCompile(`\$[a-z](\+[a-z])?|@[a-z]`)

type generator struct {
	*rand.Rand
	names int
}

// expression returns one of a type, which may use the variables in scope. A variable's name starts with its type.
func (g *generator) expression(kind byte, scope []string, depth int) string {
	choices := grammar[kind]
	if isCollection := strings.IndexByte("mvs", kind) >= 0; isCollection && (depth <= 0 || g.IntN(4) == 0) {
		own := slices.DeleteFunc(slices.Clone(scope), func(name string) bool { return name[0] != kind })
		return own[max(g.IntN(len(own)), g.IntN(len(own)))]
	} else if isCollection && g.IntN(3) == 0 {
		choices = control
	}
	g.names++
	suffix := fmt.Sprint(g.names)
	return hole.ReplaceAllStringFunc(strings.ReplaceAll(choices[g.IntN(len(choices))], "T", string(kind)), func(h string) string {
		switch {
		case h[0] == '@':
			return h[1:] + suffix
		case len(h) > 2:
			return g.expression(h[1], append(slices.Clip(scope), h[3:]+suffix), depth-1)
		}
		return g.expression(h[1], scope, depth-1)
	})
}

func (g *generator) program() string {
	size := []int{0, 3, 40, 70}[g.IntN(4)] // on both sides of where a collection becomes a tree
	next := func(kind byte) string { return g.expression(kind, []string{"m", "v", "s"}, 1+g.IntN(3)) }
	return fmt.Sprintf(`(loop [i 0, held [], m (zipmap (range %d) (range 99)), v (vec (range %[1]d)), s (set (range %[1]d)), after []]
		(if (< i 3) (recur (inc i) (!conj held %s) %s %s %s (!conj after %s)) (pr-str [held m v s after])))`,
		size, next('x'), next('m'), next('v'), next('s'), next('x'))
}

var edit = regexp.MustCompile(`!([a-z-]+)`)

// No program can tell an edit in place from a copy. Each is run as it is, and
// with its edits behind apply, where they always copy.
func TestEditingInPlaceChangesNoHeldValue(t *testing.T) {
	run := func(source string) (string, error) {
		program, err := compiler.Compile(t.Context(), source)
		if err != nil {
			t.Fatalf("%v in\n%s", err, source)
		}
		r, err := vm.Run(t.Context(), program, lang.Value{}, vm.WithLimits(vm.Limits{Timeout: time.Minute, ResultBytes: 60_000}))
		text, _ := r.Value.Text()
		return text, err
	}
	const programs = 3000
	finished := 0
	for seed := range uint64(programs) {
		g := generator{Rand: rand.New(rand.NewPCG(seed, 0))}
		marked := g.program()
		inPlace := edit.ReplaceAllString(marked, "$1")
		want, err := run(edit.ReplaceAllString(marked, "(fn [& args] (apply $1 args))"))
		if err != nil {
			continue
		}
		finished++
		if got, err := run(inPlace); err != nil || got != want {
			t.Fatalf("seed %d: %s\ngave %s, %v\nwant %s", seed, inPlace, got, err, want)
		}
	}
	if finished < programs*3/4 {
		t.Errorf("only %d of %d programs ran to their end", finished, programs)
	}
}
