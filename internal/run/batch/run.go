package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/run/units"
	"github.com/ptc/ptc/internal/safefile"
)

// A Console is a command's standard streams.
type Console struct {
	In       io.Reader
	Out, Err io.Writer
}

// ErrPaused is Run's error if some runs wait for a decision. It has been told.
var ErrPaused = errors.New("some runs have paused")

var errInterrupted = errors.New("it was interrupted")

// Run makes or resumes the batch in o.Out, writes its report, and says how it went.
// It reports whether every run passed. Its error is ErrPaused or a *diag.Diagnostic.
func Run(ctx context.Context, o *Options, runner Runner, c Console) (passed bool, err error) {
	f, err := prepare(o, c.In)
	if err != nil {
		return false, err
	}
	defer f.close()
	s := &session{Options: o, folder: f, runner: runner}
	if s.summary, err = f.take(); err != nil {
		return false, err
	}
	if s.lost, err = f.unaccounted(&s.summary.spent); err != nil {
		return false, err
	}
	if err := f.beginPending(); err != nil {
		return false, err
	}
	inputs, err := os.Open(f.path(inputsFile))
	if err != nil {
		return false, unreadable(f.path(inputsFile), err)
	}
	defer inputs.Close()
	// Until the end, a report of an earlier try would pass for this one's.
	_, _ = os.Remove(f.path(reportJSON)), os.Remove(f.path(reportText))

	s.inputs, s.began = newLines(inputs), time.Now()
	release := meter.Ballast() // or the collector would stop every core each few hundred runs
	s.watch(ctx, c.Err)
	release()
	r, err := f.report(s.summary)
	if err != nil {
		return false, err
	}
	if r.NotRun+len(r.Indeterminate) > 0 && s.stopped != nil {
		r.Stopped = reason(s.stopped)
	}
	r.tell(c, f.path(reportText), time.Since(s.began))
	if err := cmp.Or(f.results.file.Sync(), writeJSON(f.path(reportJSON), r), safefile.Replace(f.path(reportText), r.markdown(), safefile.OwnerOnly)); err != nil {
		return false, diag.New(diag.ResultPublicationFailed, "%v", err).WithHint("--resume writes the report again")
	}
	if r.Paused > 0 {
		return false, ErrPaused
	}
	return r.Passed == r.Runs, nil
}

// take claims the folder, brings it up to date, and sums it up.
func (f *folder) take() (*summary, error) {
	if err := f.claim(); err != nil {
		return nil, err
	}
	s, err := f.read(nil)
	if err != nil || !f.outdated {
		return s, err
	}
	err = f.migrate()
	if err == nil {
		_ = f.results.file.Close() // it has been replaced
		err = f.results.claim(f.path(resultsFile), 0)
	}
	if err != nil {
		return nil, diag.New(diag.InvalidDestination, "%v", err)
	}
	return f.read(nil)
}

// prepare returns the folder of a new batch, or of the one that o may resume.
func prepare(o *Options, stdin io.Reader) (*folder, error) {
	name, inputs := "standard input", stdin
	if o.Inputs != "-" {
		file, err := os.Open(o.Inputs)
		if err != nil {
			return nil, unreadable(o.Inputs, err)
		}
		defer file.Close()
		name, inputs = o.Inputs, file
	}
	if !o.Resume {
		if err := create(o, name, inputs); err != nil {
			return nil, err
		}
	}
	f, err := open(o.Out)
	if err == nil && o.Resume {
		err = f.admit(o, name, inputs)
	}
	return f, err
}

// watch runs the session, and meanwhile shows its progress and answers signals.
// The first lets the runs under way finish, so that none is left indeterminate.
func (s *session) watch(ctx context.Context, stderr io.Writer) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	signals, done := make(chan os.Signal, 2), make(chan struct{})
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(signals)
	bar := newBar(stderr, s.summary.finished())
	defer bar.clear()
	go func() {
		defer close(done)
		s.run(ctx)
	}()

	frames, syncs := time.Tick(100*time.Millisecond), time.Tick(250*time.Millisecond)
	for draining := false; ; {
		select {
		case <-done:
			return
		case <-frames:
			bar.draw(s.progress())
		case <-syncs:
			if err := s.folder.results.file.Sync(); err != nil {
				s.stop(err)
			}
		case <-signals:
			bar.clear()
			if draining {
				signal.Stop(signals) // a third ends the process
				cancel()
			} else {
				draining = true
				fmt.Fprintf(stderr, "Waiting for %s under way. Interrupt again to cancel.\n", units.Count(s.stop(errInterrupted), "run"))
			}
		}
	}
}

func reason(err error) string {
	if d, ok := errors.AsType[*diag.Diagnostic](err); ok {
		return strings.TrimSpace(d.Error() + "\n" + d.Explain(false))
	}
	return fault.Printable(err.Error())
}

// tell says on standard error what to do next, and ends with the headline on standard output.
func (r *report) tell(c Console, path string, took time.Duration) {
	const shown = 3
	for _, l := range r.Troubled[:min(len(r.Troubled), shown)] {
		fmt.Fprintln(c.Err, fault.Printable(strings.TrimSpace(fmt.Sprintf("line %d: %s\n%s", l.Line, l.Kind, l.Explanation))))
	}
	if r.Faulted > 0 {
		fmt.Fprintf(c.Err, "%s; mend it, and --resume\n", r.faulted())
	}
	for _, cause := range r.Faults[:min(len(r.Faults), shown)] {
		fmt.Fprintf(c.Err, "  %s: %s\n", cause.runs(), fault.Printable(cause.Fault))
	}
	if len(r.Releases) > 1 {
		fmt.Fprintln(c.Err, r.ranUnder(fault.Printable))
	}
	if n := len(r.Indeterminate); n > 0 {
		fmt.Fprintf(c.Err, "%s may have written, and left no result, the first on line %d; --resume --rerun-indeterminate repeats such runs\n",
			units.Count(n, "run"), r.Indeterminate[0].Line)
	}
	if r.Paused > 0 {
		fmt.Fprintf(c.Err, "%s paused, and %s lists the calls; decide on all with --resume --approve or --deny REASON, or on one with ptc resume\n",
			units.Count(r.Paused, "run"), fault.Printable(filepath.Join(filepath.Dir(path), pendingFile)))
	}
	if r.Stopped != "" {
		fmt.Fprintf(c.Err, "stopped early: %s\n--resume goes on from here; --max-tokens and --max-cost hold only if you give them again\n", r.Stopped)
	}
	fmt.Fprintf(c.Out, "%s (%s); see %s\n", r.headline(), units.Duration(took), fault.Printable(path))
}
