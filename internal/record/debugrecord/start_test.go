//go:build !ptc_nodebug

package debugrecord

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFailedWriteStopsBothFiles(t *testing.T) {
	var warnings []error
	r, err := Start(t.TempDir(), "cmd-1", false, func(err error) { warnings = append(warnings, err) })
	if err != nil {
		t.Fatal(err)
	}
	_ = r.open[1].Close()
	_, _ = r.Sink.Trace.Write([]byte("fits\n"))
	if n, err := r.Sink.Inspection.Write([]byte("does not\n")); n != 9 || err != nil {
		t.Errorf("the run was told %d, %v", n, err)
	}
	_, _ = r.Sink.Trace.Write([]byte("no\n"))
	r.Close()
	trace, _ := os.ReadFile(r.Trace)
	records, _ := os.ReadFile(r.Inspection)
	if string(trace) != "fits\n" || len(records) != 0 || len(warnings) != 1 {
		t.Errorf("got %q, %q and %v", trace, records, warnings)
	}
}

func TestABuildWithoutIt(t *testing.T) {
	dir := t.TempDir()
	ptc := filepath.Join(dir, "ptc")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-tags", "ptc_nodebug", "-o", ptc, "../../../cmd/ptc").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", "./ptc init a >/dev/null; ./ptc run a/ptc.json --debug; ./ptc repl --debug -e 7; test ! -e .ptc")
	cmd.Dir = dir
	warning := "warning: " + ErrLeftOut.Error() + "\n"
	if out, err := cmd.CombinedOutput(); err != nil || string(out) != warning+"{}\n"+warning+"7\n" {
		t.Errorf("%v: %s", err, out)
	}
	if binary, _ := os.ReadFile(ptc); strings.Contains(string(binary), "cmd/ptc/internal/report.Render") {
		t.Error("the report is linked in")
	}
}
