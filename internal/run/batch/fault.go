package batch

import (
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/run/units"
)

const (
	// maxFaults is how many faults in a row stop a batch, and how many in all that leave a run indeterminate.
	maxFaults = 5
	// A run that has met this many faults may be their cause. Its next ones
	// stop nothing, or a few such lines would keep every resume from the rest.
	suspectAfter = 2
	maxReasons   = 10 // in a report
)

// ofTheMachine reports whether a failure is that of a run's files, and says nothing of its program.
func ofTheMachine(code diag.Code) bool {
	return slices.Contains([]diag.Code{
		diag.TracePublicationFailed, diag.InspectionPublicationFailed, diag.ResultPublicationFailed, diag.RecoveryCleanupFailed,
		diag.EventSinkUnavailable, diag.InspectionSinkUnavailable, diag.ResultDestinationUnavailable, diag.ResultDestinationUnsafe,
		diag.DestinationCollision,
	}, code)
}

// A setback is a run that met a fault, as faults.jsonl has it.
type setback struct {
	note
	Fault string `json:"fault"`
	Wrote bool   `json:"wrote,omitzero"`
	spending
	// Stored is the line that the first release had put among the results.
	Stored jsontext.Value `json:"stored,omitzero"`
}

// setbacks are those of one run.
type setbacks struct {
	count int
	ref   string // of the last
}

func (f *folder) addSetback(b *setback) error {
	line, err := json.Marshal(b, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return f.faults.append(append(line, '\n'))
}

// readSetbacks adds to s what they spent, and voids the notes of those that did not write.
func (f *folder) readSetbacks(s *summary) error {
	return f.faults.read(f.path(faultsFile), func(line []byte) bool {
		var b setback
		if json.Unmarshal(line, &b) != nil || b.Ref == "" {
			return false
		}
		if b.Stored != nil && f.setbacks[b.Key].ref == b.Ref { // a kill came between this line and the removal of its result
			return true
		}
		f.setbacks[b.Key] = setbacks{f.setbacks[b.Key].count + 1, b.Ref}
		s.spent.add(&b.spending)
		if !f.finished.has(b.Key) {
			s.faulted[b.Key] = b.Fault
		}
		if !b.Wrote && f.noted[b.Key] == b.Ref {
			delete(f.noted, b.Key)
			delete(s.doubtful, b.Key)
		}
		return true
	})
}

// setAside leaves a run that met a fault for a later resume.
func (s *session) setAside(j *Job, r *Result) error {
	b := &setback{note: note{j.Key, j.Ref}, Fault: r.Fault, Wrote: r.Wrote}
	if !r.goesOn { // or else its next attempt counts it all again
		b.spending = r.spending
	}
	err := s.folder.addSetback(b)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.summary.spent.add(&r.spending)
	s.summary.faulted[j.Key] = r.Fault
	if r.Wrote {
		s.summary.doubtful[j.Key] = j.Ref
	} else if s.summary.doubtful[j.Key] == j.Ref {
		delete(s.summary.doubtful, j.Key)
	}
	return err
}

// persisting counts a new fault, and returns why the batch must stop, or nil. Its caller has the lock.
func (s *session) persisting(j *Job, r *Result) error {
	if r.Wrote {
		s.faultedWriters++
	}
	if s.folder.setbacks[j.Key].count < suspectAfter {
		s.faultsInARow++
	}
	switch {
	case s.faultsInARow >= maxFaults:
		return fmt.Errorf("%d runs in a row met a fault of a provider or the machine; the last: %s", maxFaults, r.Fault)
	case s.faultedWriters >= maxFaults:
		return fmt.Errorf("%d runs that may have written met a fault of a provider or the machine; the last: %s", maxFaults, r.Fault)
	}
	return nil
}

// A cause is one fault, and the runs that it has left without a result.
type cause struct {
	Fault string `json:"fault"`
	Runs  int    `json:"runs"`
	Line  int    `json:"first_line"`
}

// causes returns the first few, by their lines.
func (s *summary) causes() []cause {
	var all []cause
	for _, k := range slices.SortedFunc(maps.Keys(s.faulted), Key.compare) {
		i := slices.IndexFunc(all, func(c cause) bool { return c.Fault == s.faulted[k] })
		if i >= 0 {
			all[i].Runs++
		} else if len(all) < maxReasons {
			all = append(all, cause{s.faulted[k], 1, k.Line})
		}
	}
	return all
}

func (c cause) runs() string {
	return fmt.Sprintf("%s from line %d on", units.Count(c.Runs, "run"), c.Line)
}
