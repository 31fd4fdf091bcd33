package stdlib_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// These test that writes to a map agree with reads, whichever way its keys are spelled.
// A key is its source here, such as :a-b or "a_b".

// spellings has the keys that might be taken for each other, a name to a row.
var spellings = [][]string{
	{`:id`, `"id"`},
	{`:user-id`, `:user_id`, `"user-id"`, `"user_id"`},
	{`:a-b-c`, `:a-b_c`, `:a_b-c`, `:a_b_c`, `"a-b-c"`, `"a-b_c"`, `"a_b_c"`},
	{`7`, `"7"`},
}

var allSpellings = slices.Concat(spellings...)

// tries returns the keys that a read of key looks for, in turn.
func tries(key string) []string {
	text := strings.Trim(key, `:"`)
	switch key[0] {
	case '"':
		return []string{key, ":" + text}
	case ':':
		snake := strings.ReplaceAll(text, "-", "_")
		return []string{key, `"` + text + `"`, ":" + snake, `"` + snake + `"`}
	}
	return []string{key}
}

func finds(key, other string) bool { return slices.Contains(tries(key), other) }

type entry struct{ key, val string }

// A model is the entries of a map, in written order.
type model []entry

// find returns the index of the entry that a read finds, or -1.
func (m model) find(key string) int {
	for _, try := range tries(key) {
		if i := slices.IndexFunc(m, func(e entry) bool { return e.key == try }); i >= 0 {
			return i
		}
	}
	return -1
}

func (m model) get(key string) string {
	if i := m.find(key); i >= 0 {
		return m[i].val
	}
	return "nil"
}

func (m model) assoc(key, val string) model {
	m = slices.Clone(m)
	if i := m.find(key); i >= 0 {
		m[i].val = val
		return m
	}
	return append(m, entry{key, val})
}

func (m model) dissoc(key string) model {
	if i := m.find(key); i >= 0 {
		return slices.Delete(slices.Clone(m), i, i+1)
	}
	return m
}

// join merges in one entry. Of two keys that are one, that which both find stays.
func (m model) join(e entry) model {
	finder := slices.IndexFunc(m, func(old entry) bool { return finds(old.key, e.key) })
	if m.find(e.key) >= 0 || finder < 0 {
		return m.assoc(e.key, e.val)
	}
	return slices.Replace(slices.Clone(m), finder, finder+1, e)
}

// String returns the keys and values in turn.
func (m model) String() string {
	var words []string
	for _, e := range m {
		words = append(words, e.key, e.val)
	}
	return strings.Join(words, " ")
}

func (m model) sorted() model {
	return slices.SortedFunc(slices.Values(m), func(a, b entry) int { return strings.Compare(a.key, b.key) })
}

// A trial makes random maps. No two of its values are equal, so each can be followed.
type trial struct {
	*rand.Rand
	t      *testing.T
	values int
}

func eachTrial(t *testing.T, test func(r *trial)) {
	for seed := uint64(0); seed < 1500 && !t.Failed(); seed++ {
		test(&trial{Rand: rand.New(rand.NewPCG(seed, 15)), t: t})
	}
}

func (r *trial) pick(choices ...string) string { return choices[r.IntN(len(choices))] }

func (r *trial) value() string {
	r.values++
	return fmt.Sprint(r.values)
}

// model returns a map with up to so many spellings of each name. Other keys bring it to any size.
func (r *trial) model(most int) (m model) {
	for _, name := range spellings {
		for _, i := range r.Perm(len(name))[:min(r.IntN(most+1), len(name))] {
			m = append(m, entry{name[i], r.value()})
		}
	}
	filler := r.pick(`:k%d`, `"k%d"`, `1%d`)
	for i := range []int{0, 0, 5, 13, 29, 70}[r.IntN(6)] {
		m = append(m, entry{fmt.Sprintf(filler, i), r.value()})
	}
	r.Shuffle(len(m), func(i, j int) { m[i], m[j] = m[j], m[i] })
	return m
}

