package javatime

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/ptc/ptc/internal/core/value"
)

// A Zone is a ZoneId: a region with its rules, or a fixed offset.
type Zone struct {
	id     string
	rules  *time.Location // nil if the offset is fixed
	offset int
}

// ZoneSize is the bytes of a Zone, without the rules, which all programs share.
const ZoneSize = 48

// FixedZone returns the ZoneOffset so many seconds east of UTC.
func FixedZone(offset int) *Zone { return &Zone{id: offsetText(offset), offset: offset} }

// regions holds the zones that have been loaded, of which there are some 600.
var regions = sync.OnceValue(func() *sync.Map { return new(sync.Map) })

// ZoneOf returns the zone with an id such as Europe/Oslo, UTC, +02:00 or GMT-5.
func ZoneOf(id string) (*Zone, bool) {
	if id == "UTC" || id == "GMT" {
		return &Zone{id: strings.Clone(id)}, true
	}
	prefix := ""
	if strings.HasPrefix(id, "UTC") || strings.HasPrefix(id, "GMT") {
		prefix = id[:3]
	}
	s := scanner{rest: id[len(prefix):]}
	if offset := s.looseOffset(); s.done() {
		if prefix != "" && offset == 0 {
			return ZoneOf(prefix)
		}
		return &Zone{id: prefix + offsetText(offset), offset: offset}, true
	}
	if known, ok := regions().Load(id); ok {
		return known.(*Zone), true
	}
	if !isRegionName(id) {
		return nil, false
	}
	id = strings.Clone(id)
	rules, err := time.LoadLocation(id)
	if err != nil {
		return nil, false
	}
	zone := &Zone{id: id, rules: rules}
	regions().Store(id, zone)
	return zone, true
}

const regionBytes = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_+-/"

// isRegionName guards time.LoadLocation, which takes a name as a path. Each part starts with a
// capital and has no dot, so none leaves the zone database or names the machine's own zone.
func isRegionName(id string) bool {
	if len(id) > 40 || id == "Local" || strings.Trim(id, regionBytes) != "" {
		return false
	}
	for part := range strings.SplitSeq(id, "/") {
		if part == "" || part[0] < 'A' || part[0] > 'Z' {
			return false
		}
	}
	return !strings.EqualFold(id, "localtime")
}

// looseOffset reads Z, +h, +hh, +hhmm or +hh:mm, and any seconds.
func (s *scanner) looseOffset() int {
	if s.skip("Z") {
		return 0
	}
	sign := s.sign()
	hours, _ := s.digits(1, 2)
	seconds := hours * Hour
	for _, unit := range [...]int{Minute, 1} {
		next := *s
		next.skip(":")
		if n, _ := next.digits(2, 2); !next.bad && n < 60 {
			*s, seconds = next, seconds+n*unit
		}
	}
	s.require(sign != 0 && seconds <= 18*Hour)
	return sign * seconds
}

func offsetText(seconds int) string {
	if seconds == 0 {
		return "Z"
	}
	sign := "+"
	if seconds < 0 {
		sign, seconds = "-", -seconds
	}
	text := fmt.Sprintf("%s%02d:%02d:%02d", sign, seconds/Hour, seconds%Hour/Minute, seconds%Minute)
	return strings.TrimSuffix(text, ":00")
}

func (z *Zone) isOffset() bool { return z.id == "Z" || z.id[0] == '+' || z.id[0] == '-' }

// OffsetAt returns the seconds east of UTC at so many seconds into 1970.
func (z *Zone) OffsetAt(seconds int64) int {
	if z.rules == nil {
		return z.offset
	}
	_, offset := time.Unix(seconds, 0).In(z.rules).Zone()
	return offset
}

// Offset returns the seconds by which t's clock is ahead of UTC.
func (t Time) Offset() int {
	if t.Zone == nil {
		return 0
	}
	return t.Zone.OffsetAt(t.Seconds)
}

// In returns the same moment in a zone.
func (t Time) In(zone *Zone) Time {
	t.Class, t.Zone = ZonedDateTime, zone
	return t
}

// At returns the moment at which the clocks of a zone show what t's does. A time that they skip is
// moved forward. Of one that they repeat it is the earlier, unless t has the offset of the later.
func (t Time) At(zone *Zone) Time { return t.local().resolve(zone, t) }

func (t Time) resolve(zone *Zone, like Time) Time {
	before, after := zone.OffsetAt(t.Seconds-Day), zone.OffsetAt(t.Seconds+Day)
	fits := func(offset int) bool { return zone.OffsetAt(t.Seconds-int64(offset)) == offset }
	offset := before
	if fits(after) && (!fits(before) || like.Zone != nil && like.Offset() == after) {
		offset = after
	}
	t.Seconds -= int64(offset)
	return t.In(zone)
}

// TypeName implements value.Object.
func (*Zone) TypeName() string { return "java.time.ZoneId" }

// Print implements value.Object.
func (z *Zone) Print() (prefix, text, suffix string) { return "#java[java.time.ZoneId ", z.id, "]" }

// Trace implements value.Object.
func (*Zone) Trace(w *value.Walker) { w.Add(ZoneSize) }

// Compare implements value.Ordered.
func (z *Zone) Compare(other value.Object) (order int, ordered bool) {
	o, ok := other.(*Zone)
	if !ok {
		return 0, false
	}
	return cmp.Compare(z.id, o.id), true
}

// Hash implements value.Ordered.
func (z *Zone) Hash() (hash uint64) {
	for _, c := range z.id {
		hash = 31*hash + uint64(c)
	}
	return hash
}

// IsSummerTime reports whether t, which has a zone, is on daylight saving time.
func (t Time) IsSummerTime() bool { return t.Zone.rules != nil && t.UTC().In(t.Zone.rules).IsDST() }

// abbreviation returns the letters for t's region, such as CET. For many the database has
// only an offset, such as -03, where Java has letters: these are those of the largest.
func (t Time) abbreviation() string {
	name, _ := t.UTC().In(t.Zone.rules).Zone()
	switch t.Zone.id + name {
	case "America/Sao_Paulo-03":
		return "BRT"
	case "America/Argentina/Buenos_Aires-03":
		return "ART"
	case "America/Bogota-05":
		return "COT"
	case "America/Lima-05":
		return "PET"
	case "Europe/Istanbul+03":
		return "TRT"
	case "Asia/Riyadh+03":
		return "AST"
	case "Asia/Dubai+04":
		return "GST"
	case "Asia/Kathmandu+0545":
		return "NPT"
	case "Asia/Bangkok+07", "Asia/Ho_Chi_Minh+07":
		return "ICT"
	case "Asia/Singapore+08":
		return "SGT"
	case "Asia/Kuala_Lumpur+08":
		return "MYT"
	}
	return name
}
