// Package debugrecord appends a run's trace and inspection file as the run
// goes, so that a kill leaves all that went before.
//
// Each line is one write to the operating system, and nothing is held back.
// A debug record never fails its run: when the disk is full, it warns once and
// stops, and then reads as unfinished.
//
// A build with the tag ptc_nodebug leaves it out, and Start always fails.
package debugrecord

import (
	"errors"
	"os"
	"sync"

	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/record/saved"
)

// ErrLeftOut is why a build with the tag ptc_nodebug cannot record.
var ErrLeftOut = errors.New("this build of ptc has no debug recorder or report")

// A Record is the two open files of one run or session.
type Record struct {
	saved.Files
	Sink record.Sink // for the run's recorder

	mu      sync.Mutex
	open    []*os.File
	written int64
	stopped bool
}

// Close ends the record, and reports whether it was kept. One with no line is removed.
func (r *Record) Close() (kept bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, f := range r.open {
		_ = f.Close()
		if r.written == 0 { // every write has been checked
			_ = os.Remove(f.Name()) // an empty file misleads no reader
		}
	}
	r.open, r.stopped = nil, true
	return r.written > 0
}
