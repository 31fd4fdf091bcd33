package value

import (
	"errors"

	"github.com/ptc/ptc/internal/core/fault"
)

// A Runner runs the code that data can carry: the pending work of a stream, and the comparator of a sorted collection.
type Runner interface {
	Compute(work Value) (Value, error)
	// Rank returns less than 0, 0 or more as a comparator puts a before b, with it or after it.
	Rank(comparator, a, b Value) (int, error)
	// Lock keeps other tasks from computing or changing a cell, until unlock.
	Lock(cell Value) (unlock func(), err error)
}

// abort ends a traversal that has no way to return the error of such code, if there is one.
// It trips the meter, which every traversal heeds, and the machine then calls Recover.
func (h *Heap) abort(err error) {
	if err == nil || h.Err() != nil {
		return
	}
	e, ok := errors.AsType[*fault.Error](err)
	if !ok {
		e = fault.New(fault.RuntimeError, "a stream or a comparator was ended by %v", err)
	}
	h.aborted = err
	_ = h.Trip(e)
}

// Recover lets the evaluation go on if it was only aborted, and returns the error that did it; or else nil.
func (h *Heap) Recover() error {
	err := h.aborted
	if err != nil {
		h.aborted = nil
		h.Untrip()
	}
	return err
}
