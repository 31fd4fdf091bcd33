package canon

import (
	"slices"
	"strconv"
	"strings"
)

// A Member is one key of an object that is being written. The zero Member is left out.
type Member struct {
	key    string
	text   string
	number int64
	raw    []byte
	kind   memberKind
}

type memberKind uint8

const (
	absentMember memberKind = iota
	textMember
	intMember
	boolMember
	rawMember
)

// Text is a member whose value is a string.
func Text(key, s string) Member { return Member{key: key, text: s, kind: textMember} }

// Some is Text, but left out if s is empty.
func Some(key, s string) Member { return Text(key, s).If(s != "") }

// TextOrNull is Text, but null if s is empty.
func TextOrNull(key, s string) Member {
	if s == "" {
		return Raw(key, []byte("null"))
	}
	return Text(key, s)
}

// Int is a member whose value is an integer.
func Int[N ~int | ~int64](key string, n N) Member {
	return Member{key: key, number: int64(n), kind: intMember}
}

// Bool is a member whose value is true or false.
func Bool(key string, b bool) Member {
	return Member{key: key, text: strconv.FormatBool(b), kind: boolMember}
}

// Raw is a member whose value is already canonical JSON. It is left out if that is empty.
func Raw(key string, json []byte) Member {
	return Member{key: key, raw: json, kind: rawMember}.If(len(json) > 0)
}

// If leaves m out unless present is true.
func (m Member) If(present bool) Member {
	if !present {
		return Member{}
	}
	return m
}

// Object returns the object of members, whose keys must differ. It reorders them.
func Object(members ...Member) []byte {
	slices.SortFunc(members, func(a, b Member) int { return strings.Compare(a.key, b.key) })
	return Ordered(members...)
}

// Ordered is Object for a format that fixes the order of its keys, and so is not canonical.
func Ordered(members ...Member) []byte {
	size := 2
	for i := range members {
		size += len(members[i].key) + len(members[i].text) + len(members[i].raw) + 8
	}
	return appendOrdered(make([]byte, 0, size), members)
}

// appendOrdered appends the object of members, in their order.
func appendOrdered(dst []byte, members []Member) []byte {
	dst = append(dst, '{')
	empty := len(dst)
	for i := range members {
		m := &members[i]
		if m.kind == absentMember {
			continue
		}
		if len(dst) > empty {
			dst = append(dst, ',')
		}
		dst = append(AppendString(dst, m.key), ':')
		switch m.kind {
		case textMember:
			dst = AppendString(dst, m.text)
		case intMember:
			dst = strconv.AppendInt(dst, m.number, 10)
		default:
			dst = append(append(dst, m.text...), m.raw...)
		}
	}
	return append(dst, '}')
}

// Array returns the array of what write makes of each item.
func Array[T any](items []T, write func(T) []byte) []byte {
	dst := []byte{'['}
	for i, item := range items {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(dst, write(item)...)
	}
	return append(dst, ']')
}

// Strings returns an array of strings.
func Strings(items []string) []byte {
	return Array(items, func(s string) []byte { return AppendString(nil, s) })
}

// Counts returns an object of integers.
func Counts(counts map[string]int) []byte {
	members := make([]Member, 0, len(counts))
	for key, n := range counts {
		members = append(members, Int(key, n))
	}
	return Object(members...)
}
