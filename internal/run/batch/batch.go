// Package batch runs one application on many inputs, and reports how it did.
//
// A batch is a folder (folder.go) and a fixed number of goroutines, each of
// which takes the next line, hands it to a Runner and appends the result. Nothing
// is kept for each run, so memory is flat. The folder is the only state: a report
// is a fold over its results, and resuming skips the runs that have one.
//
// A run that is about to change the world says so in the folder first (watch.go).
// If it then leaves no result, it is indeterminate, and is run again only on request.
//
// A run that meets a fault of a provider or the machine has no result either (fault.go).
package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/ptc/ptc/internal/outcome/envelope"
)

// A Key names one run of a batch. Both numbers count from 1.
type Key struct {
	Line   int `json:"line"`
	Repeat int `json:"repeat"`
}

func (k Key) compare(other Key) int { return cmp.Or(k.Line-other.Line, k.Repeat-other.Repeat) }

// A Job is one run to be done.
type Job struct {
	Key
	Input []byte // the line, with its expectations; not to be changed
	Ref   string

	Journal         string // the folder of the run's own, or ""
	AskBeforeWrites bool

	// Note puts Ref on the disk, and must succeed before the run may have any effect.
	Note func() error
	// Noted says that an earlier process called Note for this Ref, and got no result.
	Noted bool

	spend func(reply *spending) // is told of each request to a model; may be nil
}

// A Runner does a job, here or elsewhere. A run that fails is a Result, as is one that met a Fault. An error
// leaves the job for a later resume and, but for ErrIndeterminate, stops the batch.
type Runner func(ctx context.Context, j *Job) (*Result, error)

// ErrIndeterminate is a Runner's answer for a run that may have written, and has no result.
var ErrIndeterminate = errors.New("the run may have written")

// A session is one process's work on a folder.
type session struct {
	*Options
	folder *folder
	runner Runner
	began  time.Time
	lost   spending // on the runs that earlier processes never ended

	mu       sync.Mutex
	inputs   *lines
	last     Job // the one last taken
	summary  *summary
	inFlight int
	stopped  error // why no more runs start

	faultsInARow, faultedWriters int
}

// run does every job that has no result, unless something stops it.
func (s *session) run(ctx context.Context) {
	var wg sync.WaitGroup
	for range s.MaxInFlight {
		wg.Go(func() {
			ctx, cancel := context.WithCancel(ctx) // or every run would take one context's lock
			defer cancel()
			for j := s.take(); j != nil; j = s.take() {
				s.do(ctx, j)
			}
		})
	}
	wg.Wait()
}

// take returns the next job, or nil.
func (s *session) take() *Job {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.stopped == nil && s.advance() {
		if s.folder.finished.has(s.last.Key) {
			continue
		}
		if why := s.ceiling(); why != nil && !s.isBegun(s.last.Key) {
			s.stopped = why
			break
		}
		s.inFlight++
		return new(s.last)
	}
	return nil
}

// isBegun reports whether a run counts as under way. With no decision it gets only as far as its pause, where it must be listed again.
func (s *session) isBegun(k Key) bool {
	return !s.Decides && (&Job{Journal: s.folder.journalOf(k)}).hasJournal()
}

// advance moves last on, and reports whether there was anywhere to go.
func (s *session) advance() bool {
	if s.last.Line > 0 && s.last.Repeat < s.folder.Repeat {
		s.last.Repeat++
		return true
	}
	text, err := s.inputs.next()
	if err != nil {
		if !errors.Is(err, io.EOF) {
			s.stopped = err
		}
		return false
	}
	s.last = Job{Key: Key{s.inputs.number, 1}, Input: text}
	return true
}

// ceiling returns why the batch may spend no more, or nil. A reply that hides its price could pass any ceiling.
func (s *session) ceiling() error {
	spent := s.lost
	spent.add(&s.summary.spent)
	switch {
	case s.MaxTokens > 0 && spent.tokens() >= s.MaxTokens:
		return fmt.Errorf("%d tokens are spent, and --max-tokens is %d", spent.tokens(), s.MaxTokens)
	case s.MaxTokens > 0 && spent.Uncounted > 0:
		return errors.New("a model's reply stated no tokens, so --max-tokens cannot be held")
	case s.MaxCost > 0 && spent.Cost >= s.MaxCost:
		return fmt.Errorf("the cost so far is %.6g, and --max-cost is %g", spent.Cost, s.MaxCost)
	case s.MaxCost > 0 && spent.Unpriced > 0:
		return errors.New("a model's reply stated no cost, so --max-cost cannot be held; use --max-tokens")
	}
	return nil
}

func (s *session) do(ctx context.Context, j *Job) {
	queued := time.Since(s.began)
	r, err := s.attempt(ctx, j)
	if err == nil && r.Pending != nil {
		err = s.pause(j, r)
	} else if err == nil && r.Fault != "" {
		err = s.setAside(j, r)
	} else if err == nil {
		r.Key = j.Key
		r.Queue += Milliseconds(queued)
		err = s.folder.add(r)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inFlight--
	switch {
	case err == nil && r.Pending != nil:
	case err == nil && r.Fault != "":
		s.stopped = cmp.Or(s.stopped, s.persisting(j, r))
	case err == nil:
		s.faultsInARow = 0
		delete(s.summary.doubtful, j.Key)
		delete(s.summary.faulted, j.Key)
		s.summary.add(r)
	case errors.Is(err, ErrIndeterminate):
		s.summary.doubtful[j.Key] = j.Ref
	case s.stopped == nil:
		s.stopped = err
	}
}

func (s *session) attempt(ctx context.Context, j *Job) (*Result, error) {
	j.Journal, j.AskBeforeWrites = s.folder.journalOf(j.Key), s.folder.AskBeforeWrites
	if j.Ref, j.Noted = s.folder.noted[j.Key]; j.Noted && !j.hasJournal() {
		r, err := s.collect(ctx, j)
		if again := errors.Is(err, errUnfinished) || s.Rerun && errors.Is(err, ErrIndeterminate); !again {
			return r, err
		}
	}
	j.Ref, j.Noted, j.Note = envelope.NewRef(), false, func() error { return s.folder.note(j.Key, j.Ref) }
	j.spend = s.spend
	return s.runner(ctx, j)
}

func (s *session) spend(reply *spending) {
	if err := s.folder.spend(reply); err != nil {
		s.stop(err)
	}
}

var errUnfinished = errors.New("the run met a fault, and is safe to repeat")

// collect returns what became of a run that an earlier process noted.
func (s *session) collect(ctx context.Context, j *Job) (*Result, error) {
	j.Note = func() error { return nil }
	r, err := s.runner(ctx, j)
	if err != nil || r.Fault == "" {
		return r, err
	}
	if s.folder.setbacks[j.Key].ref != j.Ref {
		err = s.setAside(j, r)
	}
	if r.Wrote {
		return nil, cmp.Or(err, ErrIndeterminate)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.summary.doubtful, j.Key)
	return nil, cmp.Or(err, errUnfinished)
}

// stop lets no more runs start, and returns how many are under way.
func (s *session) stop(why error) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped == nil {
		s.stopped = why
	}
	return s.inFlight
}
