package gateway

import (
	"testing"
	"time"
)

func TestOnlyAReadMayGiveNilForAnOptionalArgument(t *testing.T) {
	t.Parallel()
	d := newDepot(t)
	d.connect(nil, "", "--allow-writes").converse(
		`(def none (json/parse-string "null")) (tool/shop.get_order {:id 1 :text none})`, `{"id" 1}`,
		`(tool/shop.get_order {"id" none :Text none})`, `{}`,
		`(tool/shop.refund {:id none})`, "! error: …")
	d.expect(`get_order {"id":1}`, `get_order {}`)
}

func TestOldReadsAreNotUsed(t *testing.T) {
	t.Parallel()
	for age, want := range map[time.Duration]int{time.Minute: 1, time.Hour: 0} {
		c := &client{kept: &reads{failedAt: time.Now().Add(-age), answers: map[string][]byte{"get {}": []byte("1")}}}
		if got := len(c.readsFor(newProgram("", true)).earlier); got != want {
			t.Errorf("after %v, %d answers are used", age, got)
		}
	}
}
