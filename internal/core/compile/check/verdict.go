package check

import (
	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/fault"
)

// A site is one thing that can be wrong with a node.
type site struct {
	node *ir.Node
	what string
}

// A verdict sums up the visits of a site.
type verdict struct {
	fault  *fault.Error
	passed bool // some visit found nothing wrong
	sure   bool // some visit found a fault that the others cannot excuse
}

// A blame says what a finding rests on.
type blame uint8

const (
	wrongForm blame = iota // the form fails, whatever the kinds of the values around it
	wrongKind              // it fails, for the kind of a value
	pointless              // it does not fail, but cannot do what it is there for
)

func (c *checker) verdict(s site) *verdict {
	v := c.verdicts[s]
	if v == nil {
		c.pay(1, shapeSize)
		v = new(verdict)
		c.verdicts[s] = v
	}
	return v
}

// pass notes that nothing is wrong at a site this time. Outside functions there is no other time.
func (c *checker) pass(n *ir.Node, what string) {
	if c.frame.parent != nil && !c.quiet {
		c.verdict(site{n, what}).passed = true
	}
}

// report notes a fault at a site, and words it if it is the first there.
func (c *checker) report(n *ir.Node, what string, b blame, word func() *fault.Error) {
	if c.quiet || c.full || c.wary && b != wrongForm {
		return
	}
	v := c.verdict(site{n, what})
	sure := c.frame.parent == nil || b != pointless && !c.guarded
	if v.fault == nil && len(c.findings) >= 20*maxFindings || v.sure || v.fault != nil && !sure {
		return
	}
	if v.fault == nil {
		c.findings = append(c.findings, v)
	}
	v.fault, v.sure = word().At(fault.Place{Source: c.Source, Offset: int(n.At)}), sure
	c.pay(16, 256+len(v.fault.Message)+len(v.fault.Hint)+len(v.fault.Clue))
}
