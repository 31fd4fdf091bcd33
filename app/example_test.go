package app_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/ptc/ptc"
	"github.com/ptc/ptc/app"
)

func ExampleApp_Run() {
	ctx := context.Background()
	orders, err := app.Load(ctx, "../examples/orders/ptc.json", app.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer orders.Close()

	outcome, err := orders.Run(ctx, map[string]any{"orders": "none"})
	fmt.Println(outcome.Code, err != nil)
	// Output: input_contract_failed true
}

// The manifest selects the alias "shop", and its workflow calls tool/shop.price.
func Example() {
	type item struct {
		SKU      string `json:"sku"`
		Quantity int    `json:"quantity"`
	}
	type query struct {
		SKU string `json:"sku"`
	}
	price := ptc.NewTool("shop.price", ptc.Read, func(_ context.Context, q query) (int, error) {
		if q.SKU != "tea" {
			return 0, errors.New("not stocked")
		}
		return 350, nil
	})

	ctx := context.Background()
	quotes, err := app.Load(ctx, "testdata/ptc.json", app.Config{Tools: map[string][]ptc.Tool{"shop": {price}}})
	if err != nil {
		log.Fatal(err)
	}
	defer quotes.Close()

	for _, i := range []item{{"tea", 3}, {"rum", 1}} {
		if outcome, err := quotes.Run(ctx, i); err != nil {
			fmt.Println(outcome.Code)
		} else {
			fmt.Println(string(outcome.Result))
		}
	}
	// Output:
	// {"cents":1050}
	// workflow_failed
}

// The tool is not a read, so the run pauses before it is called.
func ExampleApp_Start() {
	price := ptc.NewTool("shop.price", ptc.Write, func(context.Context, map[string]string) (int, error) { return 350, nil })
	ctx := context.Background()
	quotes, err := app.Load(ctx, "testdata/asking.json", app.Config{Tools: map[string][]ptc.Tool{"shop": {price}}})
	if err != nil {
		log.Fatal(err)
	}
	defer quotes.Close()
	dir, err := os.MkdirTemp("", "journal")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	outcome, err := quotes.Start(ctx, nil, app.Journal{Dir: dir, AskBeforeWrites: true})
	if !errors.Is(err, ptc.ErrSuspend) {
		log.Fatal(err)
	}
	call := outcome.Pending[0]
	fmt.Println(call.Name, string(call.Arguments))

	outcome, err = quotes.Resume(ctx, dir, call.Approve())
	fmt.Println(string(outcome.Result), err)
	// Output:
	// shop.price {"sku":"tea"}
	// {"cents":350} <nil>
}
