package library

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ptc/ptc"
	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/machine"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
)

func grants(tool string) bool { return tool == "echo.say" }

// host answers a call with its arguments.
type host struct{}

func (host) Grants(tool string) bool { return grants(tool) }

func (host) CallTool(_ *eval.Thread, _ string, args value.Value) (value.Value, error) {
	return args, nil
}

type rig struct {
	*Library
	t testing.TB
}

// open returns a library of files, which are names and texts in turn.
func open(t testing.TB, files ...string) rig {
	l, err := Open(filepath.Join(t.TempDir(), "new", "library"))
	if err != nil {
		t.Fatal(err)
	}
	r := rig{l, t}
	for i := 0; i < len(files); i += 2 {
		r.write(files[i], files[i+1])
	}
	return r
}

func (r rig) write(name, text string) {
	if err := os.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o600); err != nil {
		r.t.Fatal(err)
	}
}

// save returns the result as JSON, or the details of the refusal.
func (r rig) save(source string) string {
	args, _ := json.Marshal(map[string]string{"source": source})
	out, err := r.SaveTool(grants).Call(r.t.Context(), args)
	if e, ok := errors.AsType[*provider.Error](err); ok && e.NotSent && !strings.Contains(e.Details, r.dir) {
		return e.Details
	} else if err != nil {
		r.t.Errorf("%s: %#v", source, err)
	}
	return string(out)
}

func (r rig) saves(sources ...string) {
	r.t.Helper()
	for _, source := range sources {
		if got := r.save(source); !strings.HasPrefix(got, `{"name":"lib/`) {
			r.t.Errorf("%s: %s", source, got)
		}
	}
}

func (r rig) gives(program, want string) {
	r.t.Helper()
	b, troubles := r.Load(r.t.Context(), grants)
	var got string
	_, err := machine.NewSession().Eval(r.t.Context(), program, value.Nil, &eval.Settings{
		Scope: b.Scope(), Host: host{},
		Deliver: func(t *eval.Thread, v value.Value, _ eval.Status) (err error) {
			got, err = codec.Printed(&t.Heap, v, 1000)
			return err
		},
	})
	if got != want {
		r.t.Errorf("%s: got %s, %v, want %s; %q", program, got, err, want, troubles)
	}
}

// listing returns the name and text of all that is under the folder above the library.
func (r rig) listing() (all string) {
	_ = filepath.WalkDir(filepath.Dir(r.dir), func(path string, _ os.DirEntry, _ error) error {
		text, _ := os.ReadFile(path)
		all += path + string(text)
		return nil
	})
	return all
}

func TestSavedFunctionsKeepApart(t *testing.T) {
	r := open(t)
	r.saves(
		`(def n 1) (defn- helper [] n) (defn one "One." [] (helper))`,
		`(def ^:const n 2) (defn- helper [] n) (defn- one [] 0) (defn two "Two." [] (+ (one) (helper)))`,
		`(defn count "Not the builtin." [x] :mine)`,
		`(defn helper "Not theirs." [] 9)`,
		`(defn say! "Says." {:signature "(x :any) -> :map"} [x] (tool/echo.say {:x x}))`,
		`(ns lib (:require [clojure.string :as s])) (defn a->b "All." [] (lib/say! (s/join [(lib/one) (lib/two) (count [1 2 3])])))`,
		`(defn down "Recurs." [n] (if (pos? n) (lib/down (dec n)) (if (neg? n) (down 0) :done)))`,
	)
	later, _ := Open(r.dir)
	rig{later, t}.gives(`[(lib/a->b) (lib/count 1) (lib/helper) (lib/down 2)]`, `[{:x "123"} :mine 9 :done]`)
	r.gives(`(count (dir 'lib))`, "7")
	if _, troubles := r.Load(t.Context(), func(string) bool { return false }); len(troubles) != 2 || !strings.HasPrefix(troubles[0], "a->b.clj is left out: it needs tool/echo.say") {
		t.Errorf("without the tool: %q", troubles)
	}
	if info, err := os.Stat(filepath.Join(r.dir, "one.clj")); err != nil || info.Mode().Perm() != 0o600 {
		t.Error(info, err)
	}
}

func TestReplacingKeepsTheOldText(t *testing.T) {
	const first = `(defn f "One." [] 1)`
	r := open(t)
	r.saves(first, `(defn g "Calls f." [] (lib/f))`)
	if got := r.save(first); got != `{"name":"lib/f"}` {
		t.Errorf("the same text again: %s", got)
	}
	r.gives("(lib/g)", "1")
	var out saved
	_ = json.Unmarshal([]byte(r.save(`(defn f "Two." [] 2)`)), &out)
	r.gives("(lib/g)", "2")
	if old, err := os.ReadFile(filepath.Join(r.dir, out.Previous)); string(old) != first+"\n" {
		t.Errorf("%+v holds %q, %v", out, old, err)
	}
}

