package query

import (
	"cmp"
	"crypto/sha256"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/record/saved"
)

// A turn is one model call.
type turn struct {
	*item
	request struct {
		System   jsontext.Value   `json:"system"`
		Messages []jsontext.Value `json:"messages"`
	}
	response struct {
		Status string `json:"status"`
		Value  fields `json:"value"`
	}
	stream, number int // from 1; both 0 if its stream is in doubt
	known          int // how many of its messages the turn before it accounts for
	generated      []*item
}

// A history is the hash of a list of messages, so that a prefix is found in one look-up.
type history [sha256.Size]byte

// then returns h with one more message, whose empty members do not count: clients differ in sending them.
func (h history) then(message []byte) history {
	var f fields
	if json.Unmarshal(message, &f) == nil {
		maps.DeleteFunc(f, func(_ string, v jsontext.Value) bool {
			return slices.Contains([]string{"null", `""`, "[]"}, string(v))
		})
		message = f.json()
	}
	if canonical, err := canon.JSON(message); err == nil {
		message = canonical
	}
	return sha256.Sum256(append(h[:], message...))
}

func (t *turn) assistant() []byte {
	if t.response.Status != saved.OK {
		return []byte("null")
	}
	v := t.response.Value
	return canon.Object(canon.Text("role", "assistant"), canon.Raw("content", v["content"]), canon.Raw("tool_calls", v["tool_calls"]))
}

// follow returns the turns that t may continue: those whose messages and reply
// are the longest proper prefix of its own messages. It adds t to ended.
func (t *turn) follow(ended map[history][]*turn) (earlier []*turn) {
	var h history
	for i, message := range t.request.Messages {
		if found := ended[h]; found != nil {
			earlier, t.known = found, i
		}
		h = h.then(message)
	}
	if t.response.Status == saved.OK {
		h = h.then(t.assistant())
		ended[h] = append(ended[h], t)
	}
	// Our records say which agent asked, which settles a tie between parallel ones.
	if agent := string(t.fields["conversation"]); agent != "" && len(earlier) > 1 {
		if i := slices.IndexFunc(earlier, func(e *turn) bool { return string(e.fields["conversation"]) == agent }); i >= 0 {
			return earlier[i : i+1]
		}
	}
	return earlier
}

// A talk is a run's model calls, sorted into streams.
type talk struct {
	streams   [][]*turn
	ambiguous [][]byte
}

func streamID(n int) string { return "stream-" + strconv.Itoa(n) }

func (s *Source) conversation(r *saved.Run) []byte {
	all, whole := gather(r).converse(), !r.Cut()
	named := make([][]byte, len(all.streams))
	for i, stream := range all.streams {
		named[i] = canon.Object(canon.Text("stream_id", streamID(i+1)), canon.Raw("turns", canon.Array(stream, (*turn).json)))
		whole = whole && !slices.ContainsFunc(stream, func(t *turn) bool { return t.second == 0 })
	}
	return canon.Object(s.whole(whole && all.ambiguous == nil,
		list("streams", named), list("ambiguous", all.ambiguous), canon.Bool("ambiguous?", all.ambiguous != nil))...)
}

func (p *private) converse() *talk {
	programs := map[string][]*item{}
	for _, program := range p.programs {
		programs[program.text("source")] = append(programs[program.text("source")], program)
	}
	var streams [][]*turn
	var doubtful [][]byte
	ended := map[history][]*turn{}
	for _, call := range p.models {
		t := &turn{item: call}
		// A workflow may send, and a fixture answer, any shape. What does not fit counts as empty.
		_ = json.Unmarshal(call.fields["arguments"], &t.request)
		_ = json.Unmarshal(call.fields["result"], &t.response)
		switch earlier := t.follow(ended); {
		case earlier == nil:
			streams = append(streams, nil)
			t.stream, t.number = len(streams), 1
		case len(earlier) == 1 && earlier[0].stream > 0:
			t.stream, t.number = earlier[0].stream, earlier[0].number+1
		default:
			doubtful = append(doubtful, canon.Object(t.or("capability_id", "null"),
				canon.Int("request_sequence", t.first), canon.Text("reason", "ambiguous_predecessor")))
			continue
		}
		t.generated, streams[t.stream-1] = t.claim(programs), append(streams[t.stream-1], t)
	}
	return &talk{streams, doubtful}
}

// claim takes out of programs those that t's reply holds: of each source, the first that ran after it.
func (t *turn) claim(programs map[string][]*item) (generated []*item) {
	var calls []struct {
		Args      jsontext.Value `json:"args"`
		Arguments jsontext.Value `json:"arguments"`
		Function  fields         `json:"function"`
	}
	_ = json.Unmarshal(t.response.Value["tool_calls"], &calls) // there may be none
	for _, call := range calls {
		given := cmp.Or(string(call.Args), string(call.Arguments), string(call.Function["arguments"]))
		if strings.HasPrefix(given, `"`) { // JSON within JSON
			_ = json.Unmarshal([]byte(given), &given)
		}
		var args fields
		_ = json.Unmarshal([]byte(given), &args)
		source := args.text("program")
		if i := slices.IndexFunc(programs[source], func(p *item) bool { return p.first > t.second }); i >= 0 {
			generated, programs[source] = append(generated, programs[source][i]), slices.Delete(programs[source], i, i+1)
		}
	}
	return generated
}

func (t *turn) json() []byte {
	var added, feedback [][]byte
	for _, message := range t.request.Messages[t.known:] {
		var f fields
		added = append(added, message)
		if json.Unmarshal(message, &f) == nil && f.text("role") == "tool" {
			feedback = append(feedback, message)
		}
	}
	outcome := t.response.Status
	if t.second > 0 && outcome != saved.OK {
		outcome = saved.Failed
	}
	return canon.Object(canon.Int("turn", t.number), t.or("capability_id", "null"),
		canon.Int("request_sequence", t.first), canon.Raw("response_sequence", t.fields["output_sequence"]),
		fields{"system": t.request.System}.or("system", "null"), list("messages_added", added), list("feedback", feedback),
		canon.Raw("assistant", t.assistant()), canon.Raw("response", t.fields["result"]), t.response.Value.or("tokens", "null"),
		canon.TextOrNull("outcome", outcome), items("generated", t.generated))
}
