package conformance_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/testkit/modeltest"
	"github.com/ptc/ptc/internal/testkit/testbin"
)

// A commandCase is a folder of files, and commands to run there in turn.
type commandCase struct {
	ID    string            `json:"id"`
	Files json.RawMessage   `json:"files"`
	Model []scriptEntry     `json:"model"`
	Steps []json.RawMessage `json:"steps"`
}

// A commandStep is one command, and what it must leave.
type commandStep struct {
	Write json.RawMessage   `json:"write"`
	Args  []string          `json:"args"`
	Stdin string            `json:"stdin"`
	Env   map[string]string `json:"env"`

	Exit          int                 `json:"exit"`
	Stdout        textWant            `json:"stdout"`
	Stderr        textWant            `json:"stderr"`
	Files         map[string]fileWant `json:"files"` // by glob
	ModelRequests *int                `json:"model_requests"`
	ModelSaw      map[int]textWant    `json:"model_saw"`
}

type fileWant struct {
	textWant
	Count *int   `json:"count"` // 1 if absent
	Mode  string `json:"mode"`
}

// TestCommands runs cases/cli against the built binary.
func TestCommands(t *testing.T) {
	files, err := filepath.Glob("cases/cli/*.json")
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	ptc, notes, published := testbin.Path(t), filepath.Join(t.TempDir(), "notes"), loadSchemas(t)
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", notes, "./internal/notes").CombinedOutput(); err != nil {
		t.Fatalf("building the notes server: %v\n%s", err, out)
	}
	for _, file := range files {
		for _, c := range decode[[]commandCase](t, contents(t, file)) {
			t.Run(c.ID, func(t *testing.T) {
				t.Parallel()
				s := &stage{T: t, ptc: ptc, notes: notes, schemas: published, home: t.TempDir(), model: startModel(t, c.Model)}
				s.must(os.Chmod(s.home, 0o700)) // whatever the umask, it must be a safe destination
				s.write(c.Files)
				for _, step := range c.Steps {
					s.run(step)
				}
			})
		}
	}
}

// A stage is the folder and the servers of one case.
type stage struct {
	*testing.T
	ptc, notes, home string
	schemas          schemaSet
	model            *modeltest.Server
}

func (s *stage) run(raw json.RawMessage) {
	step := decode[commandStep](s.T, raw)
	s.write(step.Write)
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(s.Context(), s.ptc)
	for _, arg := range step.Args {
		cmd.Args = append(cmd.Args, s.fill(arg))
	}
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = s.home, strings.NewReader(step.Stdin), &stdout, &stderr
	cmd.Env = cmd.Environ()
	for name, value := range step.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	err := cmd.Run()
	s.Logf("ptc %s\n%s", strings.Join(cmd.Args[1:], " "), &stderr)
	if cmd.ProcessState.ExitCode() != step.Exit {
		s.Fatalf("got %v, want exit status %d", err, step.Exit)
	}
	s.checkSchemas(cmd.Args[1:], step.Exit)

	step = decode[commandStep](s.T, []byte(s.fill(string(raw)))) // it may refer to what the command wrote
	s.check("stdout", step.Stdout, stdout.String())
	s.check("stderr", step.Stderr, stderr.String())
	for pattern, want := range step.Files {
		s.checkFiles(pattern, want)
	}
	requests := seenBy(s.model)
	if step.ModelRequests != nil && len(requests) != *step.ModelRequests {
		s.Fatalf("got %d model requests, want %d", len(requests), *step.ModelRequests)
	}
	for i, want := range step.ModelSaw {
		if i >= len(requests) {
			s.Fatalf("there was no model request %d", i)
		}
		s.check(fmt.Sprint("model request ", i), want, requests[i])
	}
}

func (s *stage) check(what string, want textWant, got string) {
	if err := want.check(got); err != nil {
		s.Fatalf("%s: %v\n%s", what, err, got)
	}
}

func (s *stage) checkFiles(pattern string, want fileWant) {
	found, err := filepath.Glob(filepath.Join(s.home, pattern))
	s.must(err)
	if want.Count == nil {
		want.Count = new(1)
	}
	if len(found) != *want.Count {
		s.Fatalf("%s: found %q, want %d files", pattern, found, *want.Count)
	}
	for _, path := range found {
		info, err := os.Stat(path)
		s.must(err)
		if mode := fmt.Sprintf("%o", info.Mode().Perm()); want.Mode != "" && mode != want.Mode {
			s.Fatalf("%s: got mode %s, want %s", pattern, mode, want.Mode)
		}
		if !info.IsDir() {
			s.check(pattern, want.textWant, string(contents(s.T, path)))
		}
	}
}

// write makes files, in their order. A name that ends in a slash is a folder,
// {"$symlink": TARGET} is a link, a string is text, and anything else is JSON.
func (s *stage) write(files json.RawMessage) {
	if files == nil {
		return
	}
	dec := json.NewDecoder(bytes.NewReader(files))
	_, err := dec.Token()
	s.must(err)
	for dec.More() {
		key, err := dec.Token()
		var content json.RawMessage
		s.must(errors.Join(err, dec.Decode(&content)))
		name := fmt.Sprint(key)
		path := s.home + "/" + name
		s.must(os.MkdirAll(filepath.Dir(path), 0o700))
		switch target := members(content)["$symlink"]; {
		case strings.HasSuffix(name, "/"):
		case target != nil:
			s.must(os.Symlink(unquoted(target), path))
		default:
			s.must(os.WriteFile(path, []byte(s.fill(unquoted(content))), 0o600))
		}
	}
}

// fill replaces ${MODEL_URL}, ${NOTES_SERVER}, ${SHA256:FILE} and ${JSON:FILE:a.b.0}.
func (s *stage) fill(text string) string {
	text = strings.NewReplacer("${MODEL_URL}", s.model.URL+"/v1", "${NOTES_SERVER}", s.notes).Replace(text)
	return regexp.MustCompile(`\$\{(SHA256|JSON):[^}]+\}`).ReplaceAllStringFunc(text, func(match string) string {
		parts := strings.Split(match[2:len(match)-1], ":")
		data := contents(s.T, filepath.Join(s.home, parts[1]))
		if parts[0] == "SHA256" {
			return "sha256:" + canon.Sum(data)
		}
		for key := range strings.SplitSeq(parts[2], ".") {
			if i, err := strconv.Atoi(key); err == nil {
				data = decode[[]json.RawMessage](s.T, data)[i]
			} else if data = members(data)[key]; data == nil {
				s.Fatalf("%s: there is no %q", match, key)
			}
		}
		return unquoted(data)
	})
}

func (s *stage) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func contents(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func decode[T any](t *testing.T, data []byte) (v T) {
	t.Helper()
	if err := json.Unmarshal(data, &v); err != nil {
		t.Fatal(err)
	}
	return v
}
