package ptc_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/ptc/ptc"
)

// Tasks change at each tool call, and each must come back to its own precision.
func TestPrecisionBelongsToItsTask(t *testing.T) {
	type payment struct{ Amount json.Number }
	echo := ptc.NewTool("echo", ptc.Read, func(_ context.Context, p payment) (string, error) { return string(p.Amount), nil })
	env, err := ptc.New(ptc.Config{Tools: []ptc.Tool{echo}})
	if err != nil {
		t.Fatal(err)
	}
	program, err := env.Compile(t.Context(), `
		(defn work [] (tool/echo {:amount 1M}) (* 1.2345M 1))
		[(pcalls #(with-precision 2 (work)) work #(with-precision 3 (pcalls work work)) work)
		 (with-precision 4 (pcalls #(with-precision 1 (work)) work))
		 (try (with-precision 2 (pcalls work #(/ (work) 0) work)) (catch Exception e (work)))
		 (tool/echo {:amount 12345678901234567.10M})]`)
	if err != nil {
		t.Fatal(err)
	}
	result, err := program.Run(t.Context(), nil)
	const want = `[[1.2M 1.2345M [1.23M 1.23M] 1.2345M] [1M 1.235M] 1.2345M "12345678901234567.10"]`
	if err != nil || result.Value.String() != want {
		t.Errorf("got %v, %v", result.Value, err)
	}
}
