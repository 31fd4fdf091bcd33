package saved

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/core/canon"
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

// A Capture is the runs of a folder as they were when it was read. It is immutable.
type Capture struct {
	Runs       []*Run // newest first; one has Steps only with its inspection file
	Traces     Folder
	Inspection *Folder // nil without private evidence
	Skipped    []error // why files or runs were left out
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
// One bad line refuses the folder. Only a file of other JSON lines, which can hold no run, is left out.
func CaptureTraces(folder string, private bool, b Bounds) (*Capture, error) {
	paths, _, err := scan(folder)
	if err != nil {
		return nil, err
	}
	c := new(Capture)
	paths = slices.DeleteFunc(paths, func(path string) bool {
		return !private && strings.HasSuffix(path, PrivateTraceSuffix) || c.skip(foreign(path))
	})
	files, hash, err := readAll(folder, paths, b)
	if err != nil {
		return nil, err
	}
	parsed, problems := make([][]*Run, len(paths)), make([]error, len(paths))
	inParallel(len(paths), func(i int) { parsed[i], problems[i] = parseTrace(paths[i], files[i], true) })
	homes := map[string]string{}
	for i, runs := range parsed {
		if problems[i] != nil {
			return nil, problems[i]
		}
		for _, run := range runs {
			if err := c.admit(run, homes); err != nil {
				return nil, err
			}
		}
	}
	c.Traces.Files = len(paths)
	c.seal(hash)
	return c, nil
}

// foreign returns an error for a file whose first line is JSON with none of the keys that name a run.
func foreign(path string) error {
	data, _ := firstLine(path) // reading all of it will say what is wrong
	line := jsontext.Value(bytes.TrimPrefix(data, []byte(jsondoc.BOM)))
	var names struct {
		Run   jsontext.Value `json:"run_id"`
		Trace jsontext.Value `json:"trace_id"`
	}
	_ = decode(line, &names) // what is no object names none
	if !line.IsValid() || names.Run != nil || names.Trace != nil {
		return nil
	}
	return fmt.Errorf("%s is not a trace", path)
}

// admit adds a run, unless homes has a file that holds it already.
func (c *Capture) admit(run *Run, homes map[string]string) error {
	if other, twice := homes[run.RunID]; twice {
		return fmt.Errorf("%s and %s hold the same run", other, run.Files.Trace)
	}
	c.Runs, homes[run.RunID] = append(c.Runs, run), run.Files.Trace
	return nil
}

func (c *Capture) seal(hash string) {
	slices.SortFunc(c.Runs, func(a, b *Run) int { return newestFirst(&a.Summary, &b.Summary) })
	c.Traces.Runs, c.Traces.Hash = len(c.Runs), hash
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
	joined := &Capture{Runs: slices.Clone(c.Runs), Traces: c.Traces, Skipped: c.Skipped, Inspection: &Folder{Files: len(paths), Hash: hash}}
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

// weigh returns the sizes of a folder's files, if they are within b.
func weigh(folder string, paths []string, b Bounds) ([]int64, error) {
	if len(paths) > b.Files {
		return nil, refuse(jsondoc.ErrTooLarge, "%s has %d files to read, and the limit is %d", folder, len(paths), b.Files)
	}
	sizes, total := make([]int64, len(paths)), int64(0)
	for i, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, jsondoc.FileError(path, err)
		}
		sizes[i], total = info.Size(), total+info.Size()
	}
	if total > b.Bytes {
		return nil, refuse(jsondoc.ErrTooLarge, "%s has %d bytes to read, and the limit is %d", folder, total, b.Bytes)
	}
	return sizes, nil
}

// readAll weighs the files of a folder before it reads any.
func readAll(folder string, paths []string, b Bounds) (files [][]byte, hash string, err error) {
	sizes, err := weigh(folder, paths, b)
	if err != nil {
		return nil, "", err
	}
	files = make([][]byte, len(paths))
	for i, path := range paths {
		files[i], err = jsondoc.ReadFile(path, sizes[i])
		if errors.Is(err, jsondoc.ErrTooLarge) || err == nil && int64(len(files[i])) != sizes[i] {
			err = fmt.Errorf("%s: %w", path, ErrChanged)
		}
		if err != nil {
			return nil, "", err
		}
	}
	return files, hashOf(paths, files), nil
}

func hashOf(paths []string, files [][]byte) string {
	named := make([]canon.Record, len(paths))
	for i, path := range paths {
		named[i] = canon.Record{Name: filepath.Base(path), Payload: files[i]}
	}
	return "sha256:" + canon.Frame("ptc.capture.v1", named)
}

// IsDebugFolder reports whether debug records are kept in folder, with traces and inspection files side by side.
func IsDebugFolder(folder string) bool {
	rules, _ := jsondoc.ReadFile(filepath.Join(folder, ".gitignore"), 1<<16)
	return strings.Contains(string(rules), DebugIgnore)
}
