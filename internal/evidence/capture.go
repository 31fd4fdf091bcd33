package evidence

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/canon"
	"github.com/ptc/ptc/internal/document"
)

// ErrChanged is in the error for a file that was written while it was captured.
var ErrChanged = errors.New("the file changed while it was read")

// Bounds limit what is captured of one folder.
type Bounds struct {
	Files int
	Bytes int64
}

// The usual bounds.
const (
	MaxCaptureFiles           = 1024
	MaxTraceCaptureBytes      = 8_000_000
	MaxInspectionCaptureBytes = 64_000_000
)

// A Capture is the runs of a folder as they were when it was read. Unlike List
// it is all or nothing: one bad line refuses the folder. It is immutable.
type Capture struct {
	Runs       []*Run // newest first; one has Steps only with its inspection file
	Traces     Folder
	Inspection *Folder // nil without private evidence
}

// A Folder is what was captured of one.
type Folder struct {
	Files, Runs int
	Hash        string // "sha256:" and the hash of the files' names and bytes
}

// Run returns the run id, or nil.
func (c *Capture) Run(id string) *Run {
	if i := slices.IndexFunc(c.Runs, func(r *Run) bool { return r.RunID == id }); i >= 0 {
		return c.Runs[i]
	}
	return nil
}

// CaptureTraces reads the traces in folder, with those of private runs if private is set.
func CaptureTraces(folder string, private bool, b Bounds) (*Capture, error) {
	paths, _, err := scan(folder)
	if err != nil {
		return nil, err
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return !private && strings.HasSuffix(path, PrivateTraceSuffix) })
	files, hash, err := readAll(folder, paths, b)
	if err != nil {
		return nil, err
	}
	parsed, problems := make([][]*Run, len(paths)), make([]error, len(paths))
	inParallel(len(paths), func(i int) { parsed[i], problems[i] = parseTrace(paths[i], files[i], true) })
	c, homes := new(Capture), map[string]string{}
	for i, runs := range parsed {
		if problems[i] != nil {
			return nil, problems[i]
		}
		for _, run := range runs {
			if other, twice := homes[run.RunID]; twice {
				return nil, fmt.Errorf("%s and %s hold the same run", other, paths[i])
			}
			c.Runs, homes[run.RunID] = append(c.Runs, run), paths[i]
		}
	}
	slices.SortFunc(c.Runs, func(a, b *Run) int { return newestFirst(&a.Summary, &b.Summary) })
	c.Traces = Folder{len(paths), len(c.Runs), hash}
	return c, nil
}

// WithInspection returns c with the inspection files in folder, each of which must be about a run of c.
func (c *Capture) WithInspection(folder string, b Bounds) (*Capture, error) {
	_, paths, err := scan(folder)
	if err != nil {
		return nil, err
	}
	files, hash, err := readAll(folder, paths, b)
	if err != nil {
		return nil, err
	}
	joined := &Capture{Runs: slices.Clone(c.Runs), Traces: c.Traces, Inspection: &Folder{Files: len(paths), Hash: hash}}
	for i, path := range paths {
		if err := joined.add(path, files[i]); err != nil {
			return nil, err
		}
	}
	return joined, nil
}

func (c *Capture) add(path string, data []byte) error {
	f, err := parseInspection(path, data)
	if err != nil || len(f.records) == 0 {
		return err
	}
	i := slices.IndexFunc(c.Runs, func(r *Run) bool { return r.RunID == f.runID() })
	switch {
	case i < 0:
		return fmt.Errorf("%s is about a run that none of the traces holds", path)
	case c.Runs[i].Files.Inspection != "":
		return fmt.Errorf("%s and %s are about the same run", c.Runs[i].Files.Inspection, path)
	}
	run := *c.Runs[i] // the capture of the traces alone keeps its own
	if err := run.join(&f); err != nil {
		return err
	}
	run.assemble()
	c.Runs[i] = &run
	c.Inspection.Runs++
	return nil
}

// readAll weighs the files of a folder before it reads any.
func readAll(folder string, paths []string, b Bounds) (files [][]byte, hash string, err error) {
	if len(paths) > b.Files {
		return nil, "", refuse(document.ErrTooLarge, "%s has %d files to read, and the limit is %d", folder, len(paths), b.Files)
	}
	sizes, total := make([]int64, len(paths)), int64(0)
	for i, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, "", document.FileError(path, err)
		}
		sizes[i], total = info.Size(), total+info.Size()
	}
	if total > b.Bytes {
		return nil, "", refuse(document.ErrTooLarge, "%s has %d bytes to read, and the limit is %d", folder, total, b.Bytes)
	}
	files, named := make([][]byte, len(paths)), make([]canon.Record, len(paths))
	for i, path := range paths {
		files[i], err = document.ReadFile(path, sizes[i])
		if errors.Is(err, document.ErrTooLarge) || err == nil && int64(len(files[i])) != sizes[i] {
			err = fmt.Errorf("%s: %w", path, ErrChanged)
		}
		if err != nil {
			return nil, "", err
		}
		named[i] = canon.Record{Name: filepath.Base(path), Payload: files[i]}
	}
	return files, "sha256:" + canon.Frame("ptc.capture.v1", named), nil
}

// IsDebugFolder reports whether debug records are kept in folder, with traces and inspection files side by side.
func IsDebugFolder(folder string) bool {
	rules, _ := document.ReadFile(filepath.Join(folder, ".gitignore"), 1<<16)
	return strings.Contains(string(rules), DebugIgnore)
}