// source returns a call of a constructor that makes m, and whether that keeps the written order.
func (r *trial) source(m model) (source string, written bool) {
	if len(m) > 0 && r.IntN(2) == 0 {
		return fmt.Sprintf(r.pick(`{%s}`, `(array-map %s)`, `(let [kvs [%s]] (zipmap (take-nth 2 kvs) (take-nth 2 (rest kvs))))`), m), true
	}
	return fmt.Sprintf(r.pick(`(hash-map %s)`, `(sorted-map %s)`, `(update-vals (group-by first (partition 2 [%s])) (comp second first))`), m), false
}

// inTurn returns code that applies steps to the map m. In an accumulator, the VM edits it in place.
func (r *trial) inTurn(steps []string) string {
	var clauses strings.Builder
	for i, step := range steps {
		fmt.Fprintf(&clauses, " %d %s", i, step)
	}
	return fmt.Sprintf(r.pick(
		`(as-> m m %[3]s)`,
		`(reduce (fn [m i] (case i%[2]s)) m (range %[1]d))`,
		`(loop [m m i 0] (if (= i %[1]d) m (recur (case i%[2]s) (inc i))))`,
	), len(steps), clauses.String(), strings.Join(steps, " "))
}

// run returns the entries that code makes of the map m. It checks that each way to read
// them agrees with the model, and that m itself is as it was.
func (r *trial) run(m, code string) (result model, program string) {
	var reads []string
	for _, key := range allSpellings {
		read := r.pick(`(get r %s)`, `(r %s)`, `(get-in r [%s])`, `(let [{v %s} r] v)`, `(second (find r %s))`)
		if key[0] == ':' && r.IntN(2) == 0 {
			read = `(%s r)`
		}
		reads = append(reads, fmt.Sprintf(read, key))
	}
	program = fmt.Sprintf(`(let [m %s before (pr-str m) r %s] [(= before (pr-str m)) %s (vec r)])`, m, code, strings.Join(reads, " "))
	out, err := evalPatiently(r.t, program)
	if err != nil {
		r.t.Fatalf("%s: %v", program, err)
	}
	words := strings.Fields(strings.NewReplacer("[", " ", "]", " ").Replace(out.Value.String()))
	if words[0] != "true" {
		r.t.Errorf("%s changes m", program)
	}
	for pair := range slices.Chunk(words[1+len(reads):], 2) {
		result = append(result, entry{pair[0], pair[1]})
	}
	for i, key := range allSpellings {
		if got, want := words[1+i], result.get(key); got != want {
			r.t.Errorf("%s: %s gives %s of {%s}, want %s", program, reads[i], got, result, want)
		}
	}
	return result, program
}

// expect checks that steps turn one model into another.
func (r *trial) expect(from model, steps []string, want model) {
	source, written := r.source(from)
	got, program := r.run(source, r.inTurn(steps))
	if !written {
		got, want = got.sorted(), want.sorted()
	}
	if !slices.Equal(got, want) {
		r.t.Errorf("%s\n got {%s}\nwant {%s}", program, got, want)
	}
}

func TestConstructorsAreExact(t *testing.T) {
	eachTrial(t, func(r *trial) {
		m := r.model(7)
		r.expect(m, []string{r.pick(`m`, `(update-vals m identity)`, `(update-keys m identity)`, `(walk/postwalk identity m)`)}, m)

		a, b := r.pick(allSpellings...), r.pick(allSpellings...)
		program := fmt.Sprintf(`(let [a %s b %s] (set [(= a b) (= {a 1} {b 1}) (contains? #{a} b) (empty? (disj #{a} b))
			(= 1 (count (conj #{a} b))) (= 1 (count (frequencies [a b]))) (= 1 (count (distinct [a b])))]))`, a, b)
		if got, err := evalPatiently(t, program); err != nil || got.Value.String() != fmt.Sprintf("#{%t}", a == b) {
			t.Errorf("%s: got %s (error: %v)", program, got.Value, err)
		}
	})
}

