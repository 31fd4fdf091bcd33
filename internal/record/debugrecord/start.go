//go:build !ptc_nodebug

package debugrecord

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/record/saved"
	"github.com/ptc/ptc/internal/safefile"
)

// Built says whether this build has the recorder and the report. What a false one guards is not linked.
const Built = true

// maxBytes bounds the two files together. With short lines and the run's ending they stay under 256 MiB.
const maxBytes = 208 << 20

// Start creates the owner-only files of the run ref in folder, which it makes
// if need be. If the recording has to stop, warn is told why.
func Start(folder, ref string, private bool, warn func(error)) (*Record, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, jsondoc.FileError(folder, err)
	}
	r, stem := new(Record), filepath.Join(folder, ref)
	r.Trace, r.Inspection = stem+saved.TraceSuffix, stem+saved.InspectionSuffix
	if private {
		r.Trace = stem + saved.PrivateTraceSuffix
	}
	err := r.create(r.Trace)
	if err == nil {
		err = r.create(r.Inspection)
	}
	if err == nil {
		err = ignore(folder)
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	r.Sink.Bytes = maxBytes
	r.Sink.Trace, r.Sink.Inspection = appender{r, r.open[0], warn}, appender{r, r.open[1], warn}
	return r, nil
}

func (r *Record) create(path string) error {
	if _, err := safefile.Check(path); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_APPEND, safefile.OwnerOnly) //nolint:gosec // in a checked folder
	if err != nil {
		return jsondoc.FileError(path, err)
	}
	r.open = append(r.open, f)
	return nil
}

// ignore keeps the records out of git, unless the folder has rules of its own.
func ignore(folder string) error {
	to, err := safefile.Free(filepath.Join(folder, ".gitignore"))
	if err == nil {
		err = to.Write([]byte(saved.DebugIgnore), safefile.OwnerOnly)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// An appender writes one of a record's files. The two stop together, so no record outlives its event.
type appender struct {
	*Record
	file *os.File
	warn func(error)
}

// Write never fails, for that would fail the run.
func (a appender) Write(line []byte) (int, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.stopped {
		return len(line), nil
	}
	if err := a.append(line); err != nil {
		a.stopped = true
		a.warn(err)
	}
	return len(line), nil
}

func (a appender) append(line []byte) error {
	n, err := a.file.Write(line)
	a.written += int64(n)
	if err != nil {
		return jsondoc.FileError(a.file.Name(), err)
	}
	return nil
}
