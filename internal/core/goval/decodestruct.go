package goval

import (
	"reflect"
	"slices"

	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// fieldFor returns the index of the field that a key finds, or -1.
func (p *plan) fieldFor(name string) int {
	i, ok := p.byName[name]
	if !ok && len(name) <= maxSharedName {
		i, ok = p.byName[value.Folded(name)]
	}
	if !ok {
		return -1
	}
	return i
}

func (d *decoder) structure(v value.Value, target reflect.Value, p *plan, depth int) bool {
	if !v.Is(value.KindMap) {
		return d.misfit(v, target)
	}
	d.h.Tick(len(p.fields) / 4)
	isSet := make([]bool, len(p.fields))
	stray, hasStray := "", false
	view, hold := d.h.InOrder(v)
	defer d.h.Drop(hold)
	keys, vals := d.h.Entries(view)
	for at, key := range keys {
		name, ok := d.keyText(key)
		if !ok {
			return false
		}
		switch i := p.fieldFor(name); {
		case i < 0 && d.isStrict:
			d.refuse("does not exist; the keys there are %v", p.names)
			return d.within(name)
		case i < 0:
			stray, hasStray = name, true
		case isSet[i]:
			d.refuse("is given under two spellings")
			return d.within(name)
		case !d.field(vals[at], target, p.fields[i], depth):
			return d.within(name)
		default:
			isSet[i] = true
		}
	}
	if hasStray {
		return d.checkStray(stray, p, isSet)
	}
	for i, f := range p.fields {
		if d.isStrict && !isSet[i] && !f.isOptional {
			d.refuse("is missing")
			return d.within(f.name)
		}
	}
	return true
}

// checkStray lets a key find no field only if every field has a key, since it is otherwise likely to be misspelt.
func (d *decoder) checkStray(stray string, p *plan, isSet []bool) bool {
	var unset []string
	for i, name := range p.names {
		if !isSet[i] {
			unset = append(unset, name)
		}
	}
	if len(unset) == 0 {
		return true
	}
	likely := unset[max(slices.Index(unset, fault.Nearest(stray, unset)), 0)]
	d.refuse("finds no field, while the field %s gets no key", likely)
	return d.within(stray)
}

func (d *decoder) field(v value.Value, target reflect.Value, f *field, depth int) bool {
	if v.IsNil() && f.isOptional && !f.plan().takesNil {
		return true
	}
	for _, i := range f.index {
		if target.Kind() == reflect.Pointer {
			if target.IsNil() && !target.CanSet() {
				return d.refuse("lies in an embedded pointer that is nil and not exported")
			} else if target.IsNil() {
				target.Set(reflect.New(target.Type().Elem()))
			}
			target = target.Elem()
		}
		target = target.Field(i)
	}
	if f.quoted && v.Is(value.KindString) {
		if inner, err := codec.ParseJSON(d.h, v.Text(), codec.ParseOptions{}); err == nil {
			v = inner
		}
	}
	if !target.CanSet() {
		return d.refuse("is an embedded struct that is not exported")
	}
	return d.into(v, target, f.plan(), depth)
}
