package cli

import (
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/ptc/ptc/internal/testkit/modeltest"
	"github.com/ptc/ptc/internal/testkit/testbin"
)

// Most behaviour is pinned by conformance/cases/cli. Here is what a case cannot say.

// output runs a command line that must succeed.
func output(t *testing.T, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if status := Main(t.Context(), args, nil, &stdout, &stderr); status != 0 {
		t.Fatalf("ptc %q exited %d: %s", args, status, &stderr)
	}
	return stdout.String()
}

// folderOf returns a new folder of files, given as names and texts in turn.
func folderOf(t *testing.T, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	err := os.Chmod(dir, 0o700)
	for file := range slices.Chunk(files, 2) {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, file[0]), []byte(file[1]), 0o600))
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestEveryCommandHasHelp(t *testing.T) {
	for _, cmd := range commands() {
		words := strings.Fields(cmd.name)
		help := output(t, append(words, "--help")...)
		if help != output(t, append([]string{"help"}, words...)...) || !strings.Contains(output(t), "  "+cmd.name+" ") {
			t.Errorf("%s: the ways to ask for help differ", cmd.name)
		}
		for _, name := range slices.Concat(cmd.exclusive...) {
			if cmd.flag(name).help == "" {
				t.Errorf("%s: --%s is exclusive, but is no flag", cmd.name, name)
			}
		}
	}
}

func TestDocsPrintsEachPage(t *testing.T) {
	pages, _ := filepath.Glob("../../../../docs/*.md")
	for _, path := range pages {
		name := strings.TrimSuffix(filepath.Base(path), ".md")
		if text, err := os.ReadFile(path); err != nil || output(t, "docs", name) != string(text) || !strings.Contains(output(t, "docs"), "  "+name+" ") {
			t.Errorf("%s is not listed and printed (%v)", name, err)
		}
	}
	if len(pages) == 0 {
		t.Error("there are no pages")
	}
}

func TestBashCompletes(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("bash is not installed")
	}
	for line, want := range map[string]string{
		"val": "validate", "run ptc.json --private-": "--private-input --private-output", "docs mani": "manifests", "run ptc": "",
		"replay c": "check call", "replay serve last --p": "--port",
	} {
		script := output(t, "completion", "bash") + "COMP_WORDS=(ptc " + line + "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _ptc; echo -n ${COMPREPLY[*]}"
		if got, err := exec.CommandContext(t.Context(), "bash", "-c", script).CombinedOutput(); err != nil || string(got) != want {
			t.Errorf("%s: got %q, %v; want %q", line, got, err, want)
		}
	}
}

