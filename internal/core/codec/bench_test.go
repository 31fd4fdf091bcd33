package codec

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// orders returns an array of n rows, of about 130 bytes each.
func orders(n int) string {
	g, rows := newGen(1), make([]string, n)
	for i := range rows {
		rows[i] = fmt.Sprintf(`{"id":%d,"customer":"c%04d","sku":"item-%x","status":%q,"region":%q,"qty":%d,"cents":%d,"weight":%v}`,
			100000+i, g.IntN(1100), g.IntN(1<<20), pick(g, "paid", "open", "refunded"), pick(g, "north", "south", "east", "west"),
			1+g.IntN(9), g.IntN(20000), float64(g.IntN(400))/8+0.0625)
	}
	return "[" + strings.Join(rows, ",") + "]"
}

func BenchmarkJSON(b *testing.B) {
	for _, rows := range []int{2000, 160_000} {
		text := orders(rows)
		run := func(name string, prepare func() func() error) {
			b.Run(fmt.Sprint(rows, "/", name), func(b *testing.B) {
				work := prepare()
				b.SetBytes(int64(len(text)))
				b.ReportAllocs()
				for b.Loop() {
					if err := work(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
		run("read", func() func() error {
			return func() error { _, err := ParseJSON(testHeap(), text, ParseOptions{}); return err }
		})
		run("read-encoding-json", func() func() error {
			raw := []byte(text)
			return func() error { return json.Unmarshal(raw, new(any)) }
		})
		run("write", func() func() error {
			v := mustParse(b, text)
			return func() error { _, err := GenerateJSON(testHeap(), v); return err }
		})
		run("write-encoding-json", func() func() error {
			var x any
			if err := json.Unmarshal([]byte(text), &x); err != nil {
				b.Fatal(err)
			}
			return func() error { _, err := json.Marshal(x); return err }
		})
	}
}
