package record

import (
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/provider"
)

// maxWireBytes is how much of a body is kept.
const maxWireBytes = 128 << 10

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
	r     *Recorder
	event CapabilityStopped // filled in as the call goes
	start time.Time

	routine     *routine // nil for a provider's
	evaluations int      // of the run, when it began
}

// StartCall records that a call has been let through.
func (r *Recorder) StartCall(place Place, callee Callee) *Call {
	if r == nil {
		return nil
	}
	c := &Call{r: r, start: time.Now()}
	c.event.CapabilityStarted = CapabilityStarted{Where: place.where(), Name: callee.Name, Alias: callee.Alias, Revision: callee.Revision}
	if callee.Reserved {
		c.routine = r.routine(callee.Name)
	}
	r.mu.Lock()
	r.calls++
	c.event.ID, c.evaluations = "capability-"+strconv.Itoa(r.calls), r.evaluations
	if !callee.Reserved {
		r.allowance.earned++
	}
	r.mu.Unlock()
	r.event(c.routine, &c.event.CapabilityStarted)
	return c
}

// Retried says, before Stop, how often a model's request was sent again.
func (c *Call) Retried(n int) {
	if c != nil {
		c.event.Retries = n
	}
}

// Stop records how the call ended, and for a model what it used, if it said.
func (c *Call) Stop(ok bool, tokens *provider.Tokens) {
	if c == nil {
		return
	}
	c.r.mu.Lock()
	if c.routine != nil && c.r.evaluations > c.evaluations { // it ran a program
		c.r.allowance.promote(c.routine)
	}
	c.r.mu.Unlock()
	c.event.Status, c.event.DurationMS, c.event.Tokens = status(ok), time.Since(c.start).Milliseconds(), tokens
	if !ok {
		c.event.Model = c.event.Alias
	}
	c.r.event(c.routine, &c.event)
}

// Finished says, before Stop, why a model's reply ended.
func (c *Call) Finished(reason string) {
	if c != nil {
		c.event.FinishReason = reason
	}
}

func status(ok bool) string {
	if ok {
		return "ok"
	}
	return "error"
}

func (c *Call) about() Correlation { return Correlation{CapabilityID: c.event.ID} }

// Input keeps the call's arguments, in canonical JSON. The recorder must be private.
func (c *Call) Input(arguments []byte, turn Turn) {
	input := &CapabilityInput{Where: c.event.Where, Turn: turn, Name: c.event.Name, Alias: c.event.Alias, Arguments: arguments}
	c.r.keep(entry{payload: input, about: c.about()})
}

// Output keeps the envelope that answered the call. The recorder must be private.
func (c *Call) Output(ok bool, envelope []byte) {
	output := &CapabilityOutput{Where: c.event.Where, Name: c.event.Name, Result: envelope}
	c.r.keep(entry{payload: output, about: c.about(), status: status(ok)})
}

// ObserveModel keeps how a model's endpoint answered. The recorder must be private.
func (c *Call) ObserveModel(x provider.ModelExchange) {
	var attempts []ModelAttempt
	if len(x.Attempts) > 1 || len(x.Attempts) == 1 && x.Attempts[0].Wait > 0 {
		for _, a := range x.Attempts {
			attempts = append(attempts, ModelAttempt{HTTPStatus: a.Status, WaitMS: a.Wait.Milliseconds()})
		}
	}
	c.r.keep(entry{about: c.about(), payload: &ModelExchange{
		Attempts: attempts, HeldMS: x.Held.Milliseconds(), Unchecked: x.Unchecked,
		RequestHash: x.RequestHash, HTTPStatus: x.Status, FinishReason: x.FinishReason,
		Request: c.r.wireBody(x.Request), Response: c.r.wireBody(x.Response),
	}})
}

// wireBody keeps the start of a body as text, for it need not be JSON.
func (r *Recorder) wireBody(body []byte) *Body {
	if body == nil {
		return nil
	}
	n := min(len(body), maxWireBytes)
	for back := 1; back < utf8.UTFMax && n < len(body) && !utf8.RuneStart(body[n]); back++ {
		n--
	}
	text := provider.Redact(body[:n], r.unmistakableSecrets()...) // here it is known that the end may be inside a credential
	return &Body{Text: string(text), Bytes: len(body), Truncated: n < len(body)}
}

// ObserveMCP keeps the messages that a call exchanged with its server. The recorder must be private.
func (c *Call) ObserveMCP(x provider.MCPExchange) {
	about := c.about()
	about.RequestID = encode(x.RequestID)
	mission := c.event.Mission
	if x.Request != nil {
		c.r.keep(entry{about: about, payload: &MCPRequest{Mission: mission, Transport: x.Transport, Body: messageJSON(x.Request)}})
	}
	if x.Response != nil {
		c.r.keep(entry{about: about, payload: &MCPResponse{Mission: mission, Transport: x.Transport, Body: messageJSON(x.Response)}})
	}
}

// messageJSON makes a message canonical, or a string if it is not JSON.
func messageJSON(message []byte) []byte {
	body, err := canon.JSON(message)
	if err != nil {
		return canon.AppendString(nil, string(message))
	}
	return body
}
