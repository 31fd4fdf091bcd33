package conformance

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/ptc/ptc/conformance/internal/suite"
	"github.com/ptc/ptc/internal/testkit/testbin"
)

var (
	programCount = flag.Int("programs", 400, "how many programs TestGeneratedPrograms tries")
	programSeed  = flag.Uint64("seed", 1, "the seed of TestGeneratedPrograms")
	otherBinary  = flag.String("binary", "", "the ptc for TestGeneratedPrograms, in place of this tree's")
)

// TestGeneratedPrograms compares the values of random programs with Clojure's.
func TestGeneratedPrograms(t *testing.T) {
	oracle, err := exec.LookPath("clojure")
	if err != nil || testing.Short() {
		t.Skip("this takes clojure on PATH, and some seconds")
	}
	t.Parallel()
	command := []string{*otherBinary, "eval", "--jsonl"}
	if *otherBinary == "" {
		command[0] = testbin.Path(t)
	}
	g := newGenerator(t, *programSeed)
	const batch = 2000 // what one Clojure answers well within its time
	for done := 0; done < *programCount; done += batch {
		compareWithClojure(t, suite.Oracle(oracle), command, g, min(batch, *programCount-done))
	}
}

func compareWithClojure(t *testing.T, oracle suite.Oracle, command []string, g *generator, count int) {
	var topic suite.Topic
	for range count {
		source := g.program()
		// The id is the program, so that a failure shows all of it.
		topic.Cases = append(topic.Cases, suite.Case{ID: source, Basis: "clojure", Ordered: true, Turn: suite.Turn{Source: suite.Source(source)}})
	}
	answered, err := oracle.Answer(t.Context(), command, []suite.Topic{topic})
	if err != nil || len(answered) == 0 || len(answered[0].Cases) < count {
		t.Fatalf("Clojure did not answer every program: %v", err)
	}
	for _, c := range answered[0].Cases {
		if c.Expect["status"] == "error" { // which any error would match
			t.Errorf("a template is at fault, since Clojure fails on %s", c.Source)
		}
	}
	result, err := suite.Run(t.Context(), command, answered[0])
	if err != nil {
		t.Fatal(err)
	}
	for _, failure := range result.Failures {
		t.Errorf("%s\n%s", failure.ID, failure.Problem)
	}
}

// A generator fills in the templates of testdata/programs.txt.
type generator struct {
	random    *rand.Rand
	hole      *regexp.Regexp
	types     []string
	literals  map[string][]string
	templates map[string][]string
}

func newGenerator(t *testing.T, seed uint64) *generator {
	text, err := os.ReadFile("testdata/programs.txt")
	if err != nil {
		t.Fatal(err)
	}
	g := &generator{
		random:    rand.New(rand.NewPCG(seed, 0)),
		hole:      regexp.MustCompile(`<[a-z]+>`),
		literals:  map[string][]string{},
		templates: map[string][]string{},
	}
	heading := regexp.MustCompile(`^\[[a-z]+\]$`)
	var current string
	for line := range strings.Lines(string(text)) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == ';':
		case heading.MatchString(line):
			current = strings.Trim(line, "[]")
			g.types = append(g.types, current)
		case line[0] == '=':
			g.literals[current] = append(g.literals[current], line[2:])
		default:
			g.templates[current] = append(g.templates[current], line)
		}
	}
	return g
}

func (g *generator) pick(choices []string) string { return choices[g.random.IntN(len(choices))] }

// program returns three expressions over the same names, so that one that changed a value in place would show in the next.
func (g *generator) program() string {
	var bindings, results []string
	for _, name := range g.types {
		bindings = append(bindings, name, g.pick(g.literals[name]))
	}
	for range 3 {
		results = append(results, g.expression(g.pick(g.types), 2+g.random.IntN(3)))
	}
	return fmt.Sprintf("(let [%s] [%s])", strings.Join(bindings, " "), strings.Join(results, " "))
}

func (g *generator) expression(name string, depth int) string {
	if depth <= 0 || g.templates[name] == nil {
		return g.pick([]string{name, name, g.pick(g.literals[name])})
	}
	return g.hole.ReplaceAllStringFunc(g.pick(g.templates[name]), func(hole string) string {
		return g.expression(strings.Trim(hole, "<>"), depth-1-g.random.IntN(2))
	})
}
