// Package image writes values as bytes, and reads them back so that no program can tell the copy from the original.
//
// The stream says what each value means, and nothing of blocks or hashes, so later releases can read it.
// A value is a tag and what the table below lists for it. Counts are unsigned varints, and integers signed ones.
//
// Every value but nil, a boolean and a small number gets the next number once it is complete, and is
// afterwards written as that number. So shared parts are written once, and come back shared.
//
// Plain data needs nothing more: see AppendData. Anything else is a Form, whose meaning belongs to the caller.
package image

import (
	"encoding/binary"
	"errors"
	"hash/crc32"

	"github.com/ptc/ptc/internal/core/javatime"
	"github.com/ptc/ptc/internal/core/value"
)

// The tags. They are stored, so a new one goes last.
const (
	tagNil = iota
	tagFalse
	tagTrue
	tagInt       // integer
	tagFloat     // 8 bytes of IEEE 754, the lowest first
	tagAgain     // the number of an earlier value
	tagString    // count, UTF-8
	tagKeyword   // the same
	tagSymbol    // the same
	tagBigInt    // twice the count, plus 1 if negative; the magnitude's bytes, the highest first
	tagDecimal   // scale, and the unscaled integer as for tagBigInt
	tagVector    // count, items
	tagList      // the same
	tagEntry     // key, value
	tagEntryList // the same, for an entry that is seen as a list
	tagSet       // order, count, members
	tagMap       // order, count, each key and its value
	tagRow       // order, count, keys, values: a map whose keys get the next number among those of rows
	tagRowAgain  // the number of earlier keys, values
	tagTime      // class, seconds, nanoseconds, and a zone's id if the class has one
	tagZone      // id
	tagPeriod    // years, months, days
	tagLabel     // type, text
	tagFrozen    // a value that is not billed
	tagForm      // kind, count, parts, count of the later parts
	tagStream    // role, the vector of all its items: a stream or a queue in a key
)

// The orders of a map or set.
const (
	byKey = iota
	asWritten
	sorted
	ranked // the comparator follows
)

// classes numbers the classes of dates for the stream.
var classes = [...]javatime.Class{
	javatime.LocalDate, javatime.Instant, javatime.Duration, javatime.Date, javatime.LocalDateTime,
	javatime.LocalTime, javatime.YearMonth, javatime.OffsetDateTime, javatime.ZonedDateTime,
}

// streamRoles numbers the roles of streams.
var streamRoles = [...]value.Role{value.Stream, value.Queue}

// A Form describes a value that is not plain data.
type Form struct {
	Kind string
	// Parts are what it takes to make the value.
	Parts []value.Value
	// Later are the values that it holds, and can be given once it exists. They wait
	// in a queue, so they may lead back to it, and a chain of any length takes no stack.
	Later []value.Value
}

// Match reports whether parts are as a pattern says, with a letter for each: s for
// a string, i for a small integer, v for a vector, o for an object, and . for anything.
func Match(parts []value.Value, pattern string) bool {
	if len(parts) != len(pattern) {
		return false
	}
	for i, part := range parts {
		letters := [16]byte{value.KindString: 's', value.KindInt: 'i', value.KindVector: 'v', value.KindObject: 'o'}
		if want := pattern[i]; want != '.' && want != letters[part.Kind()] {
			return false
		}
	}
	return true
}

// Why bytes are refused. An error of the meter's is a *fault.Error instead.
var (
	ErrDamaged = errors.New("the bytes are damaged")
	ErrVersion = errors.New("the bytes are in the format of a later release")
)

const (
	dataVersion  = 1
	checksumSize = 4
)

// AppendData appends plain data to dst: a version, the stream, and a checksum. It refuses functions,
// cells, streams and objects other than decimals, dates and labels. Equal values need not give equal bytes.
func AppendData(h *value.Heap, dst []byte, v value.Value) ([]byte, error) {
	defer h.Release(h.Hold(v))
	w := NewWriter(h, append(dst, dataVersion))
	if err := w.Write(v); err != nil {
		return dst, err
	}
	return Seal(w.Bytes(), len(dst)), nil
}

// ReadData returns the value that AppendData wrote. It is billed to h, and shares no memory with data.
func ReadData(h *value.Heap, data []byte) (value.Value, error) {
	body, ok := Unseal(data)
	switch {
	case !ok || len(body) == 0 || body[0] == 0:
		return value.Nil, ErrDamaged
	case body[0] > dataVersion:
		return value.Nil, ErrVersion
	}
	r := Reader{h: h, rest: body[1:]}
	v, err := r.Read()
	if err == nil && !r.IsDone() {
		return value.Nil, ErrDamaged
	}
	return v, err
}

// Seal appends the checksum of b[start:].
func Seal(b []byte, start int) []byte {
	return binary.LittleEndian.AppendUint32(b, crc32.ChecksumIEEE(b[start:]))
}

// Unseal returns b without its checksum, and reports whether that is right.
func Unseal(b []byte) ([]byte, bool) {
	end := len(b) - checksumSize
	if end < 0 {
		return nil, false
	}
	return b[:end], crc32.ChecksumIEEE(b[:end]) == binary.LittleEndian.Uint32(b[end:])
}
