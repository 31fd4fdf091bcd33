package evalproto

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/machine"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/lang"
)

// The bounds of a request, and of a data file.
const (
	MaxBytes = 64 << 20
	maxNodes = 5_000_000
)

type request struct {
	ID      jsontext.Value `json:"id"`
	Source  *string        `json:"source"`
	Data    jsontext.Value `json:"data"`
	Session *string        `json:"session"`
	Close   bool           `json:"close"`
	Check   bool           `json:"check"`
	Schema  jsontext.Value `json:"schema"`
	Limits  struct {
		TimeoutMS *int64 `json:"timeout_ms"`
		HeapBytes *int64 `json:"heap_bytes"`
		Steps     *int64 `json:"steps"`
	} `json:"limits"`
}

type server struct {
	ceilings meter.Limits
	sessions map[string]*machine.Session
}

// Serve answers each line of in with a line on out, until in ends. A request
// gets no more than ceilings allows; a zero field there is no ceiling.
func Serve(ctx context.Context, in io.Reader, out io.Writer, ceilings meter.Limits) error {
	s := server{ceilings, map[string]*machine.Session{}}
	for lines := bufio.NewReaderSize(in, 64<<10); ; {
		line, err := readLine(lines)
		if line = bytes.TrimPrefix(line, []byte(jsondoc.BOM)); len(bytes.TrimSpace(line)) > 0 {
			if _, err := out.Write(s.answer(ctx, line).Line()); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// readLine reads a whole line, and keeps no more of it than shows that it is too long.
func readLine(r *bufio.Reader) (line []byte, err error) {
	for {
		piece, err := r.ReadSlice('\n')
		if len(line) <= MaxBytes {
			line = append(line, piece...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

func (s *server) answer(ctx context.Context, line []byte) Reply {
	var r request
	reply, err := s.handle(ctx, line, &r)
	if err != nil {
		reply = failure(&lang.Error{Reason: "invalid_request", Message: err.Error()})
	}
	reply.ID = r.ID
	return reply
}

func (s *server) handle(ctx context.Context, line []byte, r *request) (Reply, error) {
	if err := r.decode(line); err != nil {
		return Reply{}, err
	}
	var session *machine.Session
	if r.Session != nil {
		session = cmp.Or(s.sessions[*r.Session], machine.NewSession())
	}
	reply := Reply{Status: eval.OK, Printed: "nil", Value: jsontext.Value("null")}
	if r.Source != nil {
		data, err := ParseData(ctx, r.Data)
		if err != nil {
			return Reply{}, fmt.Errorf("data: %w", err)
		}
		if p := (Program{Source: *r.Source, Data: data, Limits: s.limits(r)}); !r.Check {
			reply = Eval(ctx, session, p)
		} else if reply, err = Check(ctx, session, Program{Source: p.Source, Limits: p.Limits}, r.Schema); err != nil {
			return Reply{}, fmt.Errorf("schema: %w", err)
		}
	}
	if r.Close {
		delete(s.sessions, *r.Session)
	} else if r.Session != nil {
		s.sessions[*r.Session] = session
	}
	return reply, nil
}

func (r *request) decode(line []byte) error {
	if len(line) > MaxBytes {
		return fmt.Errorf("the line is longer than %d bytes", MaxBytes)
	}
	lenient := jsontext.AllowDuplicateNames(true) // in data, as json/parse-string is
	if err := json.Unmarshal(line, r, lenient, json.RejectUnknownMembers(true)); err != nil {
		var only struct {
			ID jsontext.Value `json:"id"`
		}
		_ = json.Unmarshal(line, &only, lenient) // it may come after the fault
		r.ID = only.ID
		return reword(err, line)
	}
	for _, limit := range [...]*int64{r.Limits.TimeoutMS, r.Limits.HeapBytes, r.Limits.Steps} {
		if limit != nil && *limit <= 0 {
			return errors.New("a limit must be a positive integer")
		}
	}
	if r.Schema.Kind() == 'n' {
		r.Schema = nil
	}
	switch {
	case r.Schema != nil && !r.Check:
		return errors.New(`"schema" needs "check": true`)
	case r.Close && r.Session == nil:
		return errors.New(`"close" needs a "session"`)
	case (!r.Close || r.Check) && r.Source == nil:
		return errors.New(`"source" is missing`)
	}
	return nil
}

// reword keeps Go's type names out of a decoding error.
func reword(err error, line []byte) error {
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return jsondoc.NotJSONLine(line, e.ByteOffset)
	}
	e, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok || e.JSONPointer == "":
		return errors.New("a request is a JSON object")
	case errors.Is(err, json.ErrUnknownName):
		return fmt.Errorf("%s is not a field of a request", value.Clip(string(e.JSONPointer), 80))
	}
	switch e.JSONPointer {
	case "/source", "/session":
		return fmt.Errorf("%s must be a string", e.JSONPointer)
	case "/close", "/check":
		return fmt.Errorf("%s must be true or false", e.JSONPointer)
	case "/limits":
		return errors.New("/limits must be an object")
	}
	return fmt.Errorf("%s must be a positive integer, in plain digits", e.JSONPointer)
}

func (s *server) limits(r *request) meter.Limits {
	choose := func(asked *int64, byDefault, ceiling int64) int64 {
		return min(*cmp.Or(asked, &byDefault), cmp.Or(ceiling, math.MaxInt64))
	}
	return meter.Limits{
		Timeout:   Milliseconds(choose(r.Limits.TimeoutMS, eval.DefaultTimeout.Milliseconds(), s.ceilings.Timeout.Milliseconds())),
		HeapBytes: choose(r.Limits.HeapBytes, eval.DefaultHeapBytes, s.ceilings.HeapBytes),
		Steps:     choose(r.Limits.Steps, math.MaxInt64, s.ceilings.Steps),
	}
}

// Milliseconds returns ms as a Duration, or a century if it is more.
func Milliseconds(ms int64) time.Duration {
	const century = 100 * 365 * 24 * time.Hour
	return time.Duration(min(ms, century.Milliseconds())) * time.Millisecond
}

// ParseData returns the frozen map of a JSON object. No text, or null, is no data.
func ParseData(ctx context.Context, text []byte) (value.Value, error) {
	if text == nil {
		return value.Nil, nil
	}
	h := value.NewHeap(ctx, meter.Limits{})
	v, err := codec.ParseJSON(h, string(text), codec.ParseOptions{MaxNodes: maxNodes})
	switch {
	case err != nil:
		return value.Nil, err
	case !v.Is(value.KindMap) && !v.IsNil():
		return value.Nil, errors.New("it must be a JSON object, whose key k becomes data/k")
	}
	return v, h.Freeze(v)
}
