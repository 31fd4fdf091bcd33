package saved

import (
	"errors"
	"io/fs"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ptc/ptc/internal/config/jsondoc"
)

// List summarizes the runs in a folder's traces, private ones too, newest first.
// It leaves out a file that it cannot read, and says why in skipped.
func List(folder string) (runs []*Summary, skipped []error, err error) {
	traces, _, err := scan(folder)
	if err != nil {
		return nil, nil, err
	}
	runs, skipped = summarize(traces)
	return runs, skipped, nil
}

func summarize(traces []string) ([]*Summary, []error) {
	parsed, problems := make([][]*Run, len(traces)), make([]error, len(traces))
	inParallel(len(traces), func(i int) {
		data, err := jsondoc.ReadFile(traces[i], maxFileBytes)
		if err == nil {
			parsed[i], err = parseTrace(traces[i], data, false)
		}
		if err == nil && len(data) == 0 {
			if _, is := emptyRecord(traces[i]); is {
				err = errEmpty(traces[i])
			}
		}
		if err != nil {
			parsed[i], problems[i] = nil, err
		}
	})
	var runs []*Summary
	for _, run := range slices.Concat(parsed...) {
		runs = append(runs, &run.Summary)
	}
	slices.SortFunc(runs, newestFirst)
	return runs, slices.DeleteFunc(problems, func(err error) bool { return err == nil || errors.Is(err, fs.ErrNotExist) })
}

// inParallel calls work with each number below n, on a few goroutines.
func inParallel(n int, work func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), 8) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	workers.Wait()
}
