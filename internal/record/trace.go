package record

import (
	"cmp"
	"maps"
	"slices"
)

// keptBack is the room for events-dropped and run-stopped.
const keptBack = 2

// A trace is the events that one sink has been given.
type trace struct {
	events  int64 // written
	dropped map[string]int

	// What a bounded trace holds back until the run stops.
	held      []heldEvent
	heldLines []byte
	first     load // the event that was written at once
	certain   load // that, and the held events that are not routine
}

type heldEvent struct {
	kind     string
	from, to int // in heldLines
	of       *routine
}

// A load is an amount of events.
type load struct{ events, bytes int64 }

func (l load) plus(other load) load { return load{l.events + other.events, l.bytes + other.bytes} }

func (e heldEvent) load() load { return load{1, int64(e.to - e.from)} }

func (s *Sink) holds(l load) bool {
	return !over(l.events+keptBack, s.Events) && !over(l.bytes, s.TraceBytes)
}

// Dropped counts by type the events that the first sink has dropped. It is complete after StopRun.
func (r *Recorder) Dropped() map[string]int {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.outputs) == 0 {
		return nil
	}
	return maps.Clone(r.outputs[0].dropped)
}

// event records one event, or drops it.
func (r *Recorder) event(of *routine, e Event) {
	kind := e.EventType()
	r.each(func(o *output) {
		if o.Trace == nil {
			return
		}
		if of.isLeftOut() {
			count(&o.dropped, kind)
			return
		}
		sequence := o.events + int64(len(o.held)) + 1
		line, dataBytes := r.lines.event(sequence, e)
		switch {
		case sequence == 1: // no trace can be read without its first event
			o.first = load{1, int64(len(line))}
			o.certain = o.first
			r.writeEvent(o, line)
		case over(dataBytes, o.EventBytes), !o.holds(o.certain), !o.shared.take(len(line), o.Bytes):
			count(&o.dropped, kind)
		case o.Events > 0 || o.TraceBytes > 0:
			o.hold(of, kind, line)
		default:
			r.writeEvent(o, line)
		}
	})
}

func (t *trace) hold(of *routine, kind string, line []byte) {
	e := heldEvent{kind, len(t.heldLines), len(t.heldLines) + len(line), of}
	t.held, t.heldLines = append(t.held, e), append(t.heldLines, line...)
	if of == nil {
		t.certain = t.certain.plus(e.load())
	}
}

// release writes the held events that fit: the vital ones from the start, and
// in what room they leave the routines, of every name in turn.
func (r *Recorder) release(o *output) {
	used, vital := o.first, 0
	for i, e := range o.held {
		if !e.of.isVital() {
			continue
		}
		if used = used.plus(e.load()); o.holds(used) {
			vital = i + 1
		}
	}
	chosen := o.chooseRoutines(used)
	for i, e := range o.held {
		if e.of.isVital() && i < vital || chosen[e.of] {
			r.writeEvent(o, r.lines.renumber(o.heldLines[e.from:e.to], o.events+1))
		} else {
			count(&o.dropped, e.kind)
		}
	}
	o.held, o.heldLines = nil, nil
}

// chooseRoutines returns those that fit beside what is used, each with all its events.
func (o *output) chooseRoutines(used load) map[*routine]bool {
	var routines []*routine
	loads := map[*routine]load{}
	for _, e := range o.held {
		if e.of.isVital() {
			continue
		}
		if loads[e.of].events == 0 {
			routines = append(routines, e.of)
		}
		loads[e.of] = loads[e.of].plus(e.load())
	}
	slices.SortStableFunc(routines, func(a, b *routine) int { return cmp.Compare(a.rank, b.rank) })
	chosen := make(map[*routine]bool, len(routines))
	for _, x := range routines {
		used = used.plus(loads[x])
		chosen[x] = o.holds(used)
	}
	return chosen
}

func (r *Recorder) writeEvent(o *output, line []byte) {
	o.events++
	if _, err := o.Trace.Write(line); err != nil {
		r.fail(ErrTraceSink, err)
	}
}

// stopTrace writes what was held back, and the last events.
func (r *Recorder) stopTrace(o *output, last *RunStopped) {
	r.release(o)
	write := func(e Event) {
		line, _ := r.lines.event(o.events+1, e)
		r.writeEvent(o, line)
	}
	last.Usage.EventsDropped = map[string]int{}
	if o.dropped != nil {
		last.Usage.EventsDropped = o.dropped
		write(&EventsDropped{Counts: o.dropped})
	}
	write(last)
}
