package vm_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ptc/ptc/compiler"
	"github.com/ptc/ptc/lang"
	"github.com/ptc/ptc/vm"
)

func ExampleRun() {
	ctx := context.Background()
	program, err := compiler.Compile(ctx, `(println "summing") (reduce + (range data/n))`)
	if err != nil {
		log.Fatal(err)
	}
	for _, n := range []int{10, 100_000} {
		data, _ := lang.ValueOf(map[string]int{"n": n})
		result, err := vm.Run(ctx, program, data, vm.WithLimits(vm.Limits{Steps: 1000}))
		if err != nil {
			fmt.Println(result.Prints, lang.ErrorOf(err).Reason)
		} else {
			fmt.Println(result.Prints, result.Value)
		}
	}
	// Output:
	// [summing] 45
	// [summing] step_limit_exceeded
}

func ExampleSession() {
	ctx := context.Background()
	session := vm.NewSession()
	for _, source := range []string{`(defn square [x] (* x x))`, `(square 3)`, `(square *1)`} {
		result, _ := session.Eval(ctx, source, lang.Value{})
		fmt.Println(result.Value)
	}
	// Output:
	// #'square
	// 9
	// 81
}
