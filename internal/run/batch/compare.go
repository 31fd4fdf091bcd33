package batch

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/ptc/ptc/internal/run/units"
)

// A Comparison sets two batches side by side.
type Comparison struct {
	Version int     `json:"version"`
	A       *report `json:"a"`
	B       *report `json:"b"`

	// These count inputs: with finished runs on both sides, and on one.
	Compared int `json:"compared"`
	OnlyInA  int `json:"only_in_a"`
	OnlyInB  int `json:"only_in_b"`

	Changed []change `json:"changed"`
}

type direction string

const (
	worse     direction = "worse"
	better    direction = "better"
	different direction = "different" // as many passed, but with other values or errors
)

type change struct {
	Direction direction `json:"change"`
	Input     string    `json:"input,omitzero"`
	A         *side     `json:"a"`
	B         *side     `json:"b"`
}

type digest = [sha256.Size]byte

// A side is the runs of one input in one batch.
type side struct {
	Line   int `json:"line"`
	Runs   int `json:"runs"`
	Passed int `json:"passed"`

	// Outcomes are the distinct values and errors, once the input is known to have changed.
	Outcomes []string `json:"outcomes"`
	digests  []digest // of each, sorted
}

// A compared is one of the two batches.
type compared struct {
	*folder
	report *report
	inputs map[digest]*side // by text, so that lines may be added or moved between batches
	lines  map[int]*side
}

// Compare reads the folders of two batches. Its error is a *diag.Diagnostic.
func Compare(dirA, dirB string) (*Comparison, error) {
	a, err := load(dirA)
	if err != nil {
		return nil, err
	}
	b, err := load(dirB)
	if err != nil {
		return nil, err
	}
	c := &Comparison{Version: formatVersion, A: a.report, B: b.report}
	err = a.eachInput(func(line int, text []byte) bool {
		x, y := a.lines[line], b.inputs[textDigest(text)]
		if x == nil || x.Line != line || x.Runs == 0 || y == nil || y.Runs == 0 {
			return true
		}
		c.Compared++
		if d := directionOf(x, y); d != "" {
			x.Outcomes, y.Outcomes = []string{}, []string{}
			if a.Private || b.Private {
				text = nil
			}
			c.Changed = append(c.Changed, change{d, excerpt(text), x, y})
		}
		return true
	})
	c.OnlyInA, c.OnlyInB = a.count()-c.Compared, b.count()-c.Compared
	return c, cmp.Or(err, a.quote(), b.quote())
}

func textDigest(text []byte) digest { return sha256.Sum256(bytes.TrimSpace(text)) }

func load(dir string) (*compared, error) {
	f, err := open(dir)
	if err != nil {
		return nil, err
	}
	c := &compared{folder: f, inputs: map[digest]*side{}, lines: map[int]*side{}}
	err = f.eachInput(func(line int, text []byte) bool {
		key := textDigest(text)
		if c.inputs[key] == nil {
			c.inputs[key] = &side{Line: line}
		}
		c.lines[line] = c.inputs[key]
		return true
	})
	if err != nil {
		return nil, err
	}
	s, err := f.read(func(r *stored) {
		if x := c.lines[r.Line]; x != nil {
			x.add(r)
		}
	})
	if err != nil {
		return nil, err
	}
	c.report, err = f.report(s)
	return c, err
}

// outcome returns a run's value, or else the kind of its error. A private run has only its verdict.
func (r *stored) outcome() []byte {
	if r.Outcome.Value != nil {
		return r.Outcome.Value
	}
	return []byte(cmp.Or(r.Kind, string(r.Verdict)))
}

func (x *side) add(r *stored) {
	x.Runs++
	if r.Verdict == Passed {
		x.Passed++
	}
	d := sha256.Sum256(r.outcome())
	if i, found := slices.BinarySearchFunc(x.digests, d, func(a, b digest) int { return bytes.Compare(a[:], b[:]) }); !found {
		x.digests = slices.Insert(x.digests, i, d)
	}
}

func directionOf(a, b *side) direction {
	switch gain := b.Passed*a.Runs - a.Passed*b.Runs; {
	case gain < 0:
		return worse
	case gain > 0:
		return better
	case !slices.Equal(a.digests, b.digests):
		return different
	}
	return ""
}

// count returns how many inputs have a finished run.
func (c *compared) count() (n int) {
	for _, x := range c.inputs {
		n += min(x.Runs, 1)
	}
	return n
}

// quote reads the results again for the outcomes of the inputs that changed, so that no others are ever kept.
func (c *compared) quote() error {
	const most = 3
	c.finished = keySet{}
	_, err := c.read(func(r *stored) {
		if x := c.lines[r.Line]; x != nil && x.Outcomes != nil {
			x.Outcomes = slices.Compact(slices.Sorted(slices.Values(append(x.Outcomes, excerpt(r.outcome())))))
			x.Outcomes = x.Outcomes[:min(len(x.Outcomes), most)]
		}
	})
	return err
}

// JSON returns the comparison on one line, with every input that changed.
func (c *Comparison) JSON() ([]byte, error) {
	text, err := json.Marshal(c, json.Deterministic(true))
	return append(text, '\n'), err
}

// Markdown returns the comparison for people.
func (c *Comparison) Markdown() []byte {
	var m markdown
	m.line("# %s and %s\n\n%s of %s changed.", code(c.A.Label), code(c.B.Label), units.Number(len(c.Changed)), units.Count(c.Compared, "shared input"))
	if c.OnlyInA+c.OnlyInB > 0 {
		m.line("The tables also count inputs with results on one side alone: %s in the first, and %s in the second.", units.Number(c.OnlyInA), units.Number(c.OnlyInB))
	}
	m.figures(c.A, c.B)
	c.list(&m, worse, "Worse in "+code(c.B.Label))
	c.list(&m, better, "Better in "+code(c.B.Label))
	c.list(&m, different, "Other values or errors, at the same pass rate")
	return m.text
}

func (c *Comparison) list(m *markdown, d direction, title string) {
	changes := slices.DeleteFunc(slices.Clone(c.Changed), func(x change) bool { return x.Direction != d })
	if len(changes) > 0 {
		m.line("\n## %s\n", title)
	}
	for _, x := range changes[:min(len(changes), maxListed)] {
		m.line("- Line %d%s", x.A.Line, named(x.Input))
		m.line("  - %s: %s\n  - %s: %s", code(c.A.Label), x.A.text(), code(c.B.Label), x.B.text())
	}
	if len(changes) > maxListed {
		m.line("\n`--json` has the other %s.", units.Number(len(changes)-maxListed))
	}
}

func (x *side) text() string {
	parts := make([]string, len(x.Outcomes))
	for i, outcome := range x.Outcomes {
		parts[i] = code(outcome)
	}
	if more := len(x.digests) - len(parts); more > 0 {
		parts = append(parts, "and "+units.Number(more)+" more")
	}
	return units.Number(x.Passed) + " of " + units.Number(x.Runs) + " passed, with " + strings.Join(parts, ", ")
}
