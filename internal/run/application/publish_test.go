package application_test

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/outcome/envelope"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/run/application"
)

// A meddler is a trace writer that acts while the run is under way.
type meddler func() error

func (m meddler) Write(p []byte) (int, error) { return len(p), m() }

func TestDestinationChangesDuringTheRun(t *testing.T) {
	open := func() error { return os.Chmod("out", 0o777) }
	take := func() error { return os.WriteFile("out/r", nil, 0o600) }
	private := application.Destinations{Result: "out/r", OwnerOnly: true}
	for name, c := range map[string]struct {
		to     application.Destinations
		meddle func() error
		code   diag.Code
		result envelope.State
		left   int // files in the folder
	}{
		"result opened":     {application.Destinations{Result: "out/r"}, open, diag.ResultDestinationUnsafe, envelope.NotWritten, 0},
		"private opened":    {private, open, diag.ResultDestinationUnsafe, envelope.NotWritten, 0},
		"trace opened":      {application.Destinations{TraceDir: "out"}, open, diag.TracePublicationFailed, envelope.NotRequested, 0},
		"inspection opened": {application.Destinations{Inspection: "out/r.inspection.jsonl"}, open, diag.InspectionPublicationFailed, envelope.NotRequested, 0},
		"result taken":      {application.Destinations{Result: "out/r"}, take, diag.DestinationCollision, envelope.Failed, 1},
		"private taken":     {private, take, diag.DestinationCollision, envelope.RecoveryWritten, 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			for name, text := range map[string]string{
				"main.clj": "(ns main) (defn run [input] 1)",
				"ptc.json": `{"version":1,"input":{"value":{}},"workflow":{"entry":"main/run","components":[{"id":"main","path":"main.clj"}]}}`,
			} {
				if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			if err := os.Mkdir("out", 0o700); err != nil {
				t.Fatal(err)
			}
			a, err := application.Load(t.Context(), application.Config{Manifest: "ptc.json", Private: c.to.OwnerOnly})
			if err != nil {
				t.Fatal(err)
			}
			sink := a.Sink(meddler(sync.OnceValue(c.meddle)), nil)
			o := a.Run(t.Context(), application.Request{Ref: envelope.NewRef(), Destinations: c.to, Sinks: []record.Sink{sink}, Last: true})
			left, _ := filepath.Glob("out/*")
			if len(o.Errors) != 1 || o.Errors[0].Code != c.code || o.Run.Result != c.result || len(left) != c.left {
				t.Errorf("got %v, the result %s, and the files %q", o.Errors, o.Run.Result, left)
			}
		})
	}
}
