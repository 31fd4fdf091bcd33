package compiler_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ptc/ptc/compiler"
	"github.com/ptc/ptc/lang"
)

func ExampleCompile() {
	_, err := compiler.Compile(context.Background(), "(let [total 1]\n  (+ totl 2))", compiler.WithName("sum.clj"))
	e := lang.ErrorOf(err)
	fmt.Println(e.Reason, e.Position, e.Hint)
	// Output: unbound_var {sum.clj 2 6} did you mean total?
}

func ExampleProgram_Tools() {
	program, err := compiler.Compile(context.Background(), `(when (empty? (tool/stock.find {})) (tool/mail.send {:to "buyer"}))`)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(program.Tools())
	// Output: [mail.send stock.find]
}
