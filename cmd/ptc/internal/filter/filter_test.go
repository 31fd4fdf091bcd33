package filter

import (
	"bufio"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/testkit/testbin"
)

func command(t testing.TB, flags, source string) *exec.Cmd {
	t.Helper()
	return exec.CommandContext(t.Context(), testbin.Path(t), append(strings.Fields("eval "+flags), source)...)
}

func TestFilter(t *testing.T) {
	for _, c := range []struct {
		flags, source, stdin, stdout, stderr string
		status                               int
	}{
		{"--in json --out json", `(println "hi") (:a data/in)`, "\ufeff{\"a\": [1, 2.5]}", "[1,2.5]\n", "hi\n", 0},
		{"--in json", `data/in`, `{"a": null}`, "{\"a\" nil}\n", "", 0},
		{"--in jsonl --out jsonl", `(reverse data/in)`, "{\"a\":1}\r\n\r\n[2]", "[2]\n{\"a\":1}\n", "", 0},
		{"--in lines --out json", `data/in`, "a\r\n\nb", "[\"a\",\"\",\"b\"]\n", "", 0},
		{"--in lines --out json", `data/in`, "\ufeffa\n\ufeffb\rc", "[\"a\",\"b\\rc\"]\n", "", 0},
		{"--in jsonl", `data/in`, "\ufeff1\r\n\ufeff2\r\n", "[1 2]\n", "", 0},
		{"--in csv", `(map :a data/in)`, "\ufeffa,b\n1,2\n\ufeffa,b\n", "[\"1\" \"a\"]\n", "", 0},
		{"--in csv", `(mapcat vals data/in)`, "a, b, c\n1, 2, \" x, y\"\n", "[\"1\" \"2\" \" x, y\"]\n", "", 0},
		{"--in csv", `(mapcat vals data/in)`, "a,b\n1, 2\n", "[\"1\" \" 2\"]\n", "", 0},
		{"--in csv --out json", `data/in`, "", "[]\n", "", 0},
		{"--in csv --out csv", `data/in`, "\ufeff\"b\",a\r\n\r\n-1.5,=x\r\n,\r\n2", "b,a\n-1.5,'=x\n2,\n", "", 0},
		{`--in csv --out csv --separator \t`, `data/in`, "a\tb\n1,5\t2\n", "a\tb\n1,5\t2\n", "", 0},
		{"--out csv", `[{:a 1} {:b [1 2]}]`, "", "a,b\n1,\n,\"[1,2]\"\n", "", 0},
		{"--out jsonl", `(take 2 (range))`, "", "0\n1\n", "", 0},
		{"--out raw", `(conj PersistentQueue/EMPTY "a" "b")`, "", "a\nb\n", "", 0},
		{"--out csv", `(for [n (take 2 (range))] {:n n})`, "", "n\n0\n1\n", "", 0},
		{"--in lines --each --out csv", `(take 2 (repeat {:s data/in}))`, "a\n", "s\na\na\n", "", 0},
		{"--out jsonl", `(map #(/ 1 %) (take 2 (range)))`, "", "", "arithmetic_error", 1},
		{"--out jsonl", `{:a 1}`, "", "{\"a\":1}\n", "", 0},
		{"--out raw", `["a\u001b" :b 1 {:c nil} "d\n"]`, "", "a\x1b\nb\n1\n{\"c\":null}\nd\n", "", 0},
		{"--in lines --out raw", `(count (vec (range 2000000)))`, "", "2000000\n", "", 0},

		{"--in jsonl --each --out jsonl", `(when (odd? data/in) [data/in false])`, "1\n2\n3\n", "[1,false]\n[3,false]\n", "", 0},
		{"--in lines --each --out json", `(def n (count data/in)) n`, "a\nbc\n", "[1,2]\n", "", 0},
		{"--in lines --each --out json", `nil`, "a\n", "[]\n", "", 0},
		{"--in csv --each --out csv", `(assoc data/in :c 0)`, "a\n1\n2\n", "a,c\n1,0\n2,0\n", "", 0},
		{"--in lines --each --out csv", `[data/in 1]`, "a\nb\n", "a,1\nb,1\n", "", 0},
		{"--in lines --each --steps 50", `(count data/in)`, strings.Repeat("a\n", 99), strings.Repeat("1\n", 99), "", 0},

		{"--in json", `1`, "{\n\"a\": }", "", "stdin: line 2, column 6", 1},
		{"--in json", `1`, "{}\n{}\n", "", "--in jsonl", 1},
		{"--in jsonl", `1`, "1\n\n{\n", "", "stdin: line 3, column 2", 1},
		{"--in lines", `1`, "a\n\xe9\n", "", "line 2: the text is not valid UTF-8", 1},
		{"--in csv", `1`, "a,b\n\"x\ny\",2\n1,2,3\n", "", "more cells than the header: line 4", 1},
		{"--in lines", `1`, "a\rb\r", "", "carriage return alone", 1},
		{"--in csv", `1`, "a,b\r\"x\",2\r", "", "lines end in LF or CR LF", 1},
		{"--in csv", `1`, "a;b\n1;2\n", "", `--separator ";"`, 1},
		{"--in jsonl --each", `(inc data/in)`, "1\n\n\"x\"\n3\n", "2\n", "stdin: line 3: type_error", 1},
		{"--in jsonl --each --out csv", `data/in`, "{\"a\":1}\n{\"b\":2}\n", "a\n1\n", "line 2: runtime_error: a row has a key that the header lacks", 1},
		{"--in json", `data/input`, "1", "", "there is no data/input", 1},
		{"--out jsonl", `[1 {:f inc}]`, "", "", "in item 2 at /f", 1},
		{"--out json", `(fail :no)`, "", "", "failed, with this value: :no", 1},
		{"--out json --timeout-ms 20", `(loop [] (recur))`, "", "", "timeout", 1},

		{"--in xml", `1`, "", "", "--in must be", 2},
		{"--in json --each", `1`, "", "", "--each needs", 2},
		{"--in json --data -", `1`, "", "", "reads standard input", 2},
		{"--out csv --separator ab", `1`, "", "", "one character", 2},
	} {
		var stdout, stderr strings.Builder
		cmd := command(t, c.flags, c.source)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(c.stdin), &stdout, &stderr
		_ = cmd.Run() // its status says it all
		if stdout.String() != c.stdout || !strings.Contains(stderr.String(), c.stderr) || cmd.ProcessState.ExitCode() != c.status {
			t.Errorf("%s %s: %v, with %q and the errors %q", c.flags, c.source, cmd.ProcessState, &stdout, &stderr)
		}
	}
}

