package ptc_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ptc/ptc"
	"github.com/ptc/ptc/components"
	"github.com/ptc/ptc/internal/core/image"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/lang"
)

var (
	savedSessions = flag.Int("saved-sessions", 60, "how many generated sessions to save and restore")
	writeSample   = flag.String("write-session", "", "a new `folder` with lib.clj and turns.json, in which to save a sample")
)

func reopened(t testing.TB, env *ptc.Env, s *ptc.Session) *ptc.Session {
	t.Helper()
	saved, err := s.Save(t.Context())
	if err == nil {
		s, err = env.RestoreSession(t.Context(), saved)
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func sessionAfter(t testing.TB, env *ptc.Env, turns ...string) *ptc.Session {
	t.Helper()
	s := env.NewSession()
	for _, source := range turns {
		if _, err := s.Eval(t.Context(), source, nil); err != nil {
			t.Fatalf("%s: %v", source, err)
		}
	}
	return s
}

// answerOf returns all that a turn shows. Of a limit that is only the reason, since where it strikes depends on the garbage.
func answerOf(r ptc.Result, err error) string {
	if err != nil && lang.ErrorOf(err).Reason == lang.MemoryExceeded {
		return verdict(r, err)
	}
	return fmt.Sprintf("%s %s %q %+v", r.Status, r.Value, r.Prints, err)
}

// checkSaving runs turns in a session that is never saved, in one that is restored after each, and in one that is after some.
func checkSaving(t *testing.T, newEnv func() *ptc.Env, data any, turns []string, seed uint64) {
	t.Helper()
	play := func(reopens func() bool) (answers []string) {
		env := newEnv()
		s := env.NewSession()
		for _, source := range turns {
			answers = append(answers, answerOf(s.Eval(t.Context(), source, data)))
			if reopens != nil {
				if restored := reopened(t, env, s); reopens() { // or else the session goes on, having been saved
					s = restored
				}
			}
		}
		return append(answers, fmt.Sprint(s.Names()))
	}
	random, want := rand.New(rand.NewPCG(seed, 1)), play(nil)
	for _, odds := range []int{1, 3} {
		got := play(func() bool { return random.IntN(odds) == 0 })
		for i := range want {
			if got[i] != want[i] {
				t.Fatalf("after\n%s\ngot  %.600s\nwant %.600s", strings.Join(turns[:min(i+1, len(turns))], "\n"), got[i], want[i])
			}
		}
	}
}

func TestSavingChangesNoCase(t *testing.T) {
	files, _ := filepath.Glob("conformance/cases/lang/*")
	env, found := newEnv(t, ptc.Limits{Timeout: time.Minute}), 0
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(text) {
			var c struct {
				ID    string
				Data  map[string]any
				Turns []struct{ Source string }
			}
			if !bytes.Contains(line, []byte(`"turns"`)) || json.Unmarshal(line, &c) != nil {
				continue
			}
			var turns []string
			for _, turn := range c.Turns {
				turns = append(turns, turn.Source)
			}
			found++
			t.Run(c.ID, func(t *testing.T) { checkSaving(t, func() *ptc.Env { return env }, c.Data, turns, 0) })
		}
	}
	if found < 20 {
		t.Errorf("only %d cases have turns", found)
	}
}

// Each example of a builtin is kept as a value and as a function, and its result as a stream whose work is pending.
func TestSavingChangesNoExample(t *testing.T) {
	env := newEnv(t, ptc.Limits{Timeout: time.Minute})
	for _, topic := range stdlib.Table().Topics() {
		for _, b := range topic.Builtins {
			if b.Effects { // some give another answer each time
				continue
			}
			for _, example := range b.Examples {
				checkSaving(t, func() *ptc.Env { return env }, nil, []string{
					"(defn again [] " + example.Source + ") (def kept (again)) (def s (for [_ (range)] " + example.Source + ")) (first s) nil",
					"[kept (type kept) (again) (take 2 s)]",
				}, 0)
			}
		}
	}
}

func TestSavingChangesNoConversationAboutState(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "state_test.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	for n := range ast.Preorder(file) {
		if call, ok := n.(*ast.CallExpr); ok && fmt.Sprint(call.Fun) == "converse" {
			var turns []string
			for i := 2; i < len(call.Args); i += 2 {
				if literal, ok := call.Args[i].(*ast.BasicLit); ok {
					source, _ := strconv.Unquote(literal.Value)
					turns = append(turns, source)
				}
			}
			checkSaving(t, func() *ptc.Env { return counting(t, stateful) }, nil, turns, 0)
		}
	}
}

