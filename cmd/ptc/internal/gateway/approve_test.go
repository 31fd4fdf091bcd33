package gateway

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// eachVersion runs a test with the protocol that asks by requests, and with the one that asks by results.
func eachVersion(t *testing.T, test func(t *testing.T, version string)) {
	t.Parallel()
	for _, version := range []string{"2025-11-25", "2026-07-28"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			test(t, version)
		})
	}
}

// approve sends the second tool what a reply says to, with more members.
func (c *user) approve(reply, more string) string {
	c.t.Helper()
	_, arguments, _ := strings.Cut(reply, "exactly this:\n")
	arguments, _, _ = strings.Cut(arguments, "\n")
	return c.call(c.t.Context(), approveName, json.RawMessage(strings.TrimSuffix(arguments, "}")+more+"}"))
}

func TestAProgramPausesBeforeAWrite(t *testing.T) {
	t.Parallel()
	d := newDepot(t)
	c := d.connect(nil, "")
	list, _ := c.ListTools(t.Context(), nil)
	if len(list.Tools) != 2 || !*list.Tools[0].Annotations.DestructiveHint || *list.Tools[1].Annotations.DestructiveHint {
		t.Fatalf("the tools are %+v", list.Tools)
	}
	first := c.expect(c.eval(`(def order (tool/shop.get_order {:id 1})) (println "found")
		(pmap #(tool/shop.refund {:id %}) [1 2]) (run! #(tool/shop.notify {:id %}) [3 4 5]) :done`),
		`paused: …2 calls…{"calls":[{"tool":"shop.refund","arguments":{"id":1}},{"tool":"shop.refund","arguments":{"id":2}}]}`)
	d.expect(`get_order {"id":1}`)

	c.converse(`order`, "! error: unbound_var…")
	c.expect(c.approve(strings.Replace(first, `"id":2`, `"id":9`, 1), ""), "! Nothing ran…")
	second := c.expect(c.approve(first, ""), `paused: …"shop.notify"…2 writes sent…`)
	c.expect(c.approve(first, ""), "! Nothing ran…")
	d.expect(`refund {"id":1}`, `refund {"id":2}`)

	c.expect(c.approve(second, `,"also_later_calls":true`), "printed:\nfound\nvalue: :done\n5 writes sent…")
	d.expect(`notify {"id":3}`, `notify {"id":4}`, `notify {"id":5}`)
	c.converse(`order`, `{"id" 1}`, `(tool/shop.notify {:id 6})`, "paused: …") // the approval was that program's
	d.expect()
}

func TestAnApprovalIsNotForWhatTheProgramHasBecome(t *testing.T) {
	t.Parallel()
	d := newDepot(t)
	c := d.connect(nil, "")
	c.eval(`(def id 1)`)
	paused := c.eval(`(tool/shop.refund {:id id})`)
	c.eval(`(def id 2)`)
	c.expect(c.approve(paused, ""), "! error: journal_mismatch…send it again…")
	d.expect()
}

func TestLongArgumentsAreShownInBrief(t *testing.T) {
	t.Parallel()
	d := newDepot(t)
	c := d.connect(nil, "")
	paused := c.expect(c.eval(`(count (:text (tool/shop.notify {:text (apply str (repeat 50000 "é")) :id 7})))`), `paused: …[100000 bytes in all, sha256 …"id":7…`)
	if len(paused) > 2000 {
		t.Errorf("the reply has %d bytes", len(paused))
	}
	c.expect(c.approve(paused, ""), "50000\n…")
}

func TestThePersonIsAskedByElicitation(t *testing.T) {
	eachVersion(t, func(t *testing.T, version string) {
		d := newDepot(t)
		var questions []string
		c := d.connect(&mcp.ClientOptions{ElicitationHandler: func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			questions = append(questions, r.Params.Message)
			if strings.Contains(r.Params.Message, `shop.refund {"id":2}`) {
				return &mcp.ElicitResult{Action: "decline"}, nil
			}
			return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"all": strings.Contains(r.Params.Message, "notify")}}, nil
		}}, version)
		c.converse(`(run! #(tool/shop.notify {:id %}) [7 8 9]) (mapv #(try (tool/shop.refund {:id %}) (catch Exception _ :no)) [1 2])`,
			`[{"id" 1} :no]`+"\n4 writes sent…1 call failed:\n"+`- tool/shop.refund {"id":2}: …did not approve it`)
		d.expect(`notify {"id":7}`, `notify {"id":8}`, `notify {"id":9}`, `refund {"id":1}`)
		if len(questions) != 3 {
			t.Errorf("it asked %q", questions)
		}
		got := c.eval(`(count (mapv #(tool/shop.refund {:id %}) (range 20 32)))`)
		if strings.HasPrefix(got, "paused") { // where a request may ask only so often
			got = c.approve(got, "")
		}
		c.expect(got, "12\n12 writes sent…")
	})
}

func TestWritesCanBeSettledInAdvance(t *testing.T) {
	t.Parallel()
	d := newDepot(t)
	d.connect(nil, "", "--allow-writes=other.*,shop.not*").converse(`(tool/shop.notify {:id 1})`, `{"id" 1}…`, `(tool/shop.refund {:id 1})`, "paused…")
	d.expect(`notify {"id":1}`)
	c := d.connect(nil, "", "--read-only")
	c.converse(`(tool/shop.get_order {:id 1}) (tool/shop.refund {:id 1})`, "! error: tool_error…read-only…")
	d.expect(`get_order {"id":1}`)
	if tool := c.tool(); !tool.Annotations.ReadOnlyHint || strings.Contains(tool.Description, "refund") {
		t.Errorf("%+v\n%s", tool.Annotations, tool.Description)
	}
}
