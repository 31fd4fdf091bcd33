package compile_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/machine"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/lang"
)

var (
	programs  = flag.Uint64("programs", 4000, "how many programs each test of optimizing generates")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first")
)

// A grammar gives the templates of each type. See its file for how they are written.
type grammar map[byte][]string

func readGrammar(t *testing.T, name string) grammar {
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	g := grammar{}
	for line := range strings.Lines(string(text)) {
		if len(line) > 2 && line[0] != '#' {
			g[line[0]] = append(g[line[0]], strings.TrimSpace(line[1:]))
		}
	}
	return g
}

var hole = regexp.MustCompile(`\$[a-z](\+[a-zA-Z]+)?|@[a-zA-Z]`)

type generator struct {
	*rand.Rand
	grammar
	names   int
	helpers []string // the defn forms so far
}

// expression returns one of a type, which may use the variables in scope. A variable's name starts with its type.
func (g *generator) expression(kind byte, scope []string, depth int) string {
	choices := g.grammar[kind]
	own := slices.DeleteFunc(slices.Clone(scope), func(name string) bool { return name[0]|0x20 != kind })
	switch isCollection := strings.IndexByte("mvs", kind) >= 0; {
	case len(own) > 0 && (depth <= 0 || g.IntN(4) == 0):
		return own[max(g.IntN(len(own)), g.IntN(len(own)))]
	case depth < -1:
		choices = choices[:1]
	case g.grammar['T'] == nil:
	case isCollection && g.IntN(3) == 0:
		choices = g.grammar['T']
	case isCollection && g.IntN(8) == 0:
		return g.call(kind, scope, depth)
	}
	g.names++
	suffix := fmt.Sprint(g.names)
	template := strings.NewReplacer("T", string(kind), "U", string(kind&^0x20)).Replace(choices[g.IntN(len(choices))])
	return hole.ReplaceAllStringFunc(template, func(h string) string {
		if h[0] == '@' {
			return h[1:] + suffix
		}
		inner := slices.Clip(scope)
		for _, name := range h[min(3, len(h)):] {
			inner = append(inner, string(name)+suffix)
		}
		return g.expression(h[1], inner, depth-1)
	})
}

// call returns a call of a new helper, which is too large to be inlined now and then.
func (g *generator) call(kind byte, scope []string, depth int) string {
	params := []string{"m", "v", "s", "k"}
	g.Shuffle(len(params), func(i, j int) { params[i], params[j] = params[j], params[i] })
	body := g.expression(kind, params, depth)
	if g.IntN(2) == 0 {
		body = "(fn [] 1) " + body
	}
	call := fmt.Sprintf("(f%d", len(g.helpers))
	g.helpers = append(g.helpers, fmt.Sprintf("(defn %s [%s] %s)", call[1:], strings.Join(params, " "), body))
	for _, param := range params {
		call += " " + g.expression(param[0], scope, g.IntN(2)*(depth-1))
	}
	return call + ")"
}

// turns returns a program in turns. Its loop keeps some of what it has made, to see whether that changes.
func (g *generator) turns() []string {
	size := []int{0, 3, 40, 70}[g.IntN(4)] // on both sides of where a collection becomes a tree
	next := func(kind byte) string { return g.expression(kind, []string{"m", "v", "s", "k"}, 1+g.IntN(3)) }
	start := fmt.Sprintf(`(def numbers (range %d)) (def first-map (assoc (zipmap numbers (range 99)) :m {:v [0] :m {}} :v (vec numbers) :s #{}))`, size)
	loop := fmt.Sprintf(`(loop [k 0, held [], m first-map, v (vec numbers), s (set numbers), after []]
		(if (< k 4) (recur (inc k) (conj held %s) %s %s %s (conj after %s)) (pr-str [held m v s after first-map])))`,
		g.seldom(next('x')), next('m'), next('v'), next('s'), g.seldom(next('x')))
	return []string{start, strings.Join(g.helpers, "\n") + "\n" + loop, "(pr-str first-map numbers)"}
}

// seldom leaves out an expression half of the time, since a value that is kept is never edited in place.
func (g *generator) seldom(expression string) string { return []string{expression, "nil"}[g.IntN(2)] }

