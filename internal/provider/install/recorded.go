package install

import (
	"time"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/record"
)

// MaxRecorded bounds the evaluations under "recorded", and the readings of each.
const MaxRecorded = 2048

// Recorded returns, by their ids, what evaluations are to get in place of the real time and of chance.
func (d *Document) Recorded() map[string]record.Chance {
	if d == nil {
		return nil
	}
	return d.recorded
}

func readChance(_ string, n jsondoc.Node) record.Chance {
	n = n.Object("clock", "seed")
	c := record.Chance{Seed: n.Get("seed").Text(1, 32)}
	for _, item := range n.Get("clock").Items(MaxRecorded) {
		var reading time.Time
		item.Match("a time as in RFC 3339", func(s string) bool { return reading.UnmarshalText([]byte(s)) == nil })
		c.Clock = append(c.Clock, reading)
	}
	return c
}