const savedLibrary = stateful + `
	(def slow (memoize (fn [x] [x x])))
	(def words #"\w+")
	(def table {:by (sorted-map-by > 1 :a 2 :b) :fs [inc (partial + 1) (fn [x] x)] :state (atom [])})
	(def text (StringBuilder. "lib"))
	(def later (delay (range 3)))
	(defn adder [n] (fn [x] (+ x n @counter)))
	(defn maker [] (fn [] :made))`

// Each of keepings is a turn that defines NAME, and then turns that use it. OTHER is any name.
var keepings = [][]string{
	{`(def NAME (let [n (atom 0) k 3] (fn ([] (swap! n + k)) ([x & more] [x more @n]))))`, `(NAME)`, `(NAME 1 2)`},
	{`(def NAME (letfn [(ev? [n] (or (zero? n) (od? (dec n)))) (od? [n] (and (pos? n) (ev? (dec n))))] [ev? od?]))`, `(map #(% 7) NAME)`},
	{`(def NAME (atom {})) (swap! NAME assoc :self NAME :f (fn [] (count @NAME))) nil`, `(= NAME (:self @NAME))`, `(swap! NAME assoc (count @NAME) OTHER) ((:f @NAME))`},
	{`(def NAME (map (fn [x] [x (tool/next {})]) (range))) nil`, `(take 2 NAME)`, `(def NAME (rest NAME)) (first NAME)`, `(nth NAME 5) (inc nil)`},
	{`(def NAME (for [x (iterate inc 1) :when (odd? x) y [:a :b]] [(inc x) y (fn [] (dec x))])) nil`, `(take 3 NAME)`, `((last (nth NAME 9)))`, `(def NAME (drop 3 NAME)) ((last (nth NAME 9)))`},
	{`(def NAME (for [[k v] (zipmap (range 100) (range 100 200)) x (take 2 (iterate inc v))] (+ k x))) nil`, `(take 5 NAME)`, `(nth NAME 150)`},
	{`(def NAME (for [c "blå" s #{1 2} x (take 2 (range))] [c s x])) nil`, `(first NAME)`, `(vec NAME)`},
	{`(def NAME (lazy-cat [0 1] (map + NAME (rest NAME)))) nil`, `(take 4 NAME)`, `(nth NAME 20)`},
	{`(def NAME (->> (range) (partition 2) (interpose :x) (take-while some?) distinct (concat (take 3 (cycle [1 2]))))) nil`, `(take 5 NAME)`, `(def NAME (next NAME)) (take 9 NAME)`},
	{`(def NAME (let [n 2] (map (fn [x] (try (/ n x) (catch Exception e (ex-message e)))) (iterate dec 2)))) nil`, `(first NAME)`, `(take 4 NAME)`},
	{`(def NAME (cycle [1 2 3])) nil`, `(def NAME (rest NAME)) (take 4 NAME)`},
	{`(def NAME nil) (defmulti NAME class) (defmethod NAME String [x] :text) (defmethod NAME :default [x] x)`, `[(NAME "a") (NAME 1)]`, `(defmethod NAME Long [x] (inc x)) (NAME 1)`},
	{`(def NAME (memoize (fn [& xs] (tool/next {}))))`, `(NAME 1)`, `(NAME (take 2 (range)) {:a 1})`, `(NAME [0 1] {:a 1})`},
	{`(def NAME (memoize first)) (NAME (range))`, `(fn? NAME)`},
	{`(defn NAME [x] [(inc x) (dec x) (map #(max % x) [1 5])])`, `(NAME 3)`, `(NAME nil)`, `(defn inc [x] (+ x 2)) (NAME 3)`, `(def dec (comp - dec)) (NAME 3)`, `(defn max [a b] :no) (NAME 3)`},
	{`(defn NAME [] (fn [] 1)) (def NAME-made (NAME))`, `(= NAME-made (NAME))`},
	{`(def NAME (lib/adder 2))`, `(lib/bump) (NAME 1)`, `(swap! (:state lib/table) conj NAME) (count @(:state lib/table))`, `(str (.append lib/text "x"))`, `[(realized? lib/later) @lib/later]`},
	{`(def NAME [lib/counter lib/total (lib/maker) lib/words lib/table lib/slow (rest lib/squares) (lib/odds lib/squares)]) nil`,
		`(map = NAME [lib/counter lib/total (lib/maker) lib/words lib/table lib/slow])`, `(swap! (NAME 0) inc)`, `((NAME 1) [:a])`, `[((NAME 5) 2) (take 3 (NAME 6)) (take 3 (NAME 7))]`, `(assoc (:by (NAME 4)) 3 :c)`},
	{`(def NAME (into (sorted-map-by (fn [a b] (compare (- a) (- b)))) (map vector (range 30) (range))))`, `(def NAME (dissoc (assoc NAME (count NAME) 1 -1 2) 7)) NAME`, `(conj (empty NAME) [1 1] [2 2])`},
	{`(def NAME (into #{} (map #(take 2 (iterate inc %))) (range 20)))`, `[(NAME [3 4]) (first NAME)]`},
	{`(def NAME (into #{PersistentQueue/EMPTY} (map #(vector (conj PersistentQueue/EMPTY % 0) (take % (range)))) (range 20)))`,
		`(for [[q s] NAME :when q] [(conj q :last) (type q) (type s) (conj s 9)])`, `[(type (NAME [])) (contains? NAME [[2 0] [0 1]])]`},
	{`(defn NAME [] [#"a" {:by [#"b" #"a"]} tool/echo (fn [] #{#"c"})]) (def NAME-counts (zipmap (NAME) (range))) (def NAME-inner ((last (NAME))))`,
		`[(map NAME-counts (NAME)) (= NAME-inner ((last (NAME))))]`, `(map #(re-find % "ab") (filter #(= :regex (type %)) (keys NAME-counts)))`},
	{`(defn NAME-of [x] [(inc x) #"a"]) (def NAME [(NAME-of 1) (mapv NAME-of [1 2]) (mapv (fn [_] #"b") [1 2])])`, `[(= (NAME 0) (NAME-of 1)) (= (NAME 1) (map NAME-of [1 2])) (apply = (NAME 2))]`},
	{`(def NAME (let [fs (mapv (fn [i] (fn [] i)) (range 20))] [(set fs) (set (take 4 fs)) (zipmap (take 3 fs) (range)) (zipmap fs (range))]))`, `[(map #(%) (NAME 0)) (map #(%) (NAME 1)) (vals (NAME 2)) (vals (NAME 3))]`},
	{`(def NAME [(partial + 1) (comp inc dec) (fnil inc 0) (complement odd?) (juxt inc dec) (every-pred odd?) (some-fn even?) (constantly 1) str/upper-case Math/abs (completing +) tool/echo])`, `(map #(try (% 1) (catch Exception e :no)) NAME)`},
	{`(def NAME [(comp (map inc) (filter odd?) cat) (take 2) (comparator >)])`, `[(into [] (NAME 1) [1 2 3]) (sort (NAME 2) [1 3 2])]`},
	{`(def NAME [(transient []) (transient {}) (volatile! 1) (delay (tool/next {})) (into PersistentQueue/EMPTY [1 2 3]) PersistentQueue/EMPTY]) nil`,
		`(conj! (NAME 0) 1) (assoc! (NAME 1) :a 1) (vswap! (NAME 2) inc)`, `(persistent! (NAME 0))`, `[@(NAME 3) (pop (NAME 4)) (rest (NAME 4)) (conj (NAME 5) 1)]`},
	{`(def NAME [(first {:a 1}) '(1 a) {:z 1 :a 2} (sorted-set 2 1) 1.50M (frequencies "cab") (def NAME)])`, `[(map-entry? (NAME 0)) (conj (NAME 1) 0) (assoc (NAME 2) :b 1) (sorted? (NAME 3)) (assoc (NAME 5) "A" 1) NAME]`},
	{`(declare NAME) (defn NAME-caller [] (NAME))`, `(NAME-caller)`, `(defn NAME [] *2) (NAME-caller)`},
	{`(def NAME (fn [] (println OTHER) data/rows)) (def NAME-rows data/rows)`, `[(NAME) (map :id NAME-rows)]`},
}

