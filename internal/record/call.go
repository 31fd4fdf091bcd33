package record

import (
	"math"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/provider"
)

// maxWireBytes is how much of a body is kept.
const maxWireBytes = 128 << 10

const (
	inputKind  = "capability-input"
	outputKind = "capability-output"
)

// A Callee is a tool under its public name.
type Callee struct {
	Name string
	// Alias and Revision name the installed model that serves an llm-request.
	Alias, Revision string
	// Reserved says that the kernel serves it, and no quota counts its calls.
	Reserved bool
}

// A Call is the record of one capability call under way. A nil *Call records nothing.
// It is the provider.Observer of that call.
type Call struct {
	r      *Recorder
	id     string
	place  Place
	callee Callee
	start  time.Time

	routine     *routine // nil for a provider's
	evaluations int      // of the run, when it began
}

// StartCall records that a call has been let through.
func (r *Recorder) StartCall(place Place, callee Callee) *Call {
	if r == nil {
		return nil
	}
	c := &Call{r: r, place: place, callee: callee, start: time.Now()}
	if callee.Reserved {
		c.routine = r.routine(callee.Name)
	}
	r.mu.Lock()
	r.calls++
	c.id, c.evaluations = "capability-"+strconv.Itoa(r.calls), r.evaluations
	if !callee.Reserved {
		r.allowance.earned++
	}
	r.mu.Unlock()
	r.event(c.routine, "capability-started", canon.Some("alias", callee.Alias), canon.Text("capability_id", c.id), place.environment(),
		canon.Some("installation_revision", callee.Revision), place.mission(), canon.Text("name", callee.Name))
	return c
}

// Stop records how the call ended, and for a model what it used, if it said.
func (c *Call) Stop(ok bool, tokens *provider.Tokens) {
	if c == nil {
		return
	}
	c.r.mu.Lock()
	if c.callee.Reserved && c.r.evaluations > c.evaluations { // it ran a program
		c.r.allowance.promote(c.routine)
	}
	c.r.mu.Unlock()
	c.r.event(c.routine, "capability-stopped", canon.Some("alias", c.callee.Alias), canon.Text("capability_id", c.id), millisecondsSince(c.start),
		c.place.environment(), canon.Some("installation_revision", c.callee.Revision), c.place.mission(), canon.Some("model", c.callee.Alias).If(!ok),
		canon.Text("name", c.callee.Name), canon.Text("status", status(ok)), canon.Raw("usage", tokensJSON(tokens)))
}

func status(ok bool) string {
	if ok {
		return "ok"
	}
	return "error"
}

func tokensJSON(t *provider.Tokens) []byte {
	if t == nil {
		return nil
	}
	count := func(key string, n uint64) canon.Member { return canon.Int(key, int64(min(n, math.MaxInt64))) }
	var cost []byte
	if t.TotalCost != nil {
		cost = canon.AppendFloat(nil, *t.TotalCost)
	}
	return canon.Object(count("cache_creation", t.CacheCreation), count("cache_read", t.CacheRead),
		count("input", t.Input), count("output", t.Output), canon.Raw("total_cost", cost))
}

// Input keeps the call's arguments, in canonical JSON. The recorder must be private.
func (c *Call) Input(arguments []byte, turn Turn) {
	c.inspect(inputKind, canon.Member{},
		turn.members(canon.Text("name", c.callee.Name), canon.Some("alias", c.callee.Alias), c.place.environment(), canon.Raw("arguments", arguments))...)
}

// Output keeps the envelope that answered the call. The recorder must be private.
func (c *Call) Output(ok bool, envelope []byte) {
	what := entry{kind: outputKind, correlation: canon.Object(canon.Text("capability_id", c.id)), call: c.id, status: status(ok)}
	c.r.keep(what, canon.Text("name", c.callee.Name), c.place.environment(), c.place.mission(), canon.Raw("result", envelope))
}

// ObserveModel keeps how a model's endpoint answered. The recorder must be private.
func (c *Call) ObserveModel(x provider.ModelExchange) {
	c.r.keep(entry{kind: "model-exchange", correlation: canon.Object(canon.Text("capability_id", c.id)), call: c.id, extra: true},
		canon.Text("request_hash", x.RequestHash), canon.Int("http_status", x.Status).If(x.Status != 0),
		canon.Some("finish_reason", x.FinishReason), c.r.wireBody("request", x.Request), c.r.wireBody("response", x.Response))
}

// wireBody keeps the start of a body as text, for it need not be JSON.
func (r *Recorder) wireBody(key string, body []byte) canon.Member {
	if body == nil {
		return canon.Member{}
	}
	n := min(len(body), maxWireBytes)
	for back := 1; back < utf8.UTFMax && n < len(body) && !utf8.RuneStart(body[n]); back++ {
		n--
	}
	text := provider.Redact(body[:n], r.unmistakableSecrets()...) // here it is known that the end may be inside a credential
	return canon.Raw(key, canon.Object(canon.Text("text", string(text)), canon.Int("bytes", len(body)), canon.Bool("truncated", n < len(body))))
}

// ObserveMCP keeps the messages that a call exchanged with its server. The recorder must be private.
func (c *Call) ObserveMCP(x provider.MCPExchange) {
	for i, message := range [...][]byte{x.Request, x.Response} {
		if message == nil {
			continue
		}
		body, err := canon.JSON(message)
		if err != nil {
			body = canon.AppendString(nil, string(message))
		}
		c.inspect([...]string{"mcp-request", "mcp-response"}[i], canon.Int("request_id", x.RequestID),
			canon.Text("transport", x.Transport), canon.Raw("body", body))
	}
}

func (c *Call) inspect(kind string, correlate canon.Member, payload ...canon.Member) {
	c.r.keep(entry{kind: kind, correlation: canon.Object(canon.Text("capability_id", c.id), correlate), call: c.id}, append(payload, c.place.mission())...)
}
