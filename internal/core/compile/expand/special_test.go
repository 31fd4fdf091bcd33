package expand

import (
	"testing"

	"github.com/ptc/ptc/internal/core/eval"
)

func TestDocumentedSpecialFormsExist(t *testing.T) {
	for _, name := range eval.SpecialNames() {
		if special(name) == nil && macro(name) == nil {
			t.Errorf("%s is documented, but is no special form", name)
		}
	}
}
