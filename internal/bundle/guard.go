package bundle

import (
	"errors"

	"github.com/ptc/ptc/internal/core/contract"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// guard returns a function that calls fn between the checks of its signature.
func guard(h *value.Heap, ref string, signature *contract.Signature, fn value.Value) (value.Value, error) {
	breach := func(t *eval.Thread, phase, part string, broken *contract.Violation) error {
		if broken == nil || t.Err() != nil {
			return t.Err()
		}
		if len(broken.Path) > 0 && phase == "output" {
			part += "'s"
		}
		if len(broken.Path) > 0 {
			part += " " + broken.Path.String()
		}
		e := fault.New(fault.ContractError, "%s: %s %s", ref, part, broken.Problem)
		e.Builtin, e.Cause = ref, &contract.Breach{Ref: ref, Phase: phase, Violation: broken}
		return e
	}
	checked := &eval.Builtin{Name: ref, Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) {
		fn, args := a[0].Captures()[0], a[1:]
		if len(args) == len(signature.Params) { // else fn itself says what it takes
			if err := breach(t, "input", "the argument", signature.CheckArguments(&t.Heap, args)); err != nil {
				return value.Nil, err
			}
		}
		v, err := t.Apply(fn, args, nil)
		result := v
		if exit, ok := errors.AsType[*eval.Exit](err); ok && !exit.Failed {
			result = exit.Value
		} else if err != nil {
			return value.Nil, err
		}
		if err := breach(t, "output", "the result", signature.Returns.Check(&t.Heap, result)); err != nil {
			return value.Nil, err
		}
		return v, err
	}}
	return checked.Bind(h, []value.Value{fn})
}
