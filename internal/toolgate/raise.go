package toolgate

import (
	"cmp"
	"errors"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/goval"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/provider"
)

// Raise returns a failure as an error of the program's, for a host that gives plain values and no envelopes.
// A spent quota ends the evaluation.
func (c *Call) Raise(f *Failure) error {
	if f.Kind == LimitExceeded {
		return c.Thread.Trip(c.quotaSpent(f))
	}
	e := c.Reword(f)
	e.Builtin = "tool/" + c.Tool.Name
	if f.Kind != ProtocolError { // whose cause holds parts of the arguments
		e.Cause = f.Cause
	}
	return e
}

func (c *Call) quotaSpent(f *Failure) *fault.Error {
	switch {
	case f.Reason != CapabilityQuota:
		return fault.New(fault.ToolsExceeded, "too many of the program's tool calls were refused")
	case c.Thread.ToolCalls < c.Quota.Calls:
		return fault.New(fault.ToolsExceeded, "the program called tool/%s more than %s", c.Tool.Name, eval.Plural(c.Quota.CallsPerName, "time"))
	}
	return fault.New(fault.ToolsExceeded, "the program made more than %s", eval.Plural(c.Quota.Calls, "tool call"))
}

// Reword says in a sentence why the call failed.
func (c *Call) Reword(f *Failure) *fault.Error {
	name := c.Tool.Name
	_, misfits := errors.AsType[*goval.DecodeError](f)
	switch _, panicked := errors.AsType[*eval.Panic](f); {
	case f.Kind == LimitExceeded:
		return c.quotaSpent(f)
	case f.Reason == ArgumentExceeded:
		return fault.New(fault.InvalidToolArgs, "the arguments of tool/%s are larger than %d bytes", name, c.Quota.ArgumentBytes)
	case f.Violations != nil:
		return fault.New(fault.InvalidToolArgs, "tool/%s refused its arguments", name).WithDetail("%v", &f.Violations[0])
	case f.Kind == ProtocolError && misfits:
		return fault.New(fault.InvalidToolArgs, "tool/%s refused its arguments", name).WithDetail("%s", ArgumentProblem(f.Cause))
	case f.Kind == InvalidResult:
		return fault.New(fault.ToolError, "the answer of tool/%s does not fit its schema", name).WithDetail("%v", f.Cause)
	case f.Kind == ProtocolError:
		return fault.New(fault.InvalidToolArgs, "the arguments of tool/%s have no JSON form", name).WithDetail("%v", f.Cause)
	case f.Reason == string(provider.InvalidRequest):
		return fault.New(fault.InvalidToolArgs, "tool/%s refused its arguments", name).WithDetail("%s", f.Details)
	case f.Kind == ResultExceeded:
		return fault.New(fault.ToolError, "the answer of tool/%s is larger than %d bytes", name, c.Quota.ResultBytes).WithHint("ask for less")
	case f.Reason == string(provider.InvalidResult) && f.Details == "":
		return fault.New(fault.ToolError, "the answer of tool/%s is not JSON", name).WithDetail("%v", f.Cause)
	case f.Declined():
		return fault.New(fault.ToolError, "the call of tool/%s was denied", name).WithDetail("%s", f.Details)
	case panicked:
		return fault.New(fault.ToolError, "tool/%s failed", name).WithDetail("%s", value.Clip(f.Cause.Error(), 1024))
	}
	return fault.New(fault.ToolError, "tool/%s failed", name).WithDetail("%s", cmp.Or(f.Details, f.Reason))
}

// ArgumentProblem words a refusal of arguments for the author of the call.
func ArgumentProblem(err error) string {
	e, ok := errors.AsType[*goval.DecodeError](err)
	switch {
	case !ok:
		return err.Error()
	case len(e.Path) == 0:
		return "the map of arguments " + e.Problem
	}
	return "the argument " + e.Where() + " " + e.Problem
}
