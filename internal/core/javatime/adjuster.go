package javatime

import (
	"time"

	"github.com/ptc/ptc/internal/core/value"
)

// An Adjuster is a TemporalAdjuster: it finds one day from another.
type Adjuster struct {
	Find func(d time.Time) time.Time
	// What Find was made of, so that it can be made again.
	Start                     string
	Weeks, Direction, Weekday int
}

// TypeName implements value.Object.
func (*Adjuster) TypeName() string { return "java.time.temporal.TemporalAdjuster" }

// Print implements value.Object.
func (*Adjuster) Print() (prefix, text, suffix string) { return "", "#<TemporalAdjuster>", "" }

// Trace implements value.Object.
func (*Adjuster) Trace(w *value.Walker) { w.Add(Size) }
