package query

import (
	_ "embed"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/record/saved"
)

//go:embed entry.clj
var entrySource string

// EntryComponent returns the namespace entry, which calls EntryTools. It is no
// shipped library, so an application may still use the name.
func EntryComponent() bundle.Component {
	return bundle.Component{ID: "entry", Source: entrySource}
}

// EntryTools returns the four reads as tools. For each call, open is given its "run_id", or "".
func EntryTools(open func(runID string) (*saved.Run, error)) (tools []provider.Capability) {
	for _, read := range saved.Reads() {
		t := tool("entry-"+read, "The read "+read+" of a recorded entry.", func(args []byte) ([]byte, error) {
			var q saved.Query
			if err := readArguments(args, &q); err != nil {
				return nil, err
			}
			run, err := open(q.RunID)
			if err != nil {
				return nil, err
			}
			return run.Inspect(read, q)
		})
		t.ModelVisible = false // recording must change no request
		tools = append(tools, t)
	}
	return tools
}

// Entries returns the run id for EntryTools, or for "" the newest that has private evidence.
func (s *Source) Entries(id string) (*saved.Run, error) {
	for _, run := range s.Runs {
		if run.RunID == id || id == "" && run.Records != nil {
			if run.Records == nil {
				return nil, missing("the run has no inspection file")
			}
			return run, nil
		}
	}
	return nil, missing("there is no such run")
}