func TestDataMayBeAPipe(t *testing.T) {
	cmd := command(t, "--data /dev/stdin", "data/a")
	cmd.Stdin = strings.NewReader(`{"a": 1}`)
	if out, err := cmd.CombinedOutput(); string(out) != "1\n" {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestEachAnswersAtOnceAndEndsQuietly(t *testing.T) {
	var stderr strings.Builder
	cmd := command(t, "--in jsonl --each", "(inc data/in)")
	cmd.Stderr = &stderr
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = io.WriteString(in, "1\n") // the read fails if this has
	if line, err := bufio.NewReader(out).ReadString('\n'); line != "2\n" {
		t.Errorf("got %q, %v", line, err)
	}
	_ = out.Close()
	_, _ = io.WriteString(in, "2\n")
	_ = cmd.Wait() // SIGPIPE ends it, with its input still open
	if stderr.Len() > 0 {
		t.Errorf("after its output was closed, it said %q", &stderr)
	}
}

func TestTerminalGetsNoControlCharacters(t *testing.T) {
	person, program := testbin.Terminal(t, 80)
	cmd := command(t, "--out raw", `"\u001b[2J"`)
	cmd.Stdout = program
	if err := cmd.Run(); err != nil {
		t.Fatal(err)
	}
	if line, err := bufio.NewReader(person).ReadString('\n'); !strings.HasPrefix(line, `\u001b[2J`) {
		t.Errorf("got %q, %v", line, err)
	}
}
