package syntax

import (
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// ReadFirst is Read for the first form alone, if there is one. It does not look at what follows.
func ReadFirst(h *value.Heap, source *fault.Source) (f Form, found bool, err error) {
	r := reader{h: h, memory: h.NewReservation(), source: source, text: source.Text, suspect: -1}
	if err := r.checkEncoding(); err != nil {
		return f, false, err
	}
	if err := r.skip(0); err != nil {
		return f, false, err
	}
	if r.at == len(r.text) || isCloser(r.text[r.at]) {
		return f, false, r.close(-1)
	}
	f, err = r.form(0)
	return f, err == nil, err
}
