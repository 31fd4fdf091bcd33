package record

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/provider"
)

// declared returns, by name, a way to make each type as a reader does.
func declared(t *testing.T) map[string]func() any {
	all := map[string]func() any{}
	for _, e := range events {
		all[e.EventType()] = func() any { return NewEvent(e.EventType()) }
	}
	for _, r := range records {
		all[r.RecordType()] = func() any { return NewPayload(r.RecordType()) }
	}
	if len(all) != len(events)+len(records) {
		t.Fatal("two types have one name")
	}
	return all
}

// fill sets all that v holds to something other than zero.
func fill(v reflect.Value) {
	switch p := v.Addr().Interface().(type) {
	case *jsontext.Value:
		*p = jsontext.Value(`{"a":[1.0]}`)
		return
	case *time.Time:
		*p = time.Unix(1, 2).UTC()
		return
	case *[]provider.Capability:
		*p = []provider.Capability{{Name: "t", InputSchema: []byte("{}")}}
		return
	}
	switch v.Kind() {
	case reflect.String:
		v.SetString("é\x1f\"<")
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(v.Index(0))
		fill(v.Index(1))
	case reflect.Map:
		item := reflect.New(v.Type().Elem()).Elem()
		fill(item)
		v.Set(reflect.MakeMap(v.Type()))
		for _, key := range []string{"b", "a", "a b"} {
			v.SetMapIndex(reflect.ValueOf(key), item)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i))
		}
	default:
		v.Set(reflect.ValueOf(7).Convert(v.Type()))
	}
}

func TestEveryTypeReadsBack(t *testing.T) {
	for name, empty := range declared(t) {
		full, read := empty(), empty()
		fill(reflect.ValueOf(full).Elem())
		for _, text := range [][]byte{encode(empty()), encode(full)} {
			if canonical, err := canon.JSON(text); err != nil || string(canonical) != string(text) {
				t.Errorf("%s is not canonical (%v): %s", name, err, text)
			}
		}
		if err := json.Unmarshal(encode(full), read, json.RejectUnknownMembers(true)); err != nil || !reflect.DeepEqual(read, full) {
			t.Errorf("%s (%v):\nwrote %s\nread  %s", name, err, encode(full), encode(read))
		}
	}
}

func TestEveryTypeIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/evidence.md")
	if err != nil {
		t.Fatal(err)
	}
	for name := range declared(t) {
		if !strings.Contains(string(page), "`"+name+"`") {
			t.Errorf("docs/evidence.md does not name %s", name)
		}
	}
}

// Free JSON is where a payload could hide, so an event has it only where it is known to hold none.
func TestEventsAreClosed(t *testing.T) {
	var open []string
	var visit func(reflect.Type, string)
	visit = func(of reflect.Type, name string) {
		switch kind := of.Kind(); {
		case kind == reflect.Uint8 || kind == reflect.Interface:
			open = append(open, name)
		case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map:
			visit(of.Elem(), name)
		case kind == reflect.Struct:
			for f := range of.Fields() {
				visit(f.Type, of.Name()+"."+f.Name)
			}
		}
	}
	for _, e := range events {
		visit(reflect.TypeOf(e), e.EventType())
		if _, both := e.(Payload); both {
			t.Errorf("%s is also a payload", e.EventType())
		}
	}
	if want := []string{"RunStarted.Snapshots", "RunStarted.Overrides", "RunStarted.Profile", "WorkflowAnnotation.Data"}; !slices.Equal(open, want) {
		t.Errorf("got %v, want %v", open, want)
	}
}
