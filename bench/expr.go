package main

import (
	"encoding/json"
	"math"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/vm"
)

// loadExpr makes the data's keys the variables, shows their types to the checker, and reuses one VM.
func loadExpr(source string, data []byte) (program, error) {
	variables := map[string]any{}
	if data != nil {
		if err := json.Unmarshal(data, &variables); err != nil {
			return program{}, err
		}
		restoreIntegers(variables)
	}
	compiled, err := expr.Compile(source, expr.Env(variables))
	if err != nil {
		return program{}, err
	}
	machine := vm.VM{MemoryBudget: math.MaxInt}
	var last any
	return program{
		run: func() (err error) {
			last, err = machine.Run(compiled, variables)
			return err
		},
		result: func() (any, error) { return last, nil },
	}, nil
}

// restoreIntegers turns the whole floats of decoded JSON into ints, in place.
func restoreIntegers(x any) any {
	switch x := x.(type) {
	case float64:
		if x == math.Trunc(x) {
			return int(x)
		}
	case []any:
		for i, item := range x {
			x[i] = restoreIntegers(item)
		}
	case map[string]any:
		for key, item := range x {
			x[key] = restoreIntegers(item)
		}
	}
	return x
}
