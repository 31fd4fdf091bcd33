package compiler

import (
	"testing"

	"github.com/ptc/ptc/internal/rt"
)

func TestDocumentedSpecialFormsExist(t *testing.T) {
	for _, name := range rt.SpecialNames() {
		if special(name) == nil {
			t.Errorf("%s is documented, but is no special form", name)
		}
	}
}
