package catalog

import (
	"strings"

	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
)

// callOf returns a call of a tool with its required arguments.
func callOf(name string, input schema) string {
	const most = 12
	var pairs []string
	for _, f := range input.fields() {
		if !f.required {
			break
		} else if len(pairs) == most {
			pairs = append(pairs, "…")
			break
		}
		pairs = append(pairs, f.key()+" "+f.placeholder())
	}
	return "(" + Prefix + name + " {" + strings.Join(pairs, " ") + "})"
}

// placeholder stands for a value of s in a call.
func (s schema) placeholder() string {
	const fewValues = 4
	values := s.list("enum")
	if len(values) == 0 || len(values) > fewValues {
		name, _ := s.words["type"].(string)
		return kindName(name)
	}
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = literal(v)
	}
	return strings.Join(texts, "|")
}

const (
	argumentsHead = "  Arguments"
	// A schema may refer to itself, so a page ends at a depth and a size.
	deepestField = 4
	sectionBytes = 12 << 10
)

// Doc returns all that a model needs to call t. lastAnswer is the outline of one, or "".
func (t *Tool) Doc(m *meter.Meter, lastAnswer string) (string, error) {
	input, _ := readSchema(m, t.Input)
	output, err := readSchema(m, t.Output)
	if err != nil {
		return "", err
	}
	p := &page{meter: m, schemaBytes: len(t.Input) + len(t.Output)}
	p.line(callOf(t.Name, input))
	if text := strings.TrimSpace(value.Clip(t.Description, sectionBytes)); text != "" {
		p.line("  " + strings.ReplaceAll(text, "\n", "\n  "))
	}
	if t.Effect == "read" {
		p.line("  It only reads.")
	} else {
		p.line("  It may change something.")
	}
	if _, objects := input.typeText(0); hasFields(objects) {
		p.line(argumentsHead + ":")
		p.section(objects, true)
	} else {
		p.line(argumentsHead + ": none are declared.")
	}
	if t.Enveloped {
		p.line("  It gives {:status :ok :value RESULT}, or {:status :error :kind k :reason r}.")
	}
	p.result(output, lastAnswer)
	return strings.ToValidUTF8(strings.TrimSuffix(p.String(), "\n"), "\ufffd"), m.Err()
}

// Documented returns the tool/… name that text is the Doc of, or "".
func Documented(text string) string {
	ref, _, _ := strings.Cut(text, " ")
	if !strings.HasPrefix(ref, "("+Prefix) || !strings.Contains(text, "\n"+argumentsHead) {
		return ""
	}
	return ref[1:]
}

func hasFields(objects []schema) bool {
	for _, s := range objects {
		if properties, _ := s.words["properties"].(map[string]any); len(properties) > 0 {
			return true
		}
	}
	return false
}

type page struct {
	strings.Builder
	meter       *meter.Meter
	schemaBytes int
	end         int // of the section that is being written
}

func (p *page) line(text string) {
	if p.meter.Scan(len(text)) == nil && p.meter.Alloc(3*len(text)) == nil {
		p.WriteString(text + "\n")
	}
}

func (p *page) result(output schema, lastAnswer string) {
	kind, objects := output.typeText(0)
	isVague := !hasFields(objects) && (strings.HasSuffix(kind, "any") || strings.HasSuffix(kind, "map") || kind == "vector")
	switch {
	case !isVague:
		p.line("  Result: " + kind)
		p.section(objects, false)
	case lastAnswer == "":
		p.line("  Result: its shape is not declared, and it has not answered yet. After a call, doc shows the outline of the answer.")
	default:
		p.line("  Result: its shape is not declared. Its last answer was " + lastAnswer)
	}
}

func (p *page) section(objects []schema, isInput bool) {
	p.end = p.Len() + sectionBytes
	if !p.fields(objects, 1, isInput) {
		p.line("    … (more is declared)")
	}
}

// fields gives each a line, and reports whether there was room for all.
func (p *page) fields(objects []schema, depth int, isInput bool) bool {
	indent := strings.Repeat("  ", 1+depth)
	for i, object := range objects {
		if i > 0 {
			p.line(indent + "or:")
		}
		if p.Len() > p.end || p.meter.Scan(p.schemaBytes) != nil {
			return false
		}
		for _, f := range object.fields() {
			if p.Len() > p.end || p.meter.Step(64) != nil {
				return false
			}
			kind, inner := f.typeText(0)
			p.line(indent + f.key() + " " + value.Clip(kind, 2000) + f.notes(isInput))
			if depth < deepestField && !p.fields(inner, depth+1, isInput) {
				return false
			}
		}
	}
	return true
}

func (f field) notes(isInput bool) (text string) {
	switch {
	case !f.required:
		text = ", optional"
	case isInput:
		text = ", required"
	}
	for _, keyword := range [...]string{"default", "format", "pattern", "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"} {
		if v, has := f.words[keyword]; has && isInput {
			text += ", " + keyword + " " + literal(v)
		}
	}
	if description, _ := f.words["description"].(string); description != "" {
		text += ". " + oneLine(value.Clip(description, 1000))
	}
	return text
}