// objects has a turn that defines NAME and some that use it, for each type that implements value.Object.
var objects = map[string][]string{
	"Regex":         {`(def NAME (re-pattern "(?i)a+"))`, `(re-find NAME "bAa")`},
	"Reduced":       {`(def NAME (reduced [1])) nil`, `(reduce (fn [_ _] NAME) 0 [1])`},
	"Program":       {`(def NAME (program (+ 1 2)))`, `NAME`},
	"Label":         {`(def NAME (def NAME 1))`, `NAME`},
	"classValue":    {`(def NAME [(class 1) (class (atom 1))])`, `[NAME (= (NAME 0) (class 2)) (instance? (NAME 0) 3)]`},
	"javaObject":    {`(def NAME [(Random. 3) (re-matcher #"\d" "1 2 3 4")]) nil`, `[(.nextInt (NAME 0) 100) (re-find (NAME 1))]`, `(.group (NAME 1))`},
	"digestState":   {`(def NAME (mapv #(doto (MessageDigest/getInstance %) (.update (.getBytes "a"))) ["MD5" "SHA-1" "SHA-256" "SHA-512"])) nil`, `(map #(vec (.digest %)) NAME)`},
	"StringBuilder": {`(def NAME (StringBuilder. "å"))`, `(.append NAME "b") [(str NAME) (.length NAME)]`},
	"textBuffer":    {`(def NAME (StringBuilder.))`, `(.append NAME "b") (inc nil)`, `(str (.append NAME 1))`},
	"decimalFormat": {`(def NAME (java.text.DecimalFormat. "#,##0.00"))`, `(.format NAME 1234.5)`},
	"base64Coder":   {`(def NAME [(Base64/getEncoder) (.withoutPadding (Base64/getUrlEncoder))]) nil`, `(map #(.encodeToString % (.getBytes "ÿ?>û")) NAME)`},
	"decimal":       {`(def NAME [1.50M BigDecimal/TEN])`, `NAME`},
	"Time":          {`(def NAME (ZonedDateTime/parse "2024-01-01T00:00+02:00"))`, `(.plusDays NAME 1)`},
	"Zone":          {`(def NAME [ZoneOffset/UTC (ZoneId/of "GMT-5")])`, `NAME`},
	"Period":        {`(def NAME (Period/of 1 2 3))`, `NAME`},
	"Formatter": {`(def NAME [DateTimeFormatter/ISO_INSTANT (.withZone (DateTimeFormatter/ofPattern "HH") (ZoneId/of "+03:00")) (java.text.SimpleDateFormat. "yyyy")])`,
		`[(= (NAME 0) DateTimeFormatter/ISO_INSTANT) (.format (NAME 1) Instant/EPOCH) (.parse (NAME 2) "1999x")]`},
	"Adjuster": {`(def NAME [(TemporalAdjusters/lastDayOfYear) (TemporalAdjusters/dayOfWeekInMonth -2 DayOfWeek/MONDAY)]) nil`, `(map #(.with (LocalDate/of 2024 2 9) %) NAME)`},
	"Exception": {`(defn NAME-f [x] (/ 1 x)) (def NAME [(ex-info "a" {:f inc} (Exception. "b")) (try (NAME-f 0) (catch Exception e e)) (try (lib/odds 1) (catch Exception e e))])`,
		`(map (juxt ex-message ex-data ex-cause class) NAME)`, `(throw (NAME 0))`, `(throw (NAME 1))`, `(throw (NAME 2))`, `(try (throw (NAME 1)) (catch ArithmeticException e (ex-message e)))`},
	"cell":       {`(def NAME (atom 1)) nil`, `(swap! NAME inc)`},
	"Proto":      {`(defn NAME [x] x)`, `(NAME 1)`, `(NAME)`},
	"Origin":     {`(defn NAME [x] (inc x))`, `(NAME :a)`},
	"suspension": {`(def NAME (for [x (range)] (* x x))) nil`, `(take 3 NAME)`, `(take 30 NAME)`},
}

