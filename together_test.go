package ptc_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ptc/ptc"
)

var pausedSessions = flag.Int("paused-sessions", 25, "how many generated sessions to pause, save and restore")

// Each write has a number of its own, which a failed turn does not give back.
const shopTurn = `
	(def serial (atom 0))
	(defn pay [] (:n (tool/pay {:n (+ (* 1000000 data/turn) (swap! serial inc))})))
	(defn page [n] (let [r (tool/look {:n n})] {:rows [(:n r) (:at r)] :next (when (< n 30) (inc n))}))
	(def rows (mapcat :rows (iteration page :initk 20 :kf :next)))
	(def receipts (repeatedly pay))
	(def draws (map (fn [i] [i (rand-int 1000) (System/currentTimeMillis)]) (range)))
	(def once (delay [(pay) (rand)]))
	(def cached (memoize (fn [x] [x (pay)])))
	(def total (atom 0.00M))
	(def dice (Random.))
	(def text (StringBuilder.))
	(def kept nil)
	(defmulti settle :kind)
	(defmethod settle :default [_] (pay))
	nil`

// A _ stands for an expression.
var (
	shopLeaves = []string{
		`(pay)`, `(vec (take 3 rows))`, `(nth rows (rand-int 30))`, `(count rows)`, `(first receipts)`, `(nth receipts 2)`, `(nth draws (rand-int 5))`,
		`@once`, `(realized? once)`, `(cached (rand-int 3))`, `(cached (take 2 (range)))`, `(swap! total + 0.10M (pay))`, `@total`, `(settle {:kind :card})`,
		`(.nextInt dice 100)`, `(str (.append text (pay)))`, `(random-uuid)`, `(shuffle [1 2 3 4])`, `(Instant/now)`, `(LocalDate/now)`, `(System/nanoTime)`,
		`(java.util.Date.)`, `(Math/random)`, `(Thread/sleep 1)`, `kept`, `*1`, `*2`, `(tool/raw {})`, `(.plusSeconds (:at (tool/look {:n 5})) 1)`,
		`(with-precision 3 (/ (bigdec (pay)) 7))`, `(tool/look {:n 13})`, `(/ 1 0)`, `(do (def receipts (rest receipts)) nil)`,
	}
	shopForms = []string{
		`[_ _]`, `(do (println _) _)`, `(pmap (fn [i] [i _]) (range 3))`, `(pmap (fn [i] (when (odd? i) _)) (take 10 (range)))`, `(pcalls (fn [] _) (fn [] _))`,
		`(try _ (catch Exception e [(ex-message e) _]))`, `(try _ (catch Exception e e))`, `(try _ (finally (println _)))`, `(with-out-str (prn _))`,
		`(take 2 (repeatedly (fn [] _)))`, `(take 2 (for [i (range) :let [v _]] [i v]))`, `(lazy-seq [_])`, `(force (delay _))`,
		`(do (def kept _) nil)`, `(do (def once (delay _)) nil)`, `(do (def kept (take 2 (repeatedly (fn [] [(pay) (rand)])))) nil)`,
		`(swap! (atom 0) (fn [x] _))`, `(into [] (comp (map (fn [x] _)) (take 2)) (range))`, `(sort-by (fn [x] (hash (pr-str _))) [1 2])`,
		`(frequencies [_ _])`, `(if (< (rand) 0.1) (fail _) _)`, `(if (< (rand) 0.1) (return _) _)`, `(loop [i 0 all []] (if (< i 2) (recur (inc i) (conj all _)) all))`,
		`(do (defmethod settle :card [m] [(pay) (rand-int 9)]) _)`, `(str/replace "ab" #"\w" (fn [s] (str (count (pr-str _)))))`,
	}
)

func aShopTurn(r *rand.Rand, depth int) string {
	if depth == 0 {
		return shopLeaves[r.IntN(len(shopLeaves))]
	}
	parts := strings.Split(shopForms[r.IntN(len(shopForms))], "_")
	for i := range len(parts) - 1 {
		parts[i] += aShopTurn(r, r.IntN(depth))
	}
	return strings.Join(parts, "")
}

// playShop returns what each turn shows. If it pauses, it does so before every call, and goes on in a restored session.
func playShop(t *testing.T, turns []string, pauses bool) (answers []string, w *till) {
	w, ticks := new(till), int64(0)
	c := w.config()
	c.Limits.ToolCalls, c.Resumable = 5000, pauses
	c.Hooks.Seed = func(context.Context) uint64 { ticks++; return uint64(ticks) }
	c.Hooks.Now = func(context.Context) time.Time { ticks++; return time.Unix(ticks*100_000, ticks) }
	w.asks = func(ptc.ToolCall) bool { return pauses }
	env := envOf(t, c)
	s := env.NewSession()
	for i, source := range turns {
		r, err := s.Eval(t.Context(), source, map[string]any{"turn": i})
		for r.Status == ptc.Suspended {
			p := stored(t, err)
			s = reopened(t, env, s)
			r, err = s.Resume(t.Context(), p, approveAll(p)...)
		}
		text, _ := json.Marshal(r.Value)
		answers = append(answers, fmt.Sprint(answerOf(r, err), r.Usage.ToolCalls, string(text)))
	}
	return answers, w
}

func TestPausingAndRestoringChangeNoTurn(t *testing.T) {
	for seed := range uint64(*pausedSessions) {
		r, turns := rand.New(rand.NewPCG(seed, 5)), []string{shopTurn}
		for range 6 {
			turns = append(turns, aShopTurn(r, 3))
		}
		want, plain := playShop(t, turns, false)
		got, w := playShop(t, turns, true)
		for i := range want {
			if got[i] != want[i] {
				t.Errorf("seed %d, after\n%s\ngot  %.900s\nwant %.900s", seed, strings.Join(turns[1:i+1], "\n"), got[i], want[i])
				break
			}
		}
		// A call that a failed pmap gives up may or may not go out, so only repeats count.
		writes := slices.DeleteFunc(w.sortedCalls(), func(call string) bool { return !strings.HasPrefix(call, "pay") })
		if len(slices.Compact(slices.Clone(writes))) != len(writes) || !slices.Equal(w.prints, plain.prints) {
			t.Errorf("seed %d: wrote %v, and printed %q for %q", seed, writes, w.prints, plain.prints)
		}
	}
}
