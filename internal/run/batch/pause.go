package batch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/run/application"
)

// Journals say where each run of a batch keeps its journal. The zero Journals are none.
type Journals struct {
	Dir             string `json:"journals,omitzero"` // absolute, or else within the batch's folder
	AskBeforeWrites bool   `json:"ask_before_writes,omitzero"`
}

const pendingFile = "pending.jsonl"

// journalOf returns the folder of a run's journal, or "".
func (f *folder) journalOf(k Key) string {
	dir := f.Journals.Dir
	if dir == "" {
		return ""
	}
	if !filepath.IsAbs(dir) {
		dir = f.path(dir)
	}
	return filepath.Join(dir, fmt.Sprintf("%d-%d", k.Line, k.Repeat))
}

// checkNew refuses journals that another batch has left, whose results would pass for this one's.
func (j Journals) checkNew() error {
	if !filepath.IsAbs(j.Dir) {
		return nil
	}
	if entries, _ := os.ReadDir(j.Dir); len(entries) > 0 {
		return diag.New(diag.DestinationExists, "%s is not empty", j.Dir).WithHint("choose a new folder for the journals")
	}
	return nil
}

// beginPending starts the list of paused runs afresh, since this session comes to each of them again.
func (f *folder) beginPending() error {
	if f.Journals.Dir == "" {
		return nil
	}
	if err := f.pending.claim(f.path(pendingFile), os.O_CREATE|os.O_TRUNC); err != nil {
		return diag.New(diag.InvalidDestination, "%v", err)
	}
	return nil
}

// pause leaves a run that waits for a decision for a later resume.
func (s *session) pause(j *Job, r *Result) error {
	line := canon.Object(canon.Int("line", j.Line), canon.Int("repeat", j.Repeat), canon.Text("journal", j.Journal), canon.Raw("pending", r.Pending))
	s.mu.Lock()
	s.summary.paused++
	s.summary.spent.add(&r.spending)
	delete(s.summary.doubtful, j.Key)
	delete(s.summary.faulted, j.Key)
	s.mu.Unlock()
	return s.folder.pending.append(append(line, '\n'))
}

// runDurably begins the job's run, or goes on with it. It leaves the journal open in r.
func (l *Local) runDurably(ctx context.Context, j *Job, r *application.Request) *application.Outcome {
	var err error
	if j.hasJournal() {
		r.Journal, err = application.OpenJournal(j.Journal)
	} else {
		r.Journal, err = l.App.CreateJournal(j.Journal, r, j.AskBeforeWrites)
	}
	if err != nil {
		return l.App.Refuse(r, err)
	}
	begun := r.Journal.Request()
	j.Ref, r.Ref, r.Destinations = begun.Ref, begun.Ref, begun.Destinations
	return l.App.Resume(ctx, *r, l.Verdict.On(r.Journal))
}

// retire moves aside the journal of a run that met a fault, or every later attempt would meet it again.
// If the run may have written, the batch's own rule for that takes over first.
func retire(j *Job, wrote bool) error {
	if !wrote {
		return os.RemoveAll(j.Journal)
	}
	if err := j.Note(); err != nil {
		return err
	}
	return os.Rename(j.Journal, j.Journal+"."+j.Ref)
}

// hasJournal reports whether an earlier process has begun the job's run, which its journal then keeps from repeating a write.
func (j *Job) hasJournal() bool {
	_, err := os.Lstat(filepath.Join(j.Journal, application.JournalFile))
	return j.Journal != "" && !errors.Is(err, fs.ErrNotExist)
}
