package manifest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/contract"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/goval"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/outcome/diag"
)

// The bounds of an input.
const (
	MaxInputBytes = 64 << 20
	maxInputNodes = 5_000_000
)

// Input returns the manifest's own input. Like every input, it is a frozen map
// that meets the input contract.
func (m *Manifest) Input(ctx context.Context) (value.Value, error) {
	if m.input.file.name == "" {
		return m.parseInput(ctx, "input.value", m.input.value, diag.ManifestSource(), nil)
	}
	data, err := m.readFile(m.input.file, diag.InputSource(), MaxInputBytes)
	if err != nil {
		return value.Nil, err
	}
	return m.ParseInput(ctx, m.input.file.name, data)
}

// ReadInput returns the input at path, which starts at the manifest's folder
// if there is such a name there, and otherwise at the working folder.
func (m *Manifest) ReadInput(ctx context.Context, path string) (value.Value, error) {
	if strings.HasPrefix(path, "{") && strings.HasSuffix(path, "}") { // data, so it is not repeated
		return value.Nil, diag.New(diag.ReferenceMissing, "the input must be named by a file, not written out").In(diag.InputSource()).
			WithHint("pipe it in: echo '{…}' | ptc run MANIFEST --input -")
	}
	read := jsondoc.ReadFileOrPipe
	if m.holds(path) {
		read = m.folder.Read
	}
	data, err := read(path, MaxInputBytes)
	if err != nil {
		d := unreadable(err, diag.InputSource())
		if errors.Is(err, fs.ErrNotExist) {
			suggestFile(d.WithHint("it is neither beside the manifest nor in the working folder"), ".", path)
			suggestFile(d, m.folder, path)
		}
		return value.Nil, d
	}
	return m.ParseInput(ctx, path, data)
}

func (m *Manifest) holds(path string) bool {
	return jsondoc.Confined(path) && exists(filepath.Join(string(m.folder), path))
}

