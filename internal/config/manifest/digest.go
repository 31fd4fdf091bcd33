package manifest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/core/canon"
)

// The kinds of record in the content digest.
const (
	manifestRecord = iota + 1
	sourceRecord
	libraryRecord
	inputContractRecord
	resultContractRecord
	dependenciesRecord
	overrideRecord
)

// ContentDigest identifies the application's documents, whatever their layout
// and whatever the input. It needs ReadFiles, and o if that has been applied.
func (m *Manifest) ContentDigest(o *bundle.Override) string {
	records := []canon.Record{{Kind: manifestRecord, Payload: m.withoutInput()}}
	add := func(kind byte, name string, payload []byte) {
		if payload != nil {
			records = append(records, canon.Record{Kind: kind, Name: name, Payload: payload})
		}
	}
	for _, e := range m.Environments() {
		for i, c := range e.Components {
			name, kind := "workflow/"+c.ID, byte(sourceRecord)
			if e.Name != "" {
				name = "mission/" + e.Name + "/" + c.ID
			}
			if i >= len(e.local) {
				kind = libraryRecord
			}
			add(kind, name, []byte(c.Source))
			add(dependenciesRecord, name, typed(decode(canon.Strings(slices.Compact(slices.Sorted(slices.Values(c.Dependencies)))))))
			if o != nil && o.Target.Mission == e.Name && o.ComponentID == c.ID {
				add(overrideRecord, name, typed(decode(identity(o))))
			}
		}
	}
	add(inputContractRecord, "input", m.InputContract.saved)
	add(resultContractRecord, "result", m.ResultContract.saved)
	return "sha256:" + canon.Frame("ptc.application-content.v2", records)
}

// DocumentDigest identifies the manifest alone, whatever its layout and its input.
func (m *Manifest) DocumentDigest() string { return canon.Sum(m.withoutInput()) }

func (m *Manifest) withoutInput() []byte {
	manifest, _ := decode(m.root.Raw()).(map[string]any)
	manifest["input"] = map[string]any{"$ptc_input": "excluded"}
	return typed(manifest)
}

// identity returns an override without its path and provenance.
func identity(o *bundle.Override) []byte {
	return canon.Object(
		canon.Raw("target", canon.Object(canon.Text("environment", o.Target.Environment), canon.Some("mission", o.Target.Mission))),
		canon.Text("component_id", o.ComponentID), canon.Text("base_source_hash", o.BaseSourceHash), canon.Text("source_hash", o.SourceHash))
}

// decode reads JSON that has been checked, and keeps the text of its numbers.
func decode(checked []byte) (v any) {
	dec := json.NewDecoder(bytes.NewReader(checked))
	dec.UseNumber()
	_ = dec.Decode(&v)
	return v
}

// typed writes v with the type of each part spelled out, so that no JSON
// library's idea of a number can change a digest.
func typed(v any) []byte {
	tagged := func(tag string, payload []byte) []byte { return fmt.Appendf(nil, `["%s",%s]`, tag, payload) }
	switch v := v.(type) {
	case bool:
		return tagged("boolean", fmt.Append(nil, v))
	case string:
		return tagged("string", canon.AppendString(nil, v))
	case json.Number:
		if v == "-0" {
			v = "0"
		}
		if !strings.ContainsAny(string(v), ".eE") {
			return tagged("integer", canon.AppendString(nil, string(v)))
		}
		f, _ := v.Float64()
		return tagged("float64", fmt.Appendf(nil, `"%016x"`, math.Float64bits(f)))
	case []any:
		return tagged("array", canon.Array(v, typed))
	case map[string]any:
		return tagged("object", canon.Array(slices.Sorted(maps.Keys(v)), func(key string) []byte {
			return fmt.Appendf(nil, "[%s,%s]", canon.AppendString(nil, key), typed(v[key]))
		}))
	}
	return []byte(`["null"]`)
}
