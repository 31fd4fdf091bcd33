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
	programs  = flag.Uint64("programs", 4000, "how many programs TestOptimizingChangesNothing generates")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first")
)

// A grammar gives the templates of each type. See its file for how they are written.
type grammar map[byte][]string

func readGrammar(t *testing.T) grammar {
	text, err := os.ReadFile("testdata/grammar.txt")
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

// No program can tell that it has been optimized, or that its collections are edited in place.
func TestOptimizingChangesNothing(t *testing.T) {
	grammar, finished := readGrammar(t), uint64(0)
	for seed := *firstSeed; seed < *firstSeed+*programs; seed++ {
		g := generator{Rand: rand.New(rand.NewPCG(seed, 0)), grammar: grammar}
		turns := g.turns()
		settings := eval.Settings{Limits: meter.Limits{Timeout: time.Minute, Steps: 1 << 20}, ResultBytes: 100_000, Plain: true}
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
