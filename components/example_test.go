package components_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ptc/ptc/components"
)

func ExampleBuild() {
	bundle, err := components.Build(context.Background(),
		components.Component{ID: "shop", Source: `(ns shop) (defn total [n] (* n 120))`})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(bundle.Hash()))
	// Output: 64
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
	base := components.Component{ID: "shop", Source: `(ns shop) (defn total [n] 0)`}
	candidate := `(ns shop) (defn total "The cost of n pens." {:signature "(n :int) -> :int"} [n] (tool/prices {}))`

	report, err := components.Gate(context.Background(), []components.Component{base}, "shop/total", components.NewOverride("", base, candidate))
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range report.Criteria {
		fmt.Println(c.ID, c.Status)
	}
	// Output:
	// G1 pass
	// G2 pass
	// G3 fail
	// G4 pass
}
