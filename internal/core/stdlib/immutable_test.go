package stdlib_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/lang"
	"github.com/ptc/ptc/vm"
)

// heldValues are made at run time, many by edits that leave room to grow in place.
const heldValues = `(def held [
	(conj [3 1] 2) (reduce conj [] (range 70 0 -1)) (pop (vec (range 40))) (subvec (vec (range 9)) 1 7)
	(assoc {:a [1]} :b {:c 2}) (reduce #(update %1 %2 conj %2) {} (range 40)) (conj #{1} :a) (into #{} (range 40))
	(mapv #(hash-map :a % :b [%]) [2 1]) (mapv #(conj [%] 0) [:b :a]) (conj [] :a) (conj [:b] :c)
	(str "b" "a") :a 0 1 2 nil conj assoc into merge pop identity vector #(conj % 9) (map identity)])
(def before (pr-str held))
(defn survives? [f & picks]
	(try (let [result (apply f (map held picks))]
	       (reduce conj result [[:z 1] [:y 2]]))
	     (catch Exception e nil))
	(= before (pr-str held)))
(count held)`

// TestNoBuiltinChangesAHeldValue also edits each result, which may share parts with the arguments.
func TestNoBuiltinChangesAHeldValue(t *testing.T) {
	session := vm.NewSession(vm.WithLimits(vm.Limits{Timeout: time.Minute, Steps: 1 << 20}))
	result, err := session.Eval(t.Context(), heldValues, lang.Value{})
	if err != nil {
		t.Fatal(err)
	}
	count, _ := result.Value.Int64()
	random := rand.New(rand.NewPCG(1, 2))
	for _, topic := range stdlib.Table().Topics() {
		for _, b := range topic.Builtins {
			for try := 0; try < 120 && b.Fn != nil; try++ {
				n := 1 + try%4
				if !b.Accepts(n) {
					continue
				}
				var call strings.Builder
				for range n {
					fmt.Fprint(&call, " ", random.Int64N(count))
				}
				source := "(survives? " + b.Name + call.String() + ")"
				result, err := session.Eval(t.Context(), source, lang.Value{})
				if e := lang.ErrorOf(err); e == nil && !result.Value.Truthy() || e != nil && e.Reason == lang.InternalError {
					t.Fatalf("%s: got %s, %v", source, result.Value, err)
				}
			}
		}
	}
}
