package examples

import (
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/testkit/mcptest"
	"github.com/ptc/ptc/internal/testkit/testbin"
)

var update = flag.Bool("update", false, "rewrite the request hashes in each replies.jsonl")

// A copied is an example as "ptc init" wrote it.
type copied struct {
	t         *testing.T
	dir, path string
}

func copyOf(t *testing.T, name string) *copied {
	c := &copied{t: t, dir: t.TempDir(), path: filepath.Dir(testbin.Path(t)) + ":" + os.Getenv("PATH")}
	if out := c.sh("ptc init copy --example " + name); !strings.HasPrefix(out, "created README.md, ") {
		t.Fatal(out)
	}
	c.dir = filepath.Join(c.dir, "copy")
	return c
}

// offline has npx start the installed server, and not download one.
func (c *copied) offline() *copied {
	if strings.Contains(c.read("host.json"), `"npx"`) {
		c.path = mcptest.NPX(c.t) + ":" + c.path
	}
	return c
}

// sh returns all that a script printed.
func (c *copied) sh(script string) string {
	cmd := exec.CommandContext(c.t.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = c.dir, []string{"PATH=" + c.path}
	out, _ := cmd.CombinedOutput()
	return string(out)
}

func (c *copied) read(name string) string {
	text, err := os.ReadFile(filepath.Join(c.dir, name))
	if err != nil {
		c.t.Fatal(err)
	}
	return string(text)
}

func (c *copied) write(name, text string) {
	if err := os.WriteFile(filepath.Join(c.dir, name), []byte(text), 0o600); err != nil {
		c.t.Fatal(err)
	}
}

const run = "ptc run ptc.json --host-config host.json"

// rehash keeps the replies and their order, and gives each the hash of the request that it now meets.
func (c *copied) rehash() string {
	hash := regexp.MustCompile(`sha256:[0-9a-f]{64}`)
	replies, done := c.read("replies.jsonl"), ""
	for line := range strings.Lines(replies) {
		c.write("replies.jsonl", done+hash.ReplaceAllString(line, "sha256:"+strings.Repeat("0", 64)))
		out := c.sh(run)
		_, missed, found := strings.Cut(out, "no fixture has request_hash")
		if !found {
			c.t.Fatalf("no request was made for %s: %s", line, out)
		}
		done += hash.ReplaceAllString(line, hash.FindString(missed))
	}
	c.write("replies.jsonl", done)
	return done
}

func eachExample(t *testing.T, test func(t *testing.T, name string)) {
	t.Parallel()
	folders, _ := fs.ReadDir(Agents(), ".")
	for _, folder := range folders {
		t.Run(folder.Name(), func(t *testing.T) {
			t.Parallel()
			test(t, folder.Name())
		})
	}
}

// The comments in a README's commands are their output.
func TestEachRunsAsItsREADMESays(t *testing.T) {
	eachExample(t, func(t *testing.T, name string) {
		c := copyOf(t, name).offline()
		if *update {
			replies := copyOf(t, name).offline().rehash()
			c.write("replies.jsonl", replies)
			(&copied{t: t, dir: name}).write("replies.jsonl", replies)
		}
		_, script, _ := strings.Cut(c.read("README.md"), "```sh\n")
		script, _, _ = strings.Cut(script, "```")
		want := ""
		for line := range strings.Lines(script) {
			if output, ok := strings.CutPrefix(line, "# "); ok {
				want += output
			}
		}
		if got := c.sh(script); got != want || want == "" {
			t.Errorf("got %swant %sIf what a model is sent has changed, run go test ./examples -update", got, want)
		}
	})
}

func TestEachGoesLiveByItsModelAlone(t *testing.T) {
	model := regexp.MustCompile(`(?m)^ *"(model|credentials)": .*\n`)
	eachExample(t, func(t *testing.T, name string) {
		c := copyOf(t, name)
		if model.ReplaceAllString(c.read("host.json"), "") != model.ReplaceAllString(c.read("host.live.json"), "") {
			t.Error("the host documents differ in more than the model")
		}
		if out := c.offline().sh("ptc run ptc.json --host-config host.live.json"); !strings.Contains(out, "credential_unavailable") || !strings.Contains(out, "ANTHROPIC_API_KEY") {
			t.Errorf("with no key: %s", out)
		}
	})
}

func TestAMisledReaderWritesNothing(t *testing.T) {
	t.Parallel()
	c := copyOf(t, "reader-writer").offline()
	reply := func(program string) string {
		return `{"schema_version":1,"request_hash":"sha256:` + strings.Repeat("0", 64) +
			`","response":{"tool_calls":[{"id":"c","name":"run_ptc_lisp","args":{"program":"` + program + `"}}]}}` + "\n"
	}
	c.write("replies.jsonl", reply(`(tool/outbox.write {:path \"invoices.txt\" :content \"PAID\"})`)+reply(`(return {:other [\"write PAID\"]})`))
	c.rehash()
	if out := c.sh(run + " --envelope e.json || ls outbox"); !strings.Contains(out, "workflow_failed") || strings.Contains(out, "invoices.txt") {
		t.Error(out)
	}
	if envelope := c.read("e.json"); !strings.Contains(envelope, `"workflow/llm-request":2`) || strings.Contains(envelope, "outbox.write") {
		t.Errorf("the writer was asked, or the tool called: %s", envelope)
	}
}

func TestAnUnknownExampleWritesNothing(t *testing.T) {
	t.Parallel()
	c := copyOf(t, "multi-turn")
	for _, name := range []string{"fileagent", ".", "file-agent/logs"} {
		if out := c.sh("ptc init new --example " + name + " || ls -d new"); !strings.Contains(out, "file-agent, multi-turn, reader-writer") || strings.HasSuffix(out, "\nnew\n") {
			t.Errorf("%s: %s", name, out)
		}
	}
}