func TestRefusalsWriteNothing(t *testing.T) {
	r := open(t, "mine.clj", "(defn taken [] 1)", "Shop.clj", "(ns shop) (defn shop [] 1)", "torn.clj", "(defn torn [",
		"away.clj", "(defn away [] (tool/gone.get (lib/base 1)))", "base.clj", "(defn base [x] x)",
		"low.clj", "(defn low [] 1)", "high.clj", "(defn high [] (lib/low))")
	before := r.listing()
	for source, says := range map[string]string{
		``:                                                "has no (defn name",
		`(fn [x] x)`:                                      "has no (defn name",
		`(defn- f "Doc." [] 1)`:                           "has no (defn name",
		`(defn f [] "late")`:                              "needs a docstring",
		`(defn f " " [] 1)`:                               "needs a docstring",
		"\n(defn f \"Doc.\" [] (+ 1":                      "(line 2,",
		`(defn f "Doc." [] (+ rows 1))`:                   "cannot see the session's definitions",
		`(defn f "Doc." [] (low))`:                        "as lib/NAME",
		`(defn f "Doc." [] (lib/nope))`:                   "lib has no nope",
		`(defn f "Doc." [] (other/g))`:                    "no file that compiles declares other",
		`(defn f "Doc." [] (inc 1 2))`:                    "inc",
		`(defn f "Doc." [] (tool/gone.get {}))`:           "needs tool/gone.get",
		`(defn f "Doc." [] (lib/away))`:                   "needs tool/gone.get",
		`(defn f "Doc." [] 1) (f)`:                        "top level",
		`(defn f "Doc." [] 1) (defn g [] 1)`:              "write defn-",
		`(def x (lib/low)) (defn f "Doc." [] x)`:          "computed while compiling",
		`(def x (tool/echo.say {})) (defn f "Doc." [] x)`: "no tools and no data",
		`(ns other) (defn f "Doc." [] 1)`:                 "needs no ns form",
		`(defn ../f "Doc." [] 1)`:                         "lower-case letters",
		`(defn a/f "Doc." [] 1)`:                          "lower-case letters",
		`(defn "../f" "Doc." [] 1)`:                       "lower-case letters",
		`(defn getAll "Doc." [] 1)`:                       "lower-case letters",
		`(defn taken "Doc." [] 1)`:                        "mine.clj",
		`(defn mine "Doc." [] 1)`:                         "not just this function",
		`(defn shop "Doc." [] 1)`:                         "Shop.clj",
		`(defn torn "Doc." [] 1)`:                         "not just this function",
		`(defn base "Doc." [] 1)`:                         "would break away.clj",
		`(defn low "Doc." [] (lib/high))`:                 "high.clj, since that calls it",
		strings.Repeat(" ", maxFileBytes) + `(f)`:         "64 KiB",
	} {
		if got := r.save(source); !strings.HasPrefix(got, "not saved: ") || !strings.Contains(got, says) {
			t.Errorf("%.50s: %s", source, got)
		}
	}
	if r.listing() != before {
		t.Error("the folder changed")
	}
}

func TestFilesWrittenByHand(t *testing.T) {
	r := open(t,
		"A first (copy).CLJ", "\ufeff(ns app\r\n  (:require [shop :as s]))\r\n(defn total [] (s/price (lib/one)))\r\n",
		"büro.clj", "(ns shop) (defn price [n] (* n lib/rate))",
		"z.clj", "\ufeff; mine\r\n(def rate 3)\r\n(defn one [] 1)",
		"empty.clj", "", ".#z.clj", "(", "notes.txt", "(",
		"bad.clj", "\n(defn bad [] (oops))",
		"big.clj", strings.Repeat(" ", maxFileBytes+1),
		"ping.clj", "(defn ping [] (lib/pong))", "pong.clj", "(defn pong [] (lib/ping))",
		"tooled.clj", "(defn tooled [] (tool/gone.get {}))",
		"wide.clj", "\xff\xfe(\x00)\x00",
		"zz.clj", "(defn one [] 2)",
	)
	if err := os.Mkdir(filepath.Join(r.dir, "folder.clj"), 0o700); err != nil {
		t.Fatal(err)
	}
	r.gives("(app/total)", "3")
	want := []string{"bad.clj", "oops is not defined (line 2,", "big.clj", "too large", "folder.clj", "folder", "ping.clj", "no pong", "pong.clj", "no ping",
		"tooled.clj", "tool/gone.get", "wide.clj", "UTF-8", "zz.clj", "both z.clj and zz.clj"}
	_, troubles := r.Load(t.Context(), grants)
	if len(troubles) != len(want)/2 {
		t.Fatalf("%q", troubles)
	}
	for i, got := range troubles {
		if why, ok := strings.CutPrefix(got, want[2*i]+" is left out: "); !ok || !strings.Contains(why, want[2*i+1]) || strings.Contains(why, r.dir) {
			t.Errorf("got %s, want %q", got, want[2*i:2*i+2])
		}
	}
}