// InputFile returns the file that ReadInput reads for path, or "" if that could not be read a second time.
func (m *Manifest) InputFile(path string) string {
	if path == "" || path == "-" || strings.HasPrefix(path, "/dev/") || strings.HasPrefix(path, "/proc/") {
		return ""
	}
	if m.holds(path) {
		path = filepath.Join(string(m.folder), path)
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	return path
}

// StreamInput returns the input that is all of r.
func (m *Manifest) StreamInput(ctx context.Context, name string, r io.Reader) (value.Value, error) {
	data, err := jsondoc.ReadAll(name, r, MaxInputBytes)
	if err != nil {
		return value.Nil, unreadable(err, diag.InputSource())
	}
	return m.ParseInput(ctx, name, data)
}

// GoInput returns the input that Go data stands for, or the manifest's own for nil.
func (m *Manifest) GoInput(ctx context.Context, data any) (value.Value, error) {
	if data == nil {
		return m.Input(ctx)
	}
	text, err := inputJSON(ctx, data)
	switch {
	case ctx.Err() != nil:
		return value.Nil, ctx.Err()
	case errors.Is(err, codec.ErrTooLarge):
		return value.Nil, inputTooLarge()
	case err != nil:
		return value.Nil, diag.New(diag.InputInvalid, "the input has no JSON form: %v", err).In(diag.InputSource())
	}
	return m.ParseInputWith(ctx, text, nil)
}

func inputJSON(ctx context.Context, data any) (text []byte, err error) {
	if raw, ok := data.(json.RawMessage); ok {
		return raw, nil
	}
	defer fault.Recover(&err) // from a MarshalJSON of the caller's
	h := value.NewHeap(ctx, meter.Limits{HeapBytes: 8 * MaxInputBytes})
	v, err := goval.AsJSON(h, data)
	if err != nil {
		return nil, err
	}
	return codec.AppendJSON(h, nil, v, codec.Reply, MaxInputBytes)
}

// ParseInput returns the input in data, which explanations call name.
func (m *Manifest) ParseInput(ctx context.Context, name string, data []byte) (value.Value, error) {
	v, err := m.parseInput(ctx, name, data, diag.InputSource(), nil)
	if broken, ok := errors.AsType[*contract.Violation](err); ok {
		text := bytes.TrimPrefix(data, []byte(jsondoc.BOM))
		line, column := fault.Place{Source: &fault.Source{Text: string(text)}, Offset: offsetOf(broken, text)}.LineColumn()
		why := diag.From(err).Why
		why.Message = fmt.Sprintf("%s:%d:%d%s", name, line, column, strings.TrimPrefix(why.Message, name))
	}
	return v, err
}

// An Edit returns the input that a JSON object holds.
type Edit func(h *value.Heap, object value.Value) (value.Value, error)

// ParseInputWith is ParseInput for text that is no file. With an edit, its object has more in it than the input.
func (m *Manifest) ParseInputWith(ctx context.Context, data []byte, edit Edit) (value.Value, error) {
	if len(data) > MaxInputBytes {
		return value.Nil, inputTooLarge()
	}
	return m.parseInput(ctx, "the input", data, diag.InputSource(), edit)
}

func inputTooLarge() error {
	return diag.New(diag.DocumentLimitExceeded, "the input is more than %d bytes of JSON", MaxInputBytes).In(diag.InputSource())
}

func (m *Manifest) parseInput(ctx context.Context, name string, data []byte, source *diag.Source, edit Edit) (value.Value, error) {
	text := string(bytes.TrimPrefix(data, []byte(jsondoc.BOM)))
	h := value.NewHeap(ctx, meter.Limits{})
	v, err := codec.ParseJSON(h, text, codec.ParseOptions{Strict: true, MaxDepth: jsondoc.MaxDepth, MaxNodes: maxInputNodes})
	if e, ok := errors.AsType[*codec.SyntaxError](err); ok {
		return value.Nil, notInput(e, fault.Place{Source: &fault.Source{Name: name, Text: text}, Offset: e.Offset}, source)
	}
	if err == nil {
		err = h.Freeze(v)
	}
	if err == nil && edit != nil && v.Is(value.KindMap) {
		if v, err = edit(h, v); err != nil {
			return value.Nil, err
		}
		err = h.Freeze(v)
	}
	if err == nil {
		err = m.checkInput(ctx, name, v, len(text), source)
	} else { // an integer of a million bits
		err = diag.New(diag.DocumentLimitExceeded, "%s cannot be loaded: %v", name, err).In(source)
	}
	if ctx.Err() != nil {
		return value.Nil, ctx.Err() // the meter has tripped, so err means nothing
	}
	return v, err
}

// notInput shows no line of the input, which is data.
func notInput(e *codec.SyntaxError, at fault.Place, source *diag.Source) error {
	rules := applicationRules(source, true)
	switch e.Kind {
	case codec.RepeatedKey:
		return rules.Fail(rules.Duplicate, at, "this key is already in its object")
	case codec.TooDeep:
		return rules.Fail(rules.Limit, at, "values nest more than %d deep", jsondoc.MaxDepth)
	case codec.TooManyNodes:
		return rules.Fail(rules.Limit, at, "an input may have %d values", maxInputNodes)
	default:
		return rules.NotJSON(at)
	}
}

// What checking an input against its contract may take.
const (
	checkSteps        = 20_000_000
	checkStepsPerByte = 256
)

func (m *Manifest) checkInput(ctx context.Context, name string, v value.Value, size int, source *diag.Source) error {
	if !v.Is(value.KindMap) {
		return diag.New(diag.InputInvalid, "%s holds a JSON %s, and an input must be an object", name, contract.JSONKind(v)).In(source).
			WithHint(`put it under a key: {"items": …}`)
	}
	c := &m.InputContract
	if c.Schema == nil {
		return nil
	}
	// No run's clock has started, and a pattern or a recursive union can take any time.
	h := value.NewHeap(ctx, meter.Limits{Steps: checkSteps + checkStepsPerByte*int64(size), HeapBytes: 16 * MaxInputBytes})
	violations := c.Schema.Check(h, v, 1)
	if err := h.Err(); err != nil {
		return diag.New(diag.DocumentLimitExceeded, "%s takes too much work to check against %s: %v", name, c.file.name, err).In(source).
			WithHint("simplify the contract's patterns, or give the branches of its unions a const that tells them apart")
	}
	if len(violations) == 0 {
		return nil
	}
	broken := &violations[0]
	declared := broken.Path[:slices.Index(append(slices.Clip(broken.Path), contract.AnyKey), contract.AnyKey)]
	d := diag.New(diag.InputContractFailed, "%s breaks %s: %v", name, c.file.name, broken).In(source).WithPath(declared.Pointer())
	d.Why.Cause = broken
	return d
}

// offsetOf returns where a violation is in the checked JSON that has it. An
// undeclared key is data and is never named, so its place is all that tells of it.
func offsetOf(broken *contract.Violation, text []byte) int {
	dec := jsontext.NewDecoder(bytes.NewBuffer(text))
	next := func() int { return len(text) - len(bytes.TrimLeft(text[dec.InputOffset():], " \t\r\n,:")) }
	// enter goes into an object or array, to just past the first key or before the first item that is wanted.
	enter := func(wanted func(key string, index int) bool) int {
		open, _ := dec.ReadToken()
		for i, isObject := 0, open.Kind() == '{'; ; i++ {
			at, key := next(), jsontext.Null
			if isObject {
				key, _ = dec.ReadToken()
			}
			if wanted(key.String(), i) || dec.SkipValue() != nil {
				return at
			}
		}
	}
	for _, s := range broken.Path {
		if s == contract.AnyKey {
			return next()
		}
		enter(func(key string, index int) bool { return index == s.Index || s.Index < 0 && key == s.Name })
	}
	if broken.Keyword == "additionalProperties" && broken.Keys != nil {
		return enter(func(key string, _ int) bool { return !slices.Contains(broken.Keys.Allowed, key) })
	}
	return next()
}
