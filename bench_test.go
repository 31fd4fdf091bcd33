package ptc_test

import (
	"context"
	"testing"

	"github.com/ptc/ptc"
)

// BenchmarkToolCall is a whole run that makes one call, or a hundred, of a tool that returns at once.
func BenchmarkToolCall(b *testing.B) {
	type operand struct{ N int }
	next := ptc.NewTool("next", ptc.Read, func(_ context.Context, in operand) (int, error) { return in.N + 1, nil })
	for _, calls := range []string{"1", "100"} {
		b.Run(calls, func(b *testing.B) {
			program, err := newEnv(b, ptc.Limits{}, next).Compile(b.Context(), "(reduce (fn [n _] (tool/next {:n n})) 0 (range "+calls+"))")
			if err != nil {
				b.Fatal(err)
			}
			b.ReportAllocs()
			for b.Loop() {
				if _, err := program.Run(b.Context(), nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