func TestEveryKindOfObjectIsSaved(t *testing.T) {
	err := filepath.WalkDir("internal", func(path string, _ os.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for _, d := range file.Decls {
			if f, ok := d.(*ast.FuncDecl); ok && f.Recv != nil && f.Name.Name == "TypeName" {
				receiver := f.Recv.List[0].Type
				if star, ok := receiver.(*ast.StarExpr); ok {
					receiver = star.X
				}
				if name := fmt.Sprint(receiver); name != "Value" && objects[name] == nil {
					t.Errorf("%s: give %s a form in stdlib/saved.go, and a row in objects", path, name)
				}
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

var savedRows = map[string]any{"rows": []any{map[string]any{"id": 1, "note": strings.Repeat("long ", 20)}, map[string]any{"id": 2}}}

func allKeepings() [][]string {
	all := slices.Clone(keepings)
	for _, turns := range objects {
		all = append(all, turns)
	}
	slices.SortFunc(all, slices.Compare)
	return all
}

func TestSavingChangesNoAnswer(t *testing.T) {
	for i, keeping := range allKeepings() {
		turns := slices.Concat(keeping, keeping[1:])
		for i := range turns {
			turns[i] = strings.NewReplacer("NAME", "x", "OTHER", "*1").Replace(turns[i])
		}
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			if _, err := counting(t, savedLibrary).NewSession().Eval(t.Context(), turns[0], savedRows); err != nil {
				t.Fatalf("%s: %v", turns[0], err)
			}
			checkSaving(t, func() *ptc.Env { return counting(t, savedLibrary) }, savedRows, turns, 0)
		})
	}
}

func TestSavingChangesNoAnswerOfGeneratedSessions(t *testing.T) {
	all := allKeepings()
	for seed := range uint64(*savedSessions) {
		random := rand.New(rand.NewPCG(seed, 0))
		var turns []string
		var defined [][]string
		for range 24 {
			i := random.IntN(min(len(defined)+1, 5))
			if i == len(defined) {
				defined = append(defined, all[random.IntN(len(all))])
				turns = append(turns, defined[i][0])
			} else {
				turns = append(turns, defined[i][random.IntN(len(defined[i]))])
			}
			names := strings.NewReplacer("NAME", fmt.Sprint("x", i), "OTHER", fmt.Sprint("(type x", random.IntN(len(defined)), ")"))
			turns[len(turns)-1] = names.Replace(turns[len(turns)-1])
			if random.IntN(10) == 0 {
				others := []string{`(defn inc [x] (+ x 3))`, `(defn dec [x] (- x 5))`, `(def odd? even?)`, `(map type [*1 *2 *3])`}
				turns = append(turns, others[random.IntN(len(others))])
			}
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			checkSaving(t, func() *ptc.Env { return counting(t, savedLibrary) }, savedRows, turns, seed)
		})
	}
}

// A sample is a folder with a component, an image, and the turns that went before it and may follow it.
type sample struct {
	env    *ptc.Env
	Before []string
	After  [][2]string
}

func openSample(t *testing.T, folder string) (s sample) {
	source, err := os.ReadFile(filepath.Join(folder, "lib.clj"))
	turns, _ := os.ReadFile(filepath.Join(folder, "turns.json"))
	if err = errors.Join(err, json.Unmarshal(turns, &s)); err != nil {
		t.Fatal(err)
	}
	s.env = counting(t, string(source))
	return s
}

func TestStoredSessions(t *testing.T) {
	if *writeSample != "" {
		s := openSample(t, *writeSample)
		saved, err := sessionAfter(t, s.env, s.Before...).Save(t.Context())
		if err = errors.Join(err, os.WriteFile(filepath.Join(*writeSample, "session.bin"), saved, 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	images, _ := filepath.Glob("conformance/stored/session-*/session.bin")
	if len(images) == 0 {
		t.Fatal("there are no samples")
	}
	for _, path := range images {
		s := openSample(t, filepath.Dir(path))
		saved, _ := os.ReadFile(path)
		session, err := s.env.RestoreSession(t.Context(), saved)
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		for _, turn := range s.After {
			if got := verdict(session.Eval(t.Context(), turn[0], nil)); got != turn[1] {
				t.Errorf("%s: %s gives %s, want %s", path, turn[0], got, turn[1])
			}
		}
	}
}

func TestRestoringInAnotherProcess(t *testing.T) {
	const variable = "PTC_TEST_SAVED_SESSION"
	var before, after []string
	for i, keeping := range allKeepings() {
		if source := strings.Join(keeping, " "); !strings.Contains(source, "tool/next") && !strings.Contains(source, "data/") {
			names := strings.NewReplacer("NAME", fmt.Sprint("x", i), "OTHER", "1")
			before, after = append(before, names.Replace(keeping[0])), append(after, names.Replace(keeping[1]))
		}
	}
	answers := func(s *ptc.Session) (all []byte) {
		for _, source := range after {
			all = fmt.Appendln(all, answerOf(s.Eval(t.Context(), source, nil)))
		}
		return all
	}
	env := counting(t, savedLibrary)
	if path := os.Getenv(variable); path != "" {
		saved, _ := os.ReadFile(path)
		s, err := env.RestoreSession(t.Context(), saved)
		if err != nil {
			t.Fatal(err)
		}
		os.Stdout.Write(answers(s))
		return
	}
	s, path := sessionAfter(t, env, before...), filepath.Join(t.TempDir(), "session")
	saved, err := s.Save(t.Context())
	if err = errors.Join(err, os.WriteFile(path, saved, 0o600)); err != nil {
		t.Fatal(err)
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+path)
	if got, err := child.CombinedOutput(); err != nil || !bytes.HasPrefix(got, answers(s)) {
		t.Errorf("%v\n%s", err, got)
	}
}

func wantRefusal(t *testing.T, err error, reason lang.Reason, text string) {
	t.Helper()
	if err == nil || lang.ErrorOf(err).Reason != reason || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want %s with %q", err, reason, text)
	}
}

func TestRestoringRefuses(t *testing.T) {
	env := counting(t, stateful)
	saved, err := sessionAfter(t, env, `(defn f [] (tool/next {})) (def s (for [x (range)] (* x 77))) (first s)`).Save(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	restore := func(env *ptc.Env, saved []byte) error {
		_, err := env.RestoreSession(t.Context(), saved)
		return err
	}
	edited := func(old, with string) []byte {
		body, _ := image.Unseal(saved)
		return image.Seal(bytes.Replace(body, []byte(old), []byte(with), 1), 0)
	}
	for i := range saved {
		changed := slices.Clone(saved)
		changed[i] ^= 1 << (i % 8)
		wantRefusal(t, restore(env, changed), lang.InvalidData, "cannot be restored")
		wantRefusal(t, restore(env, saved[:i]), lang.InvalidData, "cannot be restored")
	}
	wantRefusal(t, restore(env, []byte(`{}`)), lang.InvalidData, "not a saved session")
	wantRefusal(t, restore(env, edited("\n\x01", "\n\x02")), lang.InvalidData, "version 2")
	wantRefusal(t, restore(env, edited("(* x 77)", "(+ x 77)")), lang.InvalidData, "loop this release compiles otherwise")
	wantRefusal(t, restore(env, edited("f [] (", "f [x](")), lang.InvalidData, "compiles the function")
	wantRefusal(t, restore(counting(t, stateful+" "), saved), lang.InvalidData, "other components")

	lib, _ := components.Build(t.Context(), components.Component{ID: "lib", Source: stateful})
	toolless, _ := ptc.New(ptc.Config{Components: lib})
	wantRefusal(t, restore(toolless, saved), lang.UnknownTool, "tool/next")
	withFunc, _ := ptc.New(ptc.Config{Components: lib, Funcs: []ptc.Func{ptc.NewFunc("first", strings.ToUpper)}})
	wantRefusal(t, restore(withFunc, saved), lang.InvalidData, "other funcs")

	s := reopened(t, withFunc, sessionAfter(t, withFunc, `(def fs [first core/first])`))
	if got := verdict(s.Eval(t.Context(), `(map #(% "ab") fs)`, nil)); got != `["AB" "a"]` {
		t.Errorf("a func and the builtin of its name give %s", got)
	}
}

// FuzzRestoreSession gives each image the right checksum, so that the reader itself must find what is wrong.
func FuzzRestoreSession(f *testing.F) {
	env := newEnv(f, ptc.Limits{Timeout: time.Minute, Steps: 100_000})
	for _, keeping := range allKeepings() {
		s := env.NewSession()
		_, _ = s.Eval(f.Context(), strings.ReplaceAll(keeping[0], "NAME", "x"), savedRows)
		saved, _ := s.Save(f.Context())
		body, _ := image.Unseal(saved)
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		_, err := env.RestoreSession(t.Context(), image.Seal(slices.Clone(body), 0))
		if err != nil && strings.Contains(err.Error(), "internal error") {
			t.Fatal(err)
		}
	})
}

// Code that a suspended loop keeps from a component is no turn of the session's, to be compiled again.
func TestALoopOfAComponentOutlivesNewMeanings(t *testing.T) {
	converse(t, counting(t, stateful),
		`(def s (lib/odds (range))) (first s)`, `1`,
		`(defn inc [x] x) nil`, `nil`,
		`(def odd? even?) (take 2 s)`, `[1 3]`,
	)
}

func TestSavingKeepsToTheLimits(t *testing.T) {
	env := newEnv(t, ptc.Limits{Timeout: time.Minute, HeapBytes: 2 << 20})
	save := func(turns ...string) error {
		_, err := sessionAfter(t, env, turns...).Save(t.Context())
		return err
	}
	const big = `(def big (vec (range 30000))) nil`
	wantRefusal(t, save(big, `(def versions (mapv #(subvec big %) (range 1000))) (def z 1)`), lang.MemoryExceeded, "with versions")
	wantRefusal(t, save(`(def a 1) (def tails (let [v (vec (range 30000))] (mapv #(subvec v %) (range 5)))) nil`), lang.MemoryExceeded, "with tails")
	wantRefusal(t, save(`(def deep (reduce (fn [v _] [v]) [] (range 20000))) nil`), lang.DepthExceeded, "in deep")

	// The history gives way, and chains of cells and closures have no depth.
	reopened(t, env, sessionAfter(t, env, `(def big (vec (range 70000))) nil`, `(rest big)`, `(nthrest big 2)`, `(nthrest big 3)`))
	roomy := newEnv(t, ptc.Limits{Timeout: time.Minute, HeapBytes: 32 << 20})
	s := reopened(t, roomy, sessionAfter(t, roomy, `(def s (iterate inc 0)) (def f (reduce (fn [f _] #(inc (f))) (fn [] 0) (range 30000))) (first (drop-while #(< % 50000) s))`))
	if got := verdict(s.Eval(t.Context(), `[(f) (nth s 50005)]`, nil)); got != `[30000 50005]` {
		t.Errorf("got %s", got)
	}

	saved, _ := s.Save(t.Context())
	_, err := env.RestoreSession(t.Context(), saved)
	wantRefusal(t, err, lang.MemoryExceeded, "heap quota")
	few, _ := roomy.WithLimits(ptc.Limits{Steps: 1000})
	_, err = few.RestoreSession(t.Context(), saved)
	wantRefusal(t, err, lang.StepLimitExceeded, "")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err = s.Save(ended); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestKeptDataComesBackFreeOfCharge(t *testing.T) {
	env := newEnv(t, ptc.Limits{Timeout: time.Minute, HeapBytes: 1 << 20})
	s, rows := env.NewSession(), make([]map[string]any, 40_000)
	for i := range rows {
		rows[i] = map[string]any{"id": i, "note": strings.Repeat("x", 100)}
	}
	if _, err := s.Eval(t.Context(), `(def rows data/rows) nil`, map[string]any{"rows": rows}); err != nil {
		t.Fatal(err)
	}
	s = reopened(t, env, reopened(t, env, s))
	if got := verdict(s.Eval(t.Context(), `(+ data/n (count (vec (range 50000))) (:id (last rows)))`, map[string]any{"n": 1})); got != "90000" {
		t.Errorf("got %s", got)
	}
}

// agedSession returns a session that keeps the same after any number of turns.
func agedSession(t testing.TB, env *ptc.Env, turns int) *ptc.Session {
	s := sessionAfter(t, env, `(def rows (mapv (fn [i] {:id i :name (str "row " i)}) (range 1000))) (def calls (atom 0))`)
	for range turns {
		if _, err := s.Eval(t.Context(), `(defn total [] (swap! calls #(mod (inc %) 10)) (reduce + (map :id rows))) (total)`, nil); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func TestAnImageDoesNotGrowWithTheTurns(t *testing.T) {
	env := newEnv(t, ptc.Limits{Timeout: time.Minute})
	young, _ := agedSession(t, env, 100).Save(t.Context())
	old, _ := agedSession(t, env, 1000).Save(t.Context())
	if len(young) == 0 || len(young) != len(old) {
		t.Errorf("the images differ: %d and %d bytes", len(young), len(old))
	}
}

func BenchmarkSavedSession(b *testing.B) {
	env := newEnv(b, ptc.Limits{Timeout: time.Minute})
	for _, turns := range []int{10, 10_000} {
		s := agedSession(b, env, turns)
		saved, _ := s.Save(b.Context())
		b.Run(fmt.Sprint("save/turns=", turns), func(b *testing.B) {
			for b.Loop() {
				if _, err := s.Save(b.Context()); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(len(saved)), "bytes")
		})
		b.Run(fmt.Sprint("restore/turns=", turns), func(b *testing.B) {
			for b.Loop() {
				if _, err := env.RestoreSession(b.Context(), saved); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
