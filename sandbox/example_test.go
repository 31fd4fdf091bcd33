package sandbox_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"time"

	"github.com/ptc/ptc"
	"github.com/ptc/ptc/internal/testkit/wasmtest"
	"github.com/ptc/ptc/sandbox"
)

// A module becomes a tool that programs can call. The first line of main must be sandbox.Main().
func Example() {
	ctx := context.Background()
	wasm, err := wasmtest.Build("../examples/wasm-tool") // or os.ReadFile("csv.wasm")
	if err != nil {
		log.Fatal(err)
	}
	module, err := sandbox.Load(ctx, wasm, sandbox.Config{MemoryBytes: 32 << 20})
	if err != nil {
		log.Fatal(err)
	}
	defer module.Close()

	parse := ptc.NewTool("csv.parse", ptc.Read, func(ctx context.Context, args json.RawMessage) (json.RawMessage, error) {
		return module.Call(ctx, "csv.parse", args)
	})
	env, err := ptc.New(ptc.Config{Tools: []ptc.Tool{parse}, Limits: ptc.Limits{Timeout: 10 * time.Second}})
	if err != nil {
		log.Fatal(err)
	}
	program, err := env.Compile(ctx, `(map :item (:records (tool/csv.parse {:text "item,count\nhinge,4\npipe,9"})))`)
	if err != nil {
		log.Fatal(err)
	}
	result, err := program.Run(ctx, nil)
	fmt.Println(result.Value, err)
	// Output: ["hinge" "pipe"] <nil>
}
