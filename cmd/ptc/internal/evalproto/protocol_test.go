package evalproto

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/testkit/testbin"
)

var usageField = regexp.MustCompile(`,"usage":\{"steps":\d+,"peak_heap_bytes":\d+,"duration_us":\d+\}`)

// stream starts the binary, and returns a function that sends it a line and waits for the reply, less its usage.
func stream(t *testing.T, flags ...string) func(line string) string {
	t.Helper()
	cmd := exec.Command(testbin.Path(t), append([]string{"eval", "--jsonl"}, flags...)...)
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	replies := bufio.NewReader(out)
	t.Cleanup(func() {
		_ = in.Close()
		if rest, _ := io.ReadAll(replies); cmd.Wait() != nil || len(rest) > 0 {
			t.Errorf("at the end of input: %v, and %q", cmd.ProcessState, rest)
		}
	})
	return func(line string) string {
		t.Helper()
		_, _ = io.WriteString(in, line+"\n") // the read fails if this has
		reply, err := replies.ReadString('\n')
		if err != nil || !usageField.MatchString(reply) {
			t.Fatalf("%.200s: got %q, %v", line, reply, err)
		}
		return usageField.ReplaceAllString(strings.TrimSuffix(reply, "\n"), "")
	}
}

// converse sends each line in turn, and wants the text beside it in the reply.
func converse(t *testing.T, flags []string, exchanges [][2]string) {
	t.Helper()
	ask := stream(t, flags...)
	for _, e := range exchanges {
		if reply := ask(e[0]); !strings.Contains(reply, e[1]) {
			t.Errorf("%.200s: got %.300s, want %s", e[0], reply, e[1])
		}
	}
}

func TestManual(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/eval.md")
	var exchanges [][2]string
	for _, m := range regexp.MustCompile(`(?m)^> (.*)\n< ([^\r\n]*)`).FindAllStringSubmatch(string(page), -1) {
		exchanges = append(exchanges, [2]string{m[1], m[2]})
	}
	if len(exchanges) == 0 {
		t.Fatalf("the page shows no request: %v", err)
	}
	converse(t, nil, exchanges)
}

func TestReplies(t *testing.T) {
	converse(t, nil, [][2]string{
		{`{"source":""}`, `{"status":"ok","printed":"nil","value":null,"prints":[]}`},
		{"\ufeff\r\n \n" + `{"id":null,"source":"1"}` + "\r", `{"id":null,"status":"ok","printed":"1"`},
		{`{"id":{"a": [1.50, 12345678901234567890]},"source":"1"}`, `{"id":{"a":[1.50,12345678901234567890]},`},
		{`{"source":"(return {1 #{:a} :b (/ 1 3)})"}`, `"returned","printed":"{1 #{:a} :b 0.3333333333333333}","value":{"1":["a"],"b":0.3333333333333333}`},
		{`{"source":"(fail \"a\\nb\")"}`, `"failed","printed":"\"a\\nb\"","value":"a\nb"`},
		{`{"source":"{:a 1 \"a\" 2}"}`, `2}","prints"`},
		{`{"source":"[inc]"}`, `"printed":"[#<builtin>]","prints"`},
		{`{"source":"(println 1)\n(inc nil)"}`, `{"status":"error","prints":["1"],"error":{"reason":"type_error"`},
		{`{"source":"(defn f [] (/ 1 0))\n (f)"}`, `"line":1,"column":12,"stack":[{"function":"f","line":1,"column":12},{"line":2,"column":2}]`},
		{`{"source":"[data/a-b data/c]","data":{"a_b":100000000000000000000}}`, `"value":[100000000000000000000,null]`},
		{`{"source":"(tool/x)"}`, `"unknown_tool"`},
		{`{"source":"(reduce (fn [v _] [v]) 1 (range 9999))","limits":{"timeout_ms":60000}}`, `"status":"ok"`},
	})
}

func TestBadRequestsEndNothing(t *testing.T) {
	const invalid = `"status":"error","prints":[],"error":{"reason":"invalid_request","message":"`
	converse(t, nil, [][2]string{
		{`(+ 1 2)`, invalid + "not JSON at byte"},
		{`{"source":"1"} {}`, invalid + "not JSON at byte"},
		{"{\"source\":\"\xff\"}", invalid + "not JSON at byte"},
		{`[]`, invalid + "a request is a JSON object"},
		{`null`, invalid + `\"source\" is missing`},
		{`{"source":1,"id":7}`, `{"id":7,` + invalid + "/source must be a string"},
		{`{"source":"1","limits":{"steps":1e6}}`, invalid + "/limits/steps must be a positive integer"},
		{`{"source":"1","limits":{"timeout":5}}`, invalid + "/limits/timeout is not a field"},
		{`{"source":"1","limits":{"steps":0}}`, invalid + "a limit must be a positive integer"},
		{`{"source":"1","data":[1]}`, invalid + "data: it must be a JSON object"},
		{`{"close":true}`, invalid + `\"close\" needs`},
		{strings.Repeat("[", 100_000), invalid},
		{`{"source":"` + strings.Repeat(" ", MaxBytes) + `"}`, invalid + "the line is longer"},
		{`{"source":"(+ 1 2)"}`, `"printed":"3"`},
	})
}

