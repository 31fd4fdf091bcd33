package saved

import (
	"bufio"
	"bytes"
	"io"
	"os"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/record"
)

// Origins returns where each of runs came from, for those that have an inspection file near
// their trace in folder. It reads only the first lines of each, and passes over what it cannot read.
func Origins(folder string, runs []*Summary) map[*Summary]*record.Origin {
	_, paths := search(nearFolder(folder)...)
	found := make([]Record, len(paths))
	inParallel(len(paths), func(i int) { found[i] = originIn(paths[i]) })

	// A manifest can give all its runs one id, so a file that is named like the trace comes first.
	type key struct{ id, stem string }
	known := map[key]*record.Origin{}
	for i, r := range found {
		if origin, ok := r.Payload.(*record.Origin); ok {
			known[key{r.RunID, stem(paths[i])}], known[key{r.RunID, ""}] = origin, origin
		}
	}
	origins := map[*Summary]*record.Origin{}
	for _, run := range runs {
		if origins[run] = known[key{run.RunID, stem(run.Files.Trace)}]; origins[run] == nil {
			origins[run] = known[key{run.RunID, ""}]
		}
	}
	return origins
}

// originIn returns the first record of a file after the sources of its components, which is where ours have the origin.
func originIn(path string) Record {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return Record{}
	}
	f, err := os.Open(path) //nolint:gosec // the user names the folder
	if err != nil {
		return Record{}
	}
	defer f.Close()
	lines := bufio.NewScanner(io.LimitReader(f, record.MaxInspectionBytes))
	lines.Buffer(nil, record.MaxInspectionBytes)
	for lines.Scan() {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte(jsondoc.BOM)))
		if len(line) > 0 && string(typeOf(line, recordTypeKey)) != new(record.PreludeSource).RecordType() {
			r, _ := parseRecord(line) // opening the run will say what is wrong
			return r
		}
	}
	return Record{}
}