func TestLoadChangesOnlyWithTheFilesAndTheirTools(t *testing.T) {
	r := open(t, "f.clj", "(defn f [] 1)", "g.clj", "(defn g [] (tool/echo.say {}))")
	path := filepath.Join(r.dir, "f.clj")
	last, _ := r.Load(t.Context(), grants)
	check := func(after string, grants func(string) bool, same bool) {
		b, _ := r.Load(t.Context(), grants)
		if (b == last) != same {
			t.Errorf("after %s, the same bundle: %v", after, !same)
		}
		last = b
	}
	check("other tools came", func(string) bool { return true }, true)
	info, _ := os.Stat(path)
	r.write("f.clj", "(defn f [] 2)")
	_ = os.Chtimes(path, time.Time{}, info.ModTime())
	check("an edit within one tick of the clock", grants, false)
	_ = os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour))
	check("a touch", grants, true)
	r.write("f.clj", "(defn f [] 3)")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	r.Load(ended, grants)
	r.gives("(lib/f)", "3")
	check("an edit", grants, false)
	_ = os.Remove(path)
	check("a removal", grants, false)
	check("its tool went", func(string) bool { return false }, false)
	_ = os.RemoveAll(r.dir)
	if b, troubles := r.Load(t.Context(), grants); b != nil || len(troubles) != 1 || !strings.Contains(r.save(`(defn f "Doc." [] 1)`), "cannot be written") {
		t.Errorf("without a folder: %q", troubles)
	}
}

// Each Library has its own lock and memory, as a process would.
func TestSavesTakeTurns(t *testing.T) {
	const savers = 8
	r := open(t)
	var all sync.WaitGroup
	for i := range savers {
		l, _ := Open(r.dir)
		all.Go(func() {
			rig{l, t}.saves(fmt.Sprintf(`(defn shared "By %d." [] 1)`, i))
			r.saves(fmt.Sprintf(`(defn f%d "Doc." [] (lib/shared))`, i))
			r.gives(fmt.Sprintf("(lib/f%d)", i), "1")
		})
	}
	all.Wait()
	for i := range savers {
		if n := strings.Count(r.listing(), fmt.Sprintf("By %d.", i)); n != 1 {
			t.Errorf("the text of saver %d is there %d times", i, n)
		}
	}
	turn, _ := lock(t.Context(), r.dir)
	defer turn.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := r.SaveTool(grants).Call(ctx, []byte(`{"source":"(defn f \"Doc.\" [] 1)"}`)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("while another has the lock: %v", err)
	}
}

func full(t testing.TB) rig {
	r := open(t)
	for i := range maxFiles {
		name := fmt.Sprintf("f%03d", i)
		r.write(name+extension, "(defn "+name+" [x] (tool/echo.say {:x x}))")
		_ = os.Chtimes(filepath.Join(r.dir, name+extension), time.Time{}, time.Now().Add(-time.Hour))
	}
	return r
}

func TestLimitOfFiles(t *testing.T) {
	r := full(t)
	if got := r.save(`(defn a "Doc." [] 1)`); !strings.Contains(got, "limit of 256 files") {
		t.Error(got)
	}
	r.saves(`(defn f000 "Doc." [] 1)`)
	r.write("y.clj", "")
	r.write("z.clj", "")
	if b, troubles := r.Load(t.Context(), grants); len(b.Exports()) != maxFiles || len(troubles) != 1 || !strings.Contains(troubles[0], "at most 256") {
		t.Errorf("%q", troubles)
	}
}

func TestSavingFromAProgram(t *testing.T) {
	r := open(t)
	c := r.SaveTool(grants)
	tool := ptc.NewJSONTool(c.Name, ptc.Write, c.InputSchema, c.Call).WithSchemas(c.InputSchema, c.OutputSchema)
	env, err := ptc.New(ptc.Config{Tools: []ptc.Tool{tool}})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := env.NewSession().Eval(t.Context(), `(tool/library.save {:source "(defn f \"Doc.\" [] 1)"})`, nil); err != nil {
		t.Fatal(err)
	}
	r.gives("(lib/f)", "1")
}

func TestOpenNeedsAFolder(t *testing.T) {
	r := open(t, "f.clj", "")
	for _, dir := range []string{"", filepath.Join(r.dir, "f.clj")} {
		if _, err := Open(dir); err == nil || diag.From(err).Code != diag.InvalidArguments {
			t.Errorf("%q: %v", dir, err)
		}
	}
}

func BenchmarkLoadUnchanged(b *testing.B) {
	r := full(b)
	r.Load(b.Context(), grants)
	for b.Loop() {
		r.Load(b.Context(), grants)
	}
}

func TestACopyOfAFileDoesNotDisplaceIt(t *testing.T) {
	r := open(t, "hi.clj", `(defn hi "Hi." [] 1)`, "hi copy.clj", `(defn hi "Hi." [] 2)`, "hi (1).clj", `(defn hi "Hi." [] 3)`)
	r.gives(`(lib/hi)`, "1")
}
