package stdlib_test

import (
	"testing"
	"time"

	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/lang"
	"github.com/ptc/ptc/vm"
)

func TestExamples(t *testing.T) {
	patient := vm.WithLimits(vm.Limits{Timeout: time.Minute})
	for _, topic := range stdlib.Table().Topics() {
		for _, b := range topic.Builtins {
			if b.Doc == "" || len(b.Examples) == 0 {
				t.Errorf("%s needs a description and an example", b.Name)
			}
			for _, example := range b.Examples {
				result, err := vm.NewSession(patient).Eval(t.Context(), example.Source, lang.Value{})
				if got := result.Value.String(); err != nil || got != example.Want {
					t.Errorf("%s: got %s (error: %v), want %s", example.Source, got, err, example.Want)
				}
			}
		}
	}
}
