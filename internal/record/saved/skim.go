package saved

import (
	"bufio"
	"errors"
	"io"
	"os"

	"github.com/ptc/ptc/internal/config/jsondoc"
)

// How much Skim reads of each file, where a line counts as its bytes and lineBytes more.
const (
	skimTraceBytes      = 16 << 20
	skimInspectionBytes = 20 << 20
	lineBytes           = 1 << 10
)

// Skim is Read in bounded memory, for a process that has only just made the two files.
// If it leaves anything out, the run is Skimmed.
func Skim(files Files) (*Run, error) {
	records, allRecords, err := skim(files.Inspection, skimInspectionBytes)
	if err != nil {
		return nil, jsondoc.FileError(files.Inspection, err)
	}
	events, allEvents, err := skim(files.Trace, skimTraceBytes)
	if err != nil {
		return nil, jsondoc.FileError(files.Trace, err)
	}
	if allRecords && allEvents {
		return Read(files, "")
	}
	private, err := parseInspection(files.Inspection, records)
	if err != nil {
		return nil, err
	}
	runs, err := parseTrace(files.Trace, events, true)
	if err != nil {
		return nil, err
	}
	if len(runs) == 0 {
		return nil, refuse(ErrNotFound, "%s holds no run", files.Trace)
	}
	run := runs[0]
	run.Skimmed = true
	if err := run.join(&private); err != nil {
		return nil, err
	}
	run.assemble()
	return run, nil
}

// skim returns a file's lines up to about that weight: the first, those at either end, and short ones between.
func skim(path string, most int64) (kept []byte, whole bool, err error) {
	const shortLine = 4 * lineBytes
	var total, offset, short int64
	if err := weighLines(path, func(_ []byte, weight int64) { total += weight }); err != nil {
		return nil, false, err
	}
	err = weighLines(path, func(line []byte, weight int64) {
		switch {
		case total <= most, offset == 0, offset+weight <= most/4, offset >= total-most/2:
			kept = append(kept, line...)
		case weight <= shortLine && short < most/4:
			kept, short = append(kept, line...), short+weight
		}
		offset += weight
	})
	return kept, total <= most, err
}

func weighLines(path string, visit func(line []byte, weight int64)) error {
	f, err := os.Open(path) //nolint:gosec // our own record
	if err != nil {
		return err
	}
	defer f.Close()
	for lines := bufio.NewReader(f); err == nil; {
		var line []byte
		line, err = lines.ReadBytes('\n')
		visit(line, int64(len(line))+lineBytes)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
