package stdlib

import (
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

var parallel = []eval.Builtin{{
	Name:     "pmap",
	Args:     "[f coll & colls]",
	Doc:      "Is map, but the tool calls that f makes overlap. Results and prints keep their order, and definitions made in f are dropped.",
	Examples: examples{{Source: `(pmap inc [1 2 3])`, Want: `[2 3 4]`}},
	Fn:       parallelMap,
	Traits:   callsFirst,
}, {
	Name:     "pcalls",
	Args:     "[& fs]",
	Doc:      "Calls functions of no arguments as pmap would, and returns their results.",
	Examples: examples{{Source: `(pcalls #(+ 1 1) #(str "b"))`, Want: `[2 "b"]`}},
	Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) {
		v, err := t.Parallel(len(a), func(i int) (value.Value, error) { return t.Apply(a[i], nil, nil) })
		return v, taskError(fault.PcallsError, err)
	},
	Traits: callsAny,
}}

func parallelMap(t *eval.Thread, a eval.Args) (value.Value, error) {
	if err := itemFuncArg(a); err != nil {
		return value.Nil, err
	}
	n, err := alignArgs(t, a, 1)
	if err != nil {
		return value.Nil, err
	}
	v, err := t.Parallel(n, func(i int) (value.Value, error) {
		if len(a) == 2 {
			return t.Call1(a[0], a[1].At(i))
		}
		row, args := t.MakeVector(len(a) - 1)
		defer t.Release(t.Hold(row))
		for j := range args {
			args[j] = a[1+j].At(i)
		}
		return t.Apply(a[0], args, nil)
	})
	return v, taskError(fault.PmapError, err)
}

// taskError returns the error that ended a task under the given reason. A limit keeps its own.
func taskError(reason fault.Reason, err error) error {
	switch e := err.(type) { //nolint:errorlint // neither is ever wrapped
	case *eval.Exit:
		why := fault.New(reason, "a task called %s", e.Error()).WithDetail("%s", e.Value.Brief()).
			WithHint("let the task give a value, and return or fail afterwards")
		if e.Failed {
			why.Cause = e // a run records the kind of the failure
		}
		return why
	case *fault.Error:
		if _, thrown := e.Cause.(*eval.Thrown); thrown { //nolint:errorlint // as above
			e.Cause = nil
		}
		if e.Reason.Catchable() || e.Reason == fault.UnboundVar || e.Reason == fault.ContractError {
			if e.Reason != fault.PmapError && e.Reason != fault.PcallsError {
				e.Message = "a task failed with " + string(e.Reason) + ": " + e.Message
			}
			e.Reason = reason
		}
	}
	return err
}