// write returns a step that sets or removes a key of m, and what it must make of m.
func (r *trial) write(m model) (step string, want model) {
	key, val := r.pick(allSpellings...), r.value()
	old := m.get(key)
	switch r.IntN(4) {
	case 0:
		return fmt.Sprintf(r.pick(`(dissoc m %s)`, `(apply dissoc m [%s])`, `(:in (update {"in" m} :in dissoc %s))`), key), m.dissoc(key)
	case 1:
		return fmt.Sprintf(r.pick(
			`(assoc m %s %s)`, `(assoc-in m [%s] %s)`, `(apply assoc m [%s %s])`, `(reduce-kv assoc m {%s %s})`,
			`(get (assoc-in {"in_it" m} [:in-it %s] %s) "in_it")`,
		), key, val), m.assoc(key, val)
	case 2:
		// The function gives the new value only if it is shown the old one.
		return fmt.Sprintf(r.pick(
			`(update m %s #(when (= %% %s) %s))`, `(update-in m [%s] #(when (= %%1 %%2) %%3) %s %s)`,
			`(first (update-in [m] [0 %s] #(when (= %% %s) %s)))`,
			`(get-in (update-in {"a" {"b" {"c" {"d" m}}}} [:a :b :c :d %s] #(when (= %% %s) %s)) ["a" "b" "c" "d"])`,
		), key, old, val), m.assoc(key, val)
	default:
		to := r.pick(allSpellings...)
		want = m
		if old != "nil" {
			want = m.dissoc(key).assoc(to, old)
		}
		return fmt.Sprintf(`(rename-keys m {%s %s})`, key, to), want
	}
}

func TestWritesAgreeWithReads(t *testing.T) {
	eachTrial(t, func(r *trial) {
		m := r.model(3)
		want, steps := m, make([]string, 1+r.IntN(6))
		for i := range steps {
			steps[i], want = r.write(want)
		}
		r.expect(m, steps, want)
	})
}

var mapMerges = []string{`(merge m %s)`, `(conj m %s)`, `(into m %s)`, `(merge-with (fn [_ new] new) m %s)`, `(reduce merge m [nil %s])`}

func TestMergesJoinKeys(t *testing.T) {
	merges := append([]string{`(into m (seq %s))`, `(into m (map identity) %s)`, `(reduce conj m %s)`, `(conj m (seq %s))`}, mapMerges...)
	eachTrial(t, func(r *trial) {
		m, incoming := r.model(1), r.model(1)
		want := m
		for _, e := range incoming {
			want = want.join(e)
		}
		r.expect(m, []string{fmt.Sprintf(r.pick(merges...), "(array-map "+incoming.String()+")")}, want)
	})
}

func TestMergeWithSeesBothValues(t *testing.T) {
	for _, a := range allSpellings {
		for _, b := range allSpellings {
			want := "[1 2]"
			if finds(a, b) || finds(b, a) {
				want = "[-1]"
			}
			program := fmt.Sprintf(`(vals (merge-with - {%s 1} {%s 2}))`, a, b)
			if got, err := evalPatiently(t, program); err != nil || got.Value.String() != want {
				t.Errorf("%s: got %s (error: %v), want %s", program, got.Value, err, want)
			}
		}
	}
}

// TestMergesKeepOwnKeysApart merges maps that have several spellings of one name.
func TestMergesKeepOwnKeysApart(t *testing.T) {
	eachTrial(t, func(r *trial) {
		m, incoming := r.model(3), r.model(4)
		to, _ := r.source(m)
		from, _ := r.source(incoming)
		got, program := r.run(to, r.inTurn([]string{fmt.Sprintf(r.pick(mapMerges...), from)}))
		for _, e := range incoming {
			if got.get(e.key) != e.val {
				t.Errorf("%s: in {%s}, %s does not find %s", program, got, e.key, e.val)
			}
		}
		for _, old := range m {
			meets := func(e entry) bool { return finds(e.key, old.key) || finds(old.key, e.key) }
			if !slices.ContainsFunc(incoming, meets) && !slices.Contains(got, old) {
				t.Errorf("%s: {%s} has lost %s", program, got, old.key)
			}
		}
	})
}
