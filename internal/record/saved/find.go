package saved

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/record"
)

// DebugFolder is where a debug record goes, unless told otherwise.
const DebugFolder = ".ptc"

// DebugIgnore is the .gitignore of a folder of debug records. It spares whatever else is kept there.
const DebugIgnore = "# Debug records of ptc hold private data.\n/.gitignore\n/cmd-*\n"

// Find returns the files and the id of the run that ref names: a run reference,
// "last" for the one that began last, or the path of either file. The id is ""
// where the files say which run is meant.
//
// It looks in folder, or in DebugFolder if that is "", and in its subfolders
// traces and inspection, where a project keeps its artifacts. The other file of
// a path must be near it or in a folder that is given: a trace that was copied
// out to be shared gains no payloads.
func Find(ref, folder string) (files Files, id string, err error) {
	if strings.HasSuffix(ref, TraceSuffix) || strings.ContainsRune(ref, filepath.Separator) {
		files, err = findPartner(ref, folder)
		return files, "", err
	}
	folder = cmp.Or(folder, DebugFolder)
	traces, inspections := search(folder)
	all := slices.Concat(traces, inspections)
	id, latest := ref, ""
	if ref == "last" {
		if id, latest, err = newest(all); err != nil {
			return Files{}, "", err
		}
	}
	if id == "" {
		return Files{}, "", refuse(ErrNotFound, "there is no run in %s", folder)
	}
	files.Inspection = holding(inspections, id, latest)
	if files.Trace = holding(traces, id, cmp.Or(files.Inspection, latest)); files.Trace == "" {
		files.Trace = holdingLater(traces, id)
	}
	if files != (Files{}) {
		return files, id, nil
	}
	// A debug record has its reference for a name, even where the manifest fixes the id inside.
	if i := slices.IndexFunc(all, func(path string) bool { return stem(path) == ref }); i >= 0 {
		return Find(all[i], folder)
	}
	return Files{}, "", refuse(ErrNotFound, "there is no run %s in %s", id, folder)
}

// lastAttempt returns the newest files of a run with a journal, whose attempts each have their own.
func lastAttempt(id, folder string) Files {
	traces, inspections := search(cmp.Or(folder, DebugFolder))
	var last Files
	var began time.Time
	for _, path := range traces {
		if h, _ := firstHead(path); h.RunID == id && h.Time.After(began) {
			last.Trace, began = path, h.Time
		}
	}
	last.Inspection = holding(inspections, id, last.Trace)
	return last
}

func findPartner(path, folder string) (Files, error) {
	if _, err := os.Stat(path); err != nil {
		return Files{}, jsondoc.FileError(path, err)
	}
	folders := near(path)
	if folder != "" {
		folders = append(folders, folder)
	}
	traces, inspections := search(folders...)
	first, _ := firstHead(path) // reading it will say what is wrong
	if strings.HasSuffix(path, InspectionSuffix) {
		return Files{Trace: holding(traces, first.RunID, path), Inspection: path}, nil
	}
	return Files{Trace: path, Inspection: holding(inspections, first.RunID, path)}, nil
}

// InspectionOf returns the inspection file of the run id that lies near its trace, or "".
func InspectionOf(id, trace string) string {
	_, inspections := search(near(trace)...)
	return holding(inspections, id, trace)
}

// near returns the folder of a file and, if that is one of a project's, the one above.
func near(path string) []string { return nearFolder(filepath.Dir(path)) }

func nearFolder(folder string) []string {
	absolute, _ := filepath.Abs(folder) // "." has a name too
	if name := filepath.Base(absolute); name == "traces" || name == "inspection" {
		return []string{folder, filepath.Join(folder, "..")}
	}
	return []string{folder}
}

// search returns the files in folders and their project subfolders. It passes over what cannot be read.
func search(folders ...string) (traces, inspections []string) {
	for _, folder := range folders {
		for _, sub := range [...]string{"", "traces", "inspection"} {
			t, i, _ := scan(filepath.Join(folder, sub))
			traces, inspections = append(traces, t...), append(inspections, i...)
		}
	}
	return traces, inspections
}

// scan returns the paths of a folder's traces, private ones too, and of its inspection files.
func scan(folder string) (traces, inspections []string, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, nil, jsondoc.FileError(folder, err)
	}
	for _, e := range entries {
		switch path := filepath.Join(folder, e.Name()); {
		case e.IsDir() || strings.HasPrefix(e.Name(), "._") || strings.HasPrefix(e.Name(), ".#"): // what macOS and Emacs leave
		case strings.HasSuffix(path, InspectionSuffix):
			inspections = append(inspections, path)
		case strings.HasSuffix(path, TraceSuffix):
			traces = append(traces, path)
		}
	}
	return traces, inspections, nil
}