func TestOtherShellsComplete(t *testing.T) {
	for shell, ask := range map[string]string{
		"fish": `complete -C"ptc run x --private-i"`,
		// The shim that bashcompinit calls, given what zsh's editor would give it.
		"zsh": `compadd() { print -r -- $matches }; compset() {}; words=(ptc run x --private-i); CURRENT=4; _bash_complete -F _ptc`,
	} {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(shell); err != nil {
				t.Skip(shell, "is not installed")
			}
			cmd := exec.CommandContext(t.Context(), shell, "-c", output(t, "completion", shell)+ask)
			cmd.Env = []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}
			if got, _ := cmd.CombinedOutput(); !strings.Contains(string(got), "--private-input") {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestRunReference(t *testing.T) {
	var first, second strings.Builder
	Main(t.Context(), []string{"none"}, nil, io.Discard, &first)
	Main(t.Context(), []string{"none"}, nil, io.Discard, &second)
	if !regexp.MustCompile(`\(run_ref: cmd-[0-7][0-9a-hjkmnp-tv-z]{25}\)\n`).MatchString(first.String()) || first.String() == second.String() {
		t.Errorf("got %q and %q", &first, &second)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestLostOutputIsAFailure(t *testing.T) {
	var stderr strings.Builder
	status := Main(t.Context(), []string{"run", "scaffold/ptc.json"}, nil, fullDisk{}, &stderr)
	if status != 7 || !strings.Contains(stderr.String(), "standard output: no space left") {
		t.Errorf("exited %d: %s", status, &stderr)
	}
}

func TestFullDiskLeavesNoPart(t *testing.T) {
	dir := folderOf(t, "in.json", `{"text": "`+strings.Repeat("x", 100_000)+`"}`)
	manifest, _ := filepath.Abs("scaffold/ptc.json")
	cmd := exec.CommandContext(t.Context(), "sh", "-c", `ulimit -f 16 && exec "$@"`, "sh",
		testbin.Path(t), "run", manifest, "--input", "in.json", "--output", "out.json", "--envelope", "e.json")
	cmd.Dir = dir
	out, _ := cmd.CombinedOutput()
	left, _ := fs.Glob(os.DirFS(dir), "*")
	envelope, _ := os.ReadFile(filepath.Join(dir, "e.json"))
	if cmd.ProcessState.ExitCode() != 7 || !slices.Equal(left, []string{"e.json", "in.json"}) || !strings.Contains(string(envelope), `"result":"failed"`) {
		t.Errorf("%v, leaving %q: %.500s", cmd.ProcessState, left, out)
	}
}

func TestAnUnwrittenResultIsRecordedAsAFailure(t *testing.T) {
	dir := folderOf(t,
		"app.clj", `(ns app) (defn run [_] (tool/llm-request {:messages [{:role "user" :content "Hi"}]}) (str "pre" "cious"))`,
		"ptc.json", `{"version": 1, "workflow": {"components": [{"id": "app", "path": "app.clj"}], "entry": "app/run"},
			"input": {"value": {}}, "providers": {"workflow": [{"name": "m"}]}}`)
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Error(err)
		}
	}
	model := modeltest.Start(t, func(w http.ResponseWriter, r modeltest.Request) {
		write("out.json", "taken while the run goes on")
		modeltest.Reply{Text: "Hello"}.Serve(w, r)
	})
	write("host.json", `{"credentials": {"key": {"env": "KEY"}},
		"install": {"m": {"source": "llm", "installation_revision": "r1", "model": "openai-compat:`+model.URL+`", "credential": "key"}}}`)
	ptc := func(status int, line string) string {
		cmd := exec.CommandContext(t.Context(), testbin.Path(t), strings.Fields(line)...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "KEY=the-key-of-the-model")
		out, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != status {
			t.Fatalf("ptc %s: %v: %s", line, cmd.ProcessState, out)
		}
		return string(out)
	}
	apart := filepath.Join(folderOf(t), "traces") // so that its report finds no payloads nearby
	ptc(7, "run ptc.json --host-config host.json --output out.json --debug --inspect a.inspection.jsonl --trace-dir "+apart)
	traces, _ := filepath.Glob(filepath.Join(apart, "*"))
	if len(traces) != 1 {
		t.Fatalf("got the traces %q", traces)
	}
	for i, record := range []string{"last", "a.inspection.jsonl", traces[0]} {
		name := strconv.Itoa(i) + ".html"
		ptc(0, "report "+record+" --out "+name)
		html, _ := os.ReadFile(filepath.Join(dir, name))
		page := string(html)
		if strings.Contains(page, "Succeeded") || !strings.Contains(page, "destination_collision") {
			t.Errorf("the report of %s does not say that the run failed, and why", record)
		}
		if hasPayloads := record != traces[0]; strings.Contains(page, "precious") != hasPayloads {
			t.Errorf("the report of %s should show the result: %v", record, hasPayloads)
		}
	}
	if out := ptc(0, "replay check last"); !strings.Contains(out, "the same result") {
		t.Errorf("the replay says %s", out)
	}
}

func TestInterruptCancelsAndRecords(t *testing.T) {
	asked := make(chan struct{})
	model := modeltest.Start(t, modeltest.Reply{Hang: asked}.Serve)
	cmd := exec.CommandContext(t.Context(), testbin.Path(t), "run", "ptc.json", "--host-config", "host.json", "--output", "out.json", "--trace-dir", ".", "--envelope", "e.json")
	cmd.Dir = folderOf(t,
		"app.clj", `(ns app) (defn run [_] (tool/llm-request {:messages [{:role "user" :content "Hi"}]}))`,
		"ptc.json", `{"version": 1, "workflow": {"components": [{"id": "app", "path": "app.clj"}], "entry": "app/run"},
			"input": {"value": {}}, "providers": {"workflow": [{"name": "m"}]}}`,
		"host.json", `{"credentials": {"k": {"literal": "none"}}, "install": {"m":
			{"source": "llm", "installation_revision": "r1", "credential": "k", "model": "openai-compat:`+model.URL+`"}}}`)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait() // the status is checked below
	}()
	select {
	case <-ended:
		t.Fatalf("it ended before asking the model: %v", cmd.ProcessState)
	case <-asked:
	}
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	<-ended
	left, _ := fs.Glob(os.DirFS(cmd.Dir), "*")
	envelope, _ := os.ReadFile(filepath.Join(cmd.Dir, "e.json"))
	for _, want := range []string{`"code":"run_canceled"`, `"result":"not_written","trace":"written"`} {
		if !strings.Contains(string(envelope), want) || cmd.ProcessState.ExitCode() != 130 || len(left) != 5 {
			t.Errorf("%v, leaving %q and %s; want %s", cmd.ProcessState, left, envelope, want)
		}
	}
}
