package main

import (
	"encoding/json"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A maker returns an input: an object whose keys the programs read. The scale multiplies its size.
type maker func(g *generator, scale int) record

// makers holds the data functions by name. A further group adds its table here.
func makers() map[string]maker {
	all := map[string]maker{}
	maps.Copy(all, wideMakers())
	maps.Copy(all, unseenMakers())
	return all
}

// An input is the data of one workload at one scale.
type input struct {
	json    []byte
	structs *dataset // for the plain Go version; nil if a maker made the data
}

func makeInput(name string, scale int) (input, error) {
	if build, ok := makers()[name]; ok {
		// Each input has its own seed, so that adding one changes no other.
		g := &generator{state: uint64(crc32.ChecksumIEEE([]byte(name)))}
		text, err := json.Marshal(build(g, scale))
		return input{json: text}, err
	}
	d := generate(scale)
	text, err := d.part(name)
	return input{text, d}, err
}

// A record is a JSON object that keeps the order of its keys, which programs can see.
type record []field

type field struct {
	key   string
	value any
}

// newRecord makes so many fields. One that repeats a key replaces the earlier value.
func newRecord(fields int, next func() field) record {
	var r record
	for range fields {
		f := next()
		if i := slices.IndexFunc(r, func(old field) bool { return old.key == f.key }); i >= 0 {
			r[i] = f
		} else {
			r = append(r, f)
		}
	}
	return r
}

func (r record) MarshalJSON() ([]byte, error) {
	members := make([]string, len(r))
	for i, f := range r {
		value, err := json.Marshal(f.value)
		if err != nil {
			return nil, err
		}
		members[i] = strconv.Quote(f.key) + ":" + string(value)
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

// fraction returns n/d with a decimal point even if it is whole, so that every engine reads a float.
func fraction(n, d int) json.Number {
	text := strconv.FormatFloat(float64(n)/float64(d), 'f', -1, 64)
	if n%d == 0 {
		text += ".0"
	}
	return json.Number(text)
}