func TestSessions(t *testing.T) {
	converse(t, nil, [][2]string{
		{`{"session":"a","source":"(def x 1) :first"}`, `"ok"`},
		{`{"session":"b","source":"x"}`, `"unbound_var"`},
		{`{"source":"x"}`, `"unbound_var"`},
		{`{"session":"a","source":"(def x 2) (fail 0)"}`, `"failed"`},
		{`{"session":"a","source":"(def x 3) (/ 1 0)"}`, `"error"`},
		{`{"session":"a","source":"(def x 4) (repeat 200 (range 2000))","limits":{"timeout_ms":60000}}`, `"result_too_large"`},
		{`{"session":"a","source":"(def y data/n) (return 0)","data":{"n":[5]}}`, `"returned"`},
		{`{"session":"a","source":"[x y data/n *1 *2]","close":true}`, `"printed":"[1 [5] nil :first nil]"`},
		{`{"session":"a","source":"x"}`, `"unbound_var"`},
		{`{"session":"never opened","close":true}`, `"ok"`},
	})
}

func TestFlagsAreCeilings(t *testing.T) {
	const large = `"source":"(count (mapv inc (range 1000000)))"`
	const roomy = `"limits":{"heap_bytes":100000000,"timeout_ms":9223372036854775807,"steps":100000000}`
	converse(t, nil, [][2]string{
		{`{` + large + `,"limits":{"timeout_ms":60000}}`, `"memory_exceeded"`},
		{`{` + large + `,` + roomy + `}`, `"printed":"1000000"`},
		{`{"source":"` + strings.Repeat(" ", 1<<20+1) + `"}`, `"source_too_large"`},
	})
	converse(t, []string{"--heap-bytes", "1000000"}, [][2]string{{`{` + large + `,` + roomy + `}`, `"memory_exceeded"`}})
	converse(t, []string{"--steps", "1000"}, [][2]string{{`{` + large + `,` + roomy + `}`, `"step_limit_exceeded"`}})
	converse(t, []string{"--timeout-ms", "5"}, [][2]string{{`{"source":"(loop [] (recur))","limits":{"timeout_ms":3600000}}`, `"timeout"`}})
}

func TestOneProgram(t *testing.T) {
	dir := t.TempDir()
	if err := errors.Join(
		os.WriteFile(filepath.Join(dir, "a b.clj"), []byte("\ufeff; adds\r\n(inc data/n)\r\n"), 0o600),
		os.WriteFile(filepath.Join(dir, "n.json"), []byte("\ufeff{\"n\": 1}\r\n"), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		args           []string
		stdin          string
		exit           int
		stdout, stderr string
	}{
		{args: []string{"-f", "a b.clj", "--data", "n.json"}, stdout: "2\n"},
		{args: []string{"-f", "-"}, stdin: "(return :a)", stdout: ":a\n"},
		{args: []string{`(println "\u001b[2J")`}, stdout: "\\u001b[2J\nnil\n"},
		{args: []string{"--json", "(fail 1)"}, exit: 1, stdout: `{"status":"failed","printed":"1","value":1,"prints":[]}` + "\n"},
		{args: []string{"--jsonl"}, stdin: `{"source":"1"}`, stdout: `{"status":"ok","printed":"1","value":1,"prints":[]}` + "\n"},
		{args: []string{"(fail 1)"}, exit: 1, stdout: "1\n", stderr: "failed"},
		{args: []string{"-f", "a b.clj"}, exit: 1, stderr: "--> a b.clj:2:1\n2 | (inc data/n)\n  | ^\n"},
		{args: []string{"--steps", "9", "(range 99)"}, exit: 1, stderr: "step_limit_exceeded"},
		{args: []string{"-f", "absent.clj"}, exit: 1, stderr: "absent.clj"},
		{args: []string{"--data", "a b.clj", "1"}, exit: 1, stderr: "a b.clj"},
		{args: []string{"--steps", "0", "1"}, exit: 2, stderr: "positive integer"},
		{args: []string{"--jsonl", "1"}, exit: 2, stderr: "give one of"},
	} {
		var stdout, stderr strings.Builder
		cmd := exec.CommandContext(t.Context(), testbin.Path(t), append([]string{"eval"}, c.args...)...)
		cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, strings.NewReader(c.stdin), &stdout, &stderr
		_ = cmd.Run() // the exit code tells
		if cmd.ProcessState.ExitCode() != c.exit || usageField.ReplaceAllString(stdout.String(), "") != c.stdout ||
			!strings.Contains(stderr.String(), c.stderr) || c.stderr == "" && stderr.Len() > 0 {
			t.Errorf("%q: %v, with %q and %q", c.args, cmd.ProcessState, &stdout, &stderr)
		}
	}
}
