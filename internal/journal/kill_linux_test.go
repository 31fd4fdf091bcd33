package journal_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/ptc/ptc/internal/testkit/batchtest"
)

func killWorld(t *testing.T) world {
	w := newWorld(t, "")
	w.agent(`(tool/look {:name "read 1"}) (tool/save {:name "write 1"}) (rand)`,
		`(pmap #(do (tool/look {:name (str "read " %)}) (tool/save {:name (str "write " %)})) [2 3])`, `(return "all done")`)
	return w
}

// answered returns the calls whose answers are in the journal, by the names that the servers count.
func (w world) answered() map[string]bool {
	names, answered, turns := map[string]string{}, map[string]bool{}, 0
	for line := range strings.Lines(w.Read("j/journal.jsonl")) {
		var r struct {
			Type, Evaluation, Tool string
			Call                   int
			Arguments              struct{ Name string }
		}
		if !strings.HasSuffix(line, "\n") || json.Unmarshal([]byte(line), &r) != nil {
			break
		}
		switch id := fmt.Sprint(r.Evaluation, r.Call); {
		case r.Tool == "llm-request":
			turns++
			names[id] = fmt.Sprint("turn ", turns)
		case r.Type == "call":
			names[id] = r.Arguments.Name
		case r.Type == "answer":
			answered[names[id]] = true
		}
	}
	return answered
}

// finish resumes a run that has been stopped, and checks what the servers have seen of it. It approves nothing that they have.
func (w world) finish(at string) {
	w.t.Helper()
	answered := w.answered()
	status, stdout, stderr := w.try("resume j")
	for status == 75 {
		var shown struct {
			Pending []struct {
				Arguments    struct{ Name string }
				PossiblyDone bool `json:"possibly_done"`
			}
		}
		if err := json.Unmarshal([]byte(stdout), &shown); err != nil || !shown.Pending[0].PossiblyDone || answered[shown.Pending[0].Arguments.Name] {
			w.t.Fatalf("stopped %s, it shows %s", at, stdout)
		}
		status, stdout, stderr = w.try("resume j --deny unsure")
	}
	if status != 0 || stdout != "\"all done\"\n" {
		w.t.Fatalf("stopped %s, it ended with %d: %s%s", at, status, stdout, stderr)
	}
	denied, calls := strings.Count(w.Read("j/journal.jsonl"), `"type":"decided"`), w.TakeCalls()
	for name, n := range calls {
		if n > 2 || n > 1 && (answered[name] || strings.HasPrefix(name, "write")) {
			w.t.Errorf("stopped %s, it made %q %d times", at, name, n)
		}
	}
	if len(calls)+denied < 9 {
		w.t.Errorf("stopped %s, it made only %v", at, calls)
	}
	if err := os.RemoveAll(filepath.Join(w.Dir, "j")); err != nil {
		w.t.Fatal(err)
	}
}

// No signal can be aimed at a record, but a limit on the size of files can: the process gets that far, and no further.
func TestStoppingAtEveryRecord(t *testing.T) {
	w := killWorld(t)
	const line = "run ptc.json --host-config host.json --input - --journal j"
	stopAt := func(size int) {
		cmd := w.command(strings.Fields(line)...)
		input, err := cmd.StdinPipe()
		if err != nil {
			t.Fatal(err)
		}
		p := batchtest.Start(t, cmd)
		if err := unix.Prlimit(p.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: uint64(size), Max: uint64(size)}, nil); err != nil {
			t.Fatal(err)
		}
		_, _ = fmt.Fprint(input, w.Read("input.json")) // finish finds any failure
		_ = input.Close()
		p.AwaitText("\n")
		p.Kill()
	}
	stopAt(1 << 20)
	records := strings.SplitAfter(w.Read("j/journal.jsonl"), "\n")
	w.finish("at the end")
	size := 0
	for i, record := range records[:len(records)-2] {
		size += len(record)
		stopAt(size + 30) // within the next record, whose waits may have more digits or fewer
		w.finish(fmt.Sprint("after record ", i+1))
	}
}

func TestKillingAtEveryCall(t *testing.T) {
	w := killWorld(t)
	for n := range 9 {
		calls := make(chan bool, 20)
		goOn := make(chan bool)
		w.OnCall.Store(new(func() {
			calls <- true
			<-goOn
		}))
		p := batchtest.Start(t, w.command(strings.Fields(run)...))
		for range n {
			<-calls
			goOn <- true
		}
		<-calls
		p.Kill()
		close(goOn)
		w.finish(fmt.Sprint("at call ", n+1))
	}
}
