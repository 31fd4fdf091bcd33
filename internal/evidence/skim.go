package evidence

import (
	"bufio"
	"errors"
	"io"
	"os"

	"github.com/ptc/ptc/internal/document"
)

// What Skim keeps of a large inspection file: its start, its end, and short lines between them.
const (
	skimStartBytes = 4 << 20
	skimEndBytes   = 6 << 20
	skimShortBytes = 2 << 20
	shortLineBytes = 4 << 10
)

// Skim is Read in bounded memory, for a process that has only just made the record.
// If it leaves out any of the inspection file, the run is Skimmed.
func Skim(files Files) (*Run, error) {
	info, err := os.Stat(files.Inspection)
	if err != nil || info.Size() <= skimStartBytes+skimEndBytes+skimShortBytes {
		return Read(files, "")
	}
	data, err := skim(files.Inspection, info.Size())
	if err != nil {
		return nil, document.FileError(files.Inspection, err)
	}
	private, err := parseInspection(files.Inspection, data)
	if err != nil {
		return nil, err
	}
	run, err := readRun(files.Trace, private.runID(), &private)
	if err == nil {
		err = run.join(&private)
	}
	if err != nil {
		return nil, err
	}
	run.Skimmed = true
	run.assemble()
	return run, nil
}

func skim(path string, size int64) ([]byte, error) {
	f, err := os.Open(path) //nolint:gosec // our own record
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var kept []byte
	var offset int64
	lines, short := bufio.NewReader(io.LimitReader(f, size)), 0
	for {
		line, err := lines.ReadBytes('\n')
		switch {
		case offset+int64(len(line)) <= skimStartBytes, offset >= size-skimEndBytes:
			kept = append(kept, line...)
		case len(line) <= shortLineBytes && short < skimShortBytes:
			kept, short = append(kept, line...), short+len(line)
		}
		offset += int64(len(line))
		if errors.Is(err, io.EOF) {
			return kept, nil
		}
		if err != nil {
			return nil, err
		}
	}
}
