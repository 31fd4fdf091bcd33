// Package check finds, without running a program, the forms that must fail if they are
// reached, and those that read a key that cannot be there.
//
// It interprets the tree that expansion leaves, with shapes in the place of values. A Shape has
// at least every value that its expression can give, so a form is at fault only if all of them
// are wrong for it. Of an unknown shape nothing is ever said.
//
// Three habits keep false alarms out:
//
//   - A branch that the shapes rule out is not entered. One whose test asks after a value's
//     kind, in a way that shapes cannot answer, is entered warily: no shape is blamed there.
//   - A function is interpreted with the shapes of each call. If some call gets past a form,
//     the form is at fault only for another that has to reach it, and has to fail.
//   - A loop is interpreted in silence until its shapes stop growing.
//
// Calls and loops draw on a budget in proportion to the tree. Once that is spent, a call's
// result and a loop's variables are unknown, and no node is visited more than once again.
package check

import (
	"cmp"
	"slices"

	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
)

// A World is what is known of the outside of a program. The zero World knows nothing.
type World struct {
	// Data is a map, whose key k is data/k.
	Data *Shape
	// Tool describes a tool, if it can. It may be nil. Whether a tool exists is for the host to say.
	Tool func(name string) (Tool, bool)
	// Funcs describes the builtins that a host has added.
	Funcs map[*eval.Builtin]Func
	// Argument, for a component's function of one parameter, is what it is called with.
	Argument *Shape
	// SparesNil keeps a builtin from being blamed for a nil that the program wrote itself, which is often only a placeholder.
	SparesNil bool
}

// A Tool is what is known of one tool.
type Tool struct {
	Input, Output *Shape
	// Enveloped says that it answers {:status :ok :value v} or an error's envelope, as a manifest's tools do.
	Enveloped bool
	// LooseKeys says that a key finds a property whatever its case, - and _, and that nil will do for any, as in a Go struct.
	LooseKeys bool
	// LooseKeywords says that a keyword, but no string, finds a property in that way.
	LooseKeywords bool
	// Respelled says that a string key, like a keyword, may have - for the _ of a property.
	Respelled bool
}

// A Func is the signature of a host's builtin, which takes its arguments as a tool with LooseKeys does.
type Func struct {
	Params []*Shape // the last stands for any later ones
	Result *Shape
}

// An Input is an expanded source, and what it is checked against.
type Input struct {
	World
	Source     *fault.Source
	Main       *ir.Function
	Earlier    int              // the slots that a session's earlier turns have defined
	StrictData bool             // as in eval.Settings
	Member     *eval.Definition // of which the source is the value, or nil
}

// maxFindings bounds the findings of one source.
const maxFindings = 50

// Reports tells whether a reason is one that this pass gives, and not only the reader, the expansion or a limit.
func Reports(reason fault.Reason) bool {
	return reason.Catchable() || reason == fault.ContractError || reason == fault.UnknownKey || reason == fault.NeverEqual
}

// What the checker may spend on following calls and loops, and what it pays for its own records.
const (
	baseBudget    = 50_000
	budgetPerNode = 16
	maxNesting    = 2000 // of visits, at a call
	shapeSize     = 112
	fieldSize     = 48
	headroom      = 8 << 10
)

// A checker is one pass over one tree.
type checker struct {
	*ir.Builder
	Input
	joiner
	mode

	rules    map[*eval.Builtin]*parsedRule
	frame    *frame
	globals  map[int32]*global
	loops    map[*ir.Target][]*Shape // what each loop under way is given by its recurs
	closures []*function             // to be checked at the end, unless something has called them
	called   map[*ir.Function]bool
	active   map[*ir.Function][][]*Shape // the arguments of its calls under way
	members  map[*eval.Definition]*Shape
	hasTry   bool
	// stale says that code of an earlier turn may have run, and defined its names again.
	stale bool
	// late says that the program is over, and the functions that it never called are being checked.
	late bool

	choice  *ir.Node // the innermost or, and or cond
	operand *ir.Node // of an or, that is being visited

	verdicts map[site]*verdict
	findings []*verdict

	nesting, steps, bytes, budget int
	skimped                       bool // a call went unchecked for want of budget
	full                          bool // the heap has no room for more, so the rest goes unchecked
}

// A mode says how much may be concluded where the checker stands.
type mode struct {
	quiet   bool // nothing: it is in a try, or the shapes are not final
	wary    bool // nothing from the kind of a value, which some test may have ruled out
	guarded bool // it is in a function, on a path that not every call takes
}

// Program returns the findings in the order of the source. If the meter trips, they mean nothing.
func Program(b *ir.Builder, in Input) []*fault.Error {
	c := newChecker(b, in)
	c.run()
	return c.found()
}

func (c *checker) found() (found []*fault.Error) {
	for _, v := range c.findings {
		if v.sure || !v.passed && !c.skimped {
			found = append(found, v.fault)
		}
	}
	slices.SortStableFunc(found, func(a, b *fault.Error) int { return cmp.Compare(a.Place.Offset, b.Place.Offset) })
	found = slices.CompactFunc(found, func(a, b *fault.Error) bool { return a.Place == b.Place && a.Message == b.Message })
	return found[:min(len(found), maxFindings)]
}

func newChecker(b *ir.Builder, in Input) *checker {
	in.Data = orUnknown(in.Data)
	return &checker{
		Builder: b, Input: in, rules: rules(), frame: new(frame), budget: baseBudget + budgetPerNode*b.Nodes,
		globals: map[int32]*global{}, loops: map[*ir.Target][]*Shape{}, called: map[*ir.Function]bool{},
		active: map[*ir.Function][][]*Shape{}, members: map[*eval.Definition]*Shape{}, verdicts: map[site]*verdict{},
	}
}

// run returns the shape of the program's last form.
func (c *checker) run() *Shape {
	body := c.Main.Arities[0].Body
	c.survey(body, true)
	result := c.visit(body)
	c.mode = mode{}
	if c.Member != nil {
		c.enterMember(body, result)
	}
	c.late = true
	for i := 0; i < len(c.closures) && c.Err == nil && !c.full; i++ {
		if f := c.closures[i]; !c.called[f.code] {
			c.quiet = c.hasTry && c.Member == nil // it may be called in one, by a way that shapes do not show
			c.callBlindly(f)
		}
	}
	return result
}

// pay charges for work, and for bytes that may stay in use.
func (c *checker) pay(steps, bytes int) {
	steps, bytes, c.work = steps+c.work, bytes+c.work*fieldSize, 0
	c.steps, c.bytes = c.steps+steps, c.bytes+bytes
	if steps > 1 {
		c.Heap.Tick(steps - 1)
	}
	// A source that only just compiles is not at fault, so the checker stops short of the quota.
	if c.full = c.full || bytes > 0 && !c.Heap.Affords(bytes+headroom); c.full {
		c.skimped, bytes = true, 0
	}
	c.Charge(bytes)
	if c.steps&0xff < steps {
		c.Settle()
	}
}

// isSpent reports whether the budget is.
func (c *checker) isSpent() bool {
	quota := c.Heap.Quota()
	return c.steps > c.budget || quota > 0 && c.bytes > quota/3 || c.full || c.Err != nil
}
