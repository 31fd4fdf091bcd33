// Package toolgate is the one gate that every tool call passes.
//
// A [Gate] is a chain of links, whose order is written in [New]. Each link gets
// the [Call] and the rest of the chain. It may refuse the call, answer it, or
// pass it on and look at what comes back:
//
//	Admit…    may refuse or redirect the call
//	size      turns the arguments into JSON, within their limit
//	schema    checks that JSON against the tool's schema
//	quota     spends one call
//	Record…   see each call that was let through, and how it ended
//	serve     answers a tool that is served on values
//	answer    checks the size and schema of what comes back, and makes it a value
//	Outside…  may answer in the tool's place, or hold the call up
//	send      calls the tool
//
// The links in lower case are this package's, each in the file of its name. The
// others belong to the packages that need them, and join as [Links]. A call
// refused before Record reaches no tool, spends nothing and leaves no capability event.
//
// Links run on the evaluation's goroutine and under its meter, so they see calls
// in the program's order. Only the tool, and the steps that links have put around
// it, run on another, and they see only bytes. So a tool that hangs can be
// abandoned, and one that panics harms nothing.
package toolgate

import (
	"slices"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/provider"
)

// A Gate is a chain of links, or what is left of one. It has no state, so evaluations may share it.
type Gate []Link

// A Link does its part of a call, and leaves the rest to next.Pass. Its error is as Pass's.
type Link func(c *Call, next Gate) error

// Links are what one package adds to a gate, by the place where they join.
type Links struct {
	// Admit links come first. They may change the call's Tool and Args.
	Admit []Link
	// Record links see the call with its JSON, and then its Result or its error.
	Record []Link
	// Outside links stand before the tool. One that sets the Answer need not pass the call on.
	Outside []Link
}

// New returns a gate. Links that join at one place keep their order.
func New(joined ...Links) Gate {
	var admit, record, outside Gate
	for _, links := range joined {
		admit = append(admit, links.Admit...)
		record = append(record, links.Record...)
		outside = append(outside, links.Outside...)
	}
	return slices.Concat(admit, Gate{size, schema, quota}, record, Gate{serve, answer}, outside, Gate{send})
}

// Pass takes c down the chain. Its error is a *Failure, or else the evaluation has been stopped and it says why.
func (g Gate) Pass(c *Call) error { return g[0](c, g[1:]) }

// A Call is one tool call on its way through a gate.
type Call struct {
	Thread  *eval.Thread
	Mission string // that makes it, or ""
	Quota   *Quota
	Tool    *Tool
	Args    value.Value // a map, as the program made it

	// The links fill in the rest, in this order.
	JSON   []byte      // the arguments, as the tool gets them
	Answer []byte      // as the tool gave it, unchecked
	Result value.Value // the answer, as the program gets it

	Effort *provider.Effort // of a model's call; else nil

	steps        []Step
	interceptors []Interceptor
	work         Work
	typed        *Typed // of which Answer is the JSON
}