// trees returns a program that binds one name after another, starting from a tree whose branches are all owned, and shows some.
func (g *generator) trees() []string {
	pick := func(choices ...string) string { return choices[g.IntN(len(choices))] }
	words := strings.NewReplacer("A", ":a-b", "B", ":b", "N", ":n", "OR", pick(`"a_b"`, `"a-b"`, ":a_b", `"b"`, "[:a-b :b]"),
		"LEAF", pick("{}", `{"a_b" {}}`, "(zipmap (range 40) (range 40))"), "«", "{:a-b", "|", ":b", "»", "}", "‹", "{", "¦", ":a-b", "›", ":b}")
	if g.IntN(3) == 0 {
		words = strings.NewReplacer("A", "0", "B", "1", "N", "2", "OR", "(- 1 1)",
			"LEAF", pick("[nil nil 0]", "(into [nil nil] (range 70))"), "«", "[", "|", "", "»", "0]", "‹", "[", "¦", "", "›", "]")
	}
	scope := []string{"m"}
	source := fmt.Sprintf("(let [n %d, either (first [%s]), m (-> LEAF %s)\n", g.IntN(6), pick("A", "B", "OR"), growing)
	for i := range 2 + g.IntN(5) {
		source += fmt.Sprintf("m%d- %s\n", i, g.expression('m', scope, 1+g.IntN(2)))
		scope = append(scope, fmt.Sprintf("m%d-", i))
	}
	shown := slices.DeleteFunc(scope[:len(scope)-1], func(string) bool { return g.IntN(3) != 0 })
	source += fmt.Sprintf("] (pr-str [%s kept m%d-]))", strings.Join(shown, " "), len(scope)-2)
	marks := 0
	source = regexp.MustCompile(`mark`).ReplaceAllStringFunc(source, func(string) string { marks++; return fmt.Sprint(marks) })
	return []string{"(def kept nil)", words.Replace(source), "nil"}
}

// growing edits each branch in place, which leaves it owned.
const growing = `(assoc A LEAF B LEAF N 0) (assoc-in [A N] 0) (assoc-in [B N] 0) (assoc-in [A A] LEAF) (assoc-in [A B] LEAF)
	(assoc-in [A A N] 0) (assoc-in [A B N] 0) (assoc-in [B B] LEAF) (assoc-in [B B N] 0)`

// No program can tell that it has been optimized, or that its collections are edited in place.
func TestOptimizingChangesNothing(t *testing.T) {
	compareWithPlain(t, "grammar.txt", (*generator).turns)
}

func TestOptimizingKeepsPartsApart(t *testing.T) {
	compareWithPlain(t, "parts.txt", (*generator).trees)
}

func compareWithPlain(t *testing.T, file string, program func(*generator) []string) {
	t.Parallel()
	grammar, finished := readGrammar(t, file), uint64(0)
	for seed := *firstSeed; seed < *firstSeed+*programs; seed++ {
		turns := program(&generator{Rand: rand.New(rand.NewPCG(seed, 0)), grammar: grammar})
		settings := eval.Settings{Limits: meter.Limits{Timeout: time.Minute, Steps: 1 << 20}, ResultBytes: 500_000, Plain: true}
		if seed%3 != 0 {
			turns, settings.Alone = []string{turns[0] + "\n" + turns[1]}, true
		}
		want, err := outcomeOf(t, turns, &settings)
		if err != nil {
			continue
		}
		finished++
		settings.Plain, settings.Limits.Steps = false, 0
		if got, err := outcomeOf(t, turns, &settings); err != nil || got != want {
			t.Fatalf("seed %d: %s\ngave %.2000s, %v\nwant %.2000s", seed, strings.Join(turns, "\n"), got, err, want)
		}
	}
	if finished < *programs*3/4 {
		t.Errorf("only %d of %d programs ran to their end", finished, *programs)
	}
}

func outcomeOf(t *testing.T, turns []string, settings *eval.Settings) (outcome string, _ error) {
	session := machine.NewSession()
	for _, source := range turns {
		r, err := session.Eval(t.Context(), source, value.Nil, settings)
		if err != nil && slices.Contains([]fault.Reason{fault.Internal, fault.UnboundVar, fault.ParseError}, fault.From(err).Reason) {
			t.Fatalf("%s\n%s", source, lang.ErrorOf(err).Explain())
		}
		if err != nil {
			return "", err
		}
		text, _ := lang.Value(r.Value).Text()
		outcome += fmt.Sprintln(text, r.Prints)
	}
	return outcome, nil
}

