package check

import (
	"slices"

	"github.com/ptc/ptc/internal/core/value"
)

// A joiner makes unions. It counts its work, and gives up on a part that takes too much.
type joiner struct{ work, limit int }

// The bounds of one union.
const (
	maxJoinDepth = 8
	maxJoinWork  = 2000
)

// join returns a shape with the values of both. That is a itself if it has them all already.
func (j *joiner) join(a, b *Shape) *Shape {
	j.limit = j.work + maxJoinWork
	return j.shapes(a, b, 0)
}

func (j *joiner) shapes(a, b *Shape, depth int) *Shape {
	switch {
	case a == b || b.kinds == 0 || a == murky:
		return a
	case a.kinds == 0 || b == murky:
		return b
	case a.isUnknown() || b.isUnknown() || depth > maxJoinDepth || j.work > j.limit:
		return unknown
	}
	j.work++
	u := *a
	u.kinds, u.declared = a.kinds|b.kinds, a.declared || b.declared
	switch {
	case !b.may(isName):
	case !a.may(isName):
		u.texts = b.texts
	default:
		u.texts = joinTexts(a.texts, b.texts)
	}
	switch {
	case !b.may(isNumber):
	case !a.may(isNumber):
		u.number = b.number
	case !value.Identical(a.number, b.number):
		u.number = value.Nil
	}
	switch {
	case !b.may(isSeq | isSet):
	case !a.may(isSeq | isSet):
		u.item, u.tuple = b.item, b.tuple
	default:
		u.item, u.tuple = j.shapes(a.item, b.item, depth+1), j.tuples(a.tuple, b.tuple, depth+1)
	}
	switch {
	case !b.may(isMap):
	case !a.may(isMap):
		u.record = b.record
	default:
		u.record = j.records(a.record, b.record, depth+1)
	}
	switch {
	case !b.may(isFunction):
	case !a.may(isFunction):
		u.fn = b.fn
	case a.fn != b.fn:
		u.fn = nil
	}
	if u.isLike(a) {
		return a
	}
	joined := u
	joined.miss = nil
	return &joined
}

// isLike reports whether two shapes are made of the same parts.
func (s *Shape) isLike(o *Shape) bool {
	return s == o || !s.isUnknown() && s.kinds == o.kinds && s.declared == o.declared && s.item == o.item && s.record == o.record && s.fn == o.fn &&
		value.Identical(s.number, o.number) && slices.Equal(s.texts, o.texts) && slices.Equal(s.tuple, o.tuple)
}

func joinTexts(a, b []string) []string {
	if a == nil || b == nil {
		return nil
	}
	for _, t := range b {
		if !slices.Contains(a, t) {
			a = append(slices.Clip(a), t)
		}
	}
	if len(a) > maxTexts {
		return nil
	}
	return a
}

func (j *joiner) tuples(a, b []*Shape, depth int) []*Shape {
	if len(a) != len(b) || a == nil {
		return nil
	}
	items := make([]*Shape, len(a))
	for i := range items {
		items[i] = j.shapes(a[i], b[i], depth)
	}
	return items
}

func (j *joiner) records(a, b *record, depth int) *record {
	if a == b {
		return a
	}
	j.work += len(a.fields) + len(b.fields) + len(a.fields)*len(b.fields)/64
	u := record{fields: slices.Clone(a.fields), rest: a.rest, keys: a.keys, declared: a.declared || b.declared, envelope: a.envelope && b.envelope}
	for i := range u.fields {
		f := &u.fields[i]
		if at := b.index(f.id); at < 0 {
			*f = j.absent(*f, b, depth)
		} else {
			other := &b.fields[at]
			f.shape, f.optional = j.shapes(f.shape, other.shape, depth), f.optional || other.optional
			f.loose, f.keyword = f.loose || other.loose || f.name != other.name, f.keyword || other.keyword
		}
	}
	for _, f := range b.fields {
		if a.index(f.id) < 0 {
			u.fields = append(u.fields, j.absent(f, a, depth))
		}
	}
	if a.rest == nil {
		u.rest, u.keys = b.rest, b.keys
	} else if b.rest != nil {
		u.rest = j.shapes(a.rest, b.rest, depth)
		if a.keys != nil {
			u.keys = j.shapes(a.keys, orUnknown(b.keys), depth)
		}
	}
	switch {
	case len(u.fields) > maxFields:
		return anyMap.record
	case u.rest == a.rest && u.keys == a.keys && u.declared == a.declared && u.envelope == a.envelope && slices.Equal(u.fields, a.fields):
		return a
	}
	return new(u)
}

// absent returns f as it is in a union with a record that does not list it.
func (j *joiner) absent(f field, from *record, depth int) field {
	f.optional = true
	if from.rest != nil {
		f.shape = j.shapes(f.shape, from.rest, depth)
	}
	return f
}
