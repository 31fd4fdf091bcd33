package components_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ptc/ptc"
	"github.com/ptc/ptc/components"
	"github.com/ptc/ptc/lang"
)

func ExampleBuild() {
	bundle, err := components.Build(context.Background(),
		components.Component{ID: "shop", Source: `(ns shop) (defn total [n] (* n 120))`})
	if err != nil {
		log.Fatal(err)
	}
	env, err := ptc.New(ptc.Config{Components: bundle})
	if err != nil {
		log.Fatal(err)
	}
	result, err := env.NewSession().Eval(context.Background(), `(shop/total 3)`, nil)
	fmt.Println(result.Value, err)
	// Output: 360 <nil>
}

func ExampleLibraries() {
	libraries, err := components.Libraries("analysis")
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range libraries {
		fmt.Println(c.ID, c.Dependencies)
	}
	// Output:
	// analysis [cap]
	// cap []
}

func ExampleGate() {
	ctx, base := context.Background(), []components.Component{{ID: "shop", Source: `(ns shop) (defn total [n] 0)`}}
	candidate := components.Override{ID: "shop", Source: `(ns shop)
		(defn total "The cost of n pens." {:signature "(n :int) -> :int"} [n] (* n (tool/price {})))`}

	fmt.Println(lang.ErrorOf(components.Gate(ctx, base, candidate)).Reason) // the base calls no tool

	candidate.AcceptWidenedEffect = true
	fmt.Println(components.Gate(ctx, base, candidate))
	// Output:
	// gate_failed
	// <nil>
}