// Each of these leans on one rule of a pass, and is too rare for the generators to come upon soon.
// In them m is a map whose two branches, and their own, may be edited in place.
func TestNoEditIsSeen(t *testing.T) {
	const owned = `(def kept nil) (let [k (first [:a]), m (-> {:a {:n 0} :b {:n 0} :n 0} (assoc-in [:a :a :n] 0) (assoc-in [:b :a :n] 0))] (pr-str [%s kept]))`
	for _, body := range []string{
		`(assoc m :a (assoc (get m :a) :n 1) :c (val (nth m 0)))`,
		`(try (assoc m :n 1) (loop [] (inc nil) (recur)) (catch Exception e m))`,
		`(let [a (:a m)] (try (loop [] (def kept a) (inc nil) (recur)) (catch Exception e (assoc-in m [:a :n] 1))))`,
		`(assoc (get m :a (do (def kept m) nil)) :n 1)`,
		`(let [a (:a m)] (assoc (get m :a a) :n 1) (def kept a) (assoc (get m :b m) :n 1))`,
		`(let [a (:a m) b (:b m)] (def kept b) (def kept m) (assoc a :n 1))`,
		`(let [path (first [[:a :a]]) inner (get m path)] (def kept inner) [(if (odd? 2) (assoc inner :n 2) 0) (assoc-in m [:a :a :n] 1)])`,
		`(let [k (first [:b]) x (get m k) b (:b m)] (def kept (:a m)) (def kept x) (when (odd? 2) (assoc x :n 1)) (assoc b :n 1))`,
		`(loop [k :a x (get m k)] (if (= k :a) (recur :b x) [(assoc x :n 1) (assoc m k 5)]))`,
		`(def reduced (reduce (fn [a x] (if (> x 2) (reduced a) (+ a x))) 0 [1 2 3 4])) reduced`,
		`(def p println) (defn println [x] (p x)) (first (map (fn [x] (println x) x) [1 2 3]))`,
		`(let [f (first [nil])] (try (mapv f (do (println 1) [1])) (catch Exception e :c)))`,
		`(try (take nil (map inc (do (println 1) [1]))) (catch Exception e :c))`,
		`[(first (map (fn [_] (assoc m :n 1)) [1 2])) m]`,
		`(let [m (assoc-in {} ["a_b" :n] 0)] (assoc m "a-b" 1 :a-b (assoc (get m :a-b) :n 1)))`,
		`(let [m (assoc-in {} ["a_b" :n] 0)] [(assoc (:a-b m) :n 1) (get m "a_b")])`,
		`(let [x (identity (assoc {} :n 0)), m (assoc m :a (assoc (:a m) :n 1) :b x)] [(assoc-in m [:b :n] 2) x])`,
		`(let [x (identity (assoc {} :n 0)) v (assoc [0] 0 1)] [(assoc (nth v 9 x) :n 1) x])`,
		`(let [x (identity (assoc {} :n 0)) f (fn [] (fn []) x) y [(f)]] (def kept x) [(assoc-in (assoc y 0 (f)) [0 :n] 1) (assoc-in [(f)] [0 :n] 1)])`,
		`(let [r (reduce (fn [r i] (if (= i 1) (reduced (assoc r :n 1)) r)) m [1])] [r m])`,
		`(let [same m] (def kept same) (assoc m :n 1))`,
		`(let [same m, a (:a m)] [(assoc a :n 1) same])`,
		`(let [a (:a m) twin (get m k) b (:b m)] (def kept (:a twin)) (def kept [kept twin]) [(assoc a :n 1) (assoc b :n 1) (assoc twin :n 2)])`,
		`(let [a (:a m) b (:b m)] (def kept b) (def kept m) [(assoc a :n 1) (assoc m :n 1)])`,
		`(let [a (:a m) whole (assoc m :n 1)] [(assoc a :n 2) whole])`,
		`(let [path (first [[:a :a]]) inner (get m path)] (def kept inner) [(assoc-in m [:a :a :n] 1) (assoc inner :n 2)])`,
		`(let [v (assoc-in (vec (repeat 2000 {})) [5 :n] 0)] (def kept v) (let [v (assoc v 1999 1)] (:n (assoc (nth v 5) :n 1))) (def kept (kept 5)))`,
		`(let [v (assoc-in (vec (repeat 2000 {})) [5 :n] 0) old (identity v) v (assoc v 1999 1)] (assoc-in v [5 :n] 1) (old 5))`,
	} {
		source := []string{fmt.Sprintf(owned, body)}
		want, err := outcomeOf(t, source, &eval.Settings{Plain: true, Limits: meter.Limits{Timeout: time.Minute}})
		if got, _ := outcomeOf(t, source, &eval.Settings{Limits: meter.Limits{Timeout: time.Minute}}); err != nil || got != want {
			t.Errorf("%s\ngave %.300swant %.300s%v", body, got, want, err)
		}
	}
}