// firstLine returns a file as far as its first line that is not blank. What is no regular file has none.
func firstLine(path string) ([]byte, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, nil //nolint:nilerr // it is no record, and opening a pipe would wait
	}
	f, err := os.Open(path) //nolint:gosec // the user names the folder
	if err != nil {
		return nil, jsondoc.FileError(path, err)
	}
	defer f.Close()
	var data []byte
	for r := bufio.NewReader(io.LimitReader(f, record.MaxInspectionBytes)); err == nil; {
		var line []byte
		line, err = r.ReadBytes('\n')
		data = append(data, line...)
		if len(bytes.TrimSpace(bytes.TrimPrefix(line, []byte(jsondoc.BOM)))) > 0 {
			break
		}
	}
	return data, nil
}

// firstHead returns the head of a file's first line, which is empty if there is none yet.
func firstHead(path string) (h Head, err error) {
	data, err := firstLine(path)
	if err != nil {
		return Head{}, err
	}
	_, err = eachLine(path, data, func(line []byte) error {
		if err := decode(line, &h); err != nil {
			return err
		}
		return h.check(h.Version, nil)
	})
	if err != nil {
		return Head{}, err
	}
	return h, nil
}

// holding returns the file that begins with the run id, or "". other is the run's other file, if that is known.
//
// Most files are named after their run, or like the other. A manifest can give all its
// runs one id, so of the rest it takes the one that began nearest to the other, or to now.
func holding(paths []string, id, other string) (found string) {
	if id == "" {
		return ""
	}
	for _, name := range [...]string{stem(other), id} { // each attempt at a run with a journal has files of its own
		for _, path := range paths {
			if stem(path) != name {
				continue
			}
			if h, err := firstHead(path); h.RunID == id || err != nil { // a damaged file is not a missing one
				return path
			}
		}
	}
	partner, _ := firstHead(other)
	at, least := cmp.Or(partner.Time, time.Now()), time.Duration(math.MaxInt64)
	for _, path := range paths {
		if h, _ := firstHead(path); h.RunID == id && h.Time.Sub(at).Abs() <= least {
			found, least = path, h.Time.Sub(at).Abs()
		}
	}
	return found
}

// stem returns the name of either file without its ending.
func stem(path string) string {
	name := filepath.Base(path)
	for _, suffix := range [...]string{InspectionSuffix, PrivateTraceSuffix, TraceSuffix} {
		name = strings.TrimSuffix(name, suffix)
	}
	return name
}

// holdingLater returns the trace that has the run id after another, or "".
func holdingLater(traces []string, id string) string {
	runs, _ := summarize(traces)
	if i := slices.IndexFunc(runs, func(s *Summary) bool { return s.RunID == id }); i >= 0 {
		return runs[i].Files.Trace
	}
	return ""
}

// newest returns the id of the run that began last, or "", and a file of it. It fails if no file can be
// read, or if a debug record that has no line yet is newer, since the run before that would mislead.
func newest(paths []string) (id, file string, err error) {
	var blank []string
	var runs []*Summary
	var shared []string // traces that sessions may have added to
	for _, path := range paths {
		h, unreadable := firstHead(path)
		err = cmp.Or(err, unreadable)
		if h.RunID == "" {
			blank = append(blank, path)
			continue
		}
		runs = append(runs, &Summary{RunID: h.RunID, Start: h.Time, Files: Files{Trace: path}})
		if stem(path) != h.RunID && !strings.HasSuffix(path, InspectionSuffix) {
			shared = append(shared, path)
		}
	}
	if runs == nil {
		return "", "", err
	}
	later, _ := summarize(shared)
	last := slices.MinFunc(append(runs, later...), newestFirst)
	for _, path := range blank {
		if began, is := emptyRecord(path); is && began.After(last.Start) {
			return "", "", refuse(ErrNotFound, "%v; the run before it is %s", errEmpty(path), last.RunID)
		}
	}
	return last.RunID, last.Files.Trace, nil
}

// emptyRecord reports whether path is the trace of a debug record that has no line, and when it was made.
func emptyRecord(path string) (made time.Time, is bool) {
	info, err := os.Stat(path)
	if err != nil || info.Size() > 0 || !strings.HasPrefix(stem(path), "cmd-") || strings.HasSuffix(path, InspectionSuffix) {
		return time.Time{}, false
	}
	return info.ModTime(), true
}

func errEmpty(path string) error {
	return fmt.Errorf("%s is empty: its run is still starting its providers, or was killed then", path)
}

// Name returns the reference of the command that made the run, if a file is named by it, or else the run's id.
// A manifest can give all its runs one id.
func (s *Summary) Name() string {
	if name := stem(cmp.Or(s.Files.Trace, s.Files.Inspection)); strings.HasPrefix(name, "cmd-") {
		return name
	}
	return s.RunID
}
