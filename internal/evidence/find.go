package evidence

import (
	"bufio"
	"cmp"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ptc/ptc/internal/document"
	"github.com/ptc/ptc/internal/record"
)

// DebugFolder is where a debug record goes, unless told otherwise.
const DebugFolder = ".ptc"

// DebugIgnore is the .gitignore of a folder of debug records. It spares whatever else is kept there.
const DebugIgnore = "# Debug records of ptc hold private data.\n/.gitignore\n/cmd-*\n"

// Find returns the files and the id of the run that ref names: a run reference,
// "last" for the one that began last, or the path of either file. The id is ""
// for a path.
//
// It looks in folders, or in DebugFolder if none is given, and in their
// subfolders traces and inspection, where a project keeps its artifacts. For
// the other file of a path it also looks beside it.
func Find(ref string, folders ...string) (files Files, id string, err error) {
	if len(folders) == 0 {
		folders = []string{DebugFolder}
	}
	if strings.HasSuffix(ref, TraceSuffix) || strings.ContainsRune(ref, filepath.Separator) {
		files, err = findPartner(ref, folders)
		return files, "", err
	}
	traces, inspections := search(folders)
	if id = ref; ref == "last" {
		id = newest(slices.Concat(traces, inspections))
	}
	files.Inspection = holding(inspections, id, "")
	if files.Trace = holding(traces, id, files.Inspection); files.Trace == "" && id != "" {
		files.Trace = holdingLater(traces, id)
	}
	switch where := strings.Join(folders, " or "); {
	case id == "":
		return Files{}, "", refuse(ErrNotFound, "there is no run in %s", where)
	case files == Files{}:
		return Files{}, "", refuse(ErrNotFound, "there is no run %s in %s", id, where)
	}
	return files, id, nil
}

func findPartner(path string, folders []string) (Files, error) {
	if _, err := os.Stat(path); err != nil {
		return Files{}, document.FileError(path, err)
	}
	traces, inspections := search(append(near(path), folders...))
	id := firstHead(path).RunID
	if strings.HasSuffix(path, InspectionSuffix) {
		return Files{Trace: holding(traces, id, path), Inspection: path}, nil
	}
	return Files{Trace: path, Inspection: holding(inspections, id, path)}, nil
}

// InspectionOf returns the inspection file of the run id that lies near its trace, or "".
func InspectionOf(id, trace string) string {
	_, inspections := search(near(trace))
	return holding(inspections, id, trace)
}

// near returns the folder of a file and, if that is one of a project's, the one above.
func near(path string) []string {
	folder := filepath.Dir(path)
	if name := filepath.Base(folder); name == "traces" || name == "inspection" {
		return []string{folder, filepath.Dir(folder)}
	}
	return []string{folder}
}

// search returns the files in folders and their project subfolders. It passes over what cannot be read.
func search(folders []string) (traces, inspections []string) {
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
		return nil, nil, document.FileError(folder, err)
	}
	for _, e := range entries {
		switch path := filepath.Join(folder, e.Name()); {
		case e.IsDir() || strings.HasPrefix(e.Name(), "._"): // macOS leaves those in archives
		case strings.HasSuffix(path, InspectionSuffix):
			inspections = append(inspections, path)
		case strings.HasSuffix(path, TraceSuffix):
			traces = append(traces, path)
		}
	}
	return traces, inspections, nil
}

// firstHead returns the head of a file's first line, which is empty if there is none.
func firstHead(path string) (h Head) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return Head{} // opening a pipe would wait
	}
	f, err := os.Open(path) //nolint:gosec // the user names the folder
	if err != nil {
		return Head{}
	}
	defer f.Close()
	line, _ := bufio.NewReader(io.LimitReader(f, record.MaxInspectionBytes)).ReadBytes('\n')
	_, _ = eachLine(path, line, func(line []byte) error { return decode(line, &h) })
	if h.check(h.Version, nil) != nil {
		return Head{}
	}
	return h
}

// holding returns the file that begins with the run id, or "". other is the run's other file, if that is known.
//
// Most files are named after their run, or like the other. A manifest can give all its
// runs one id, so of the rest it takes the one that began nearest to the other, or to now.
func holding(paths []string, id, other string) (found string) {
	if id == "" {
		return ""
	}
	for _, path := range paths {
		if name := stem(path); (name == id || name == stem(other)) && firstHead(path).RunID == id {
			return path
		}
	}
	at, least := cmp.Or(firstHead(other).Time, time.Now()), time.Duration(math.MaxInt64)
	for _, path := range paths {
		if h := firstHead(path); h.RunID == id && h.Time.Sub(at).Abs() <= least {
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

// newest returns the id of the run whose file began last, or "".
func newest(paths []string) string {
	var last Head
	for _, path := range paths {
		if h := firstHead(path); cmp.Or(h.Time.Compare(last.Time), cmp.Compare(h.RunID, last.RunID)) > 0 {
			last = h
		}
	}
	return last.RunID
}
