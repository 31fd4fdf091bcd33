package journal

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/go-json-experiment/json"
)

// Read returns the journal in data, and the length of its whole lines. What follows them is a torn record, which the store must drop.
func Read(data []byte) (j *Journal, whole int, err error) {
	j = &Journal{evaluations: map[string]*Evaluation{}, facts: map[string]string{}}
	if len(data) > MaxBytes {
		return nil, 0, fmt.Errorf("it is larger than %d MiB", MaxBytes>>20)
	}
	number := 0
	for line := range bytes.Lines(data) {
		text, isWhole := bytes.CutSuffix(line, []byte("\n"))
		if !isWhole {
			break
		}
		number++
		if err := j.readLine(text, number == 1); err != nil {
			return nil, 0, fmt.Errorf("line %d %w", number, err)
		}
		whole += len(line)
	}
	if number == 0 {
		return nil, 0, errors.New("it has no first line")
	}
	if err := j.checkTail(data[whole:]); err != nil {
		return nil, 0, fmt.Errorf("line %d %w", number+1, err)
	}
	j.out.size = whole
	j.forgetOutages()
	return j, whole, nil
}

// checkTail refuses a last line that is no torn record. One that lacks only its newline is torn: nothing went out on the strength of it.
func (j *Journal) checkTail(tail []byte) error {
	const start = `{"sum":"`
	tail = bytes.TrimRight(tail, "\x00") // a file may grow before its data is written
	if n := min(len(tail), len(start)); string(tail[:n]) != start[:n] {
		return errDamaged
	}
	return nil
}

var errDamaged = errors.New("is damaged, or a line before it is missing")

func (j *Journal) readLine(line []byte, isFirst bool) error {
	line = bytes.TrimSuffix(line, []byte("\r"))
	if isFirst {
		line = bytes.TrimPrefix(line, []byte("\ufeff"))
	}
	if len(line) < len(sumPrefix) {
		return errDamaged
	}
	var room [len(sumPrefix)]byte
	j.out.sum = crc32.Update(j.out.sum, sumTable, line[len(sumPrefix):])
	if !bytes.HasPrefix(line, appendSum(room[:0], j.out.sum)) {
		return errDamaged
	}
	r := new(record)
	if err := json.Unmarshal(line, r); err != nil {
		return fmt.Errorf("is not a record: %w", err)
	}
	switch {
	case isFirst && r.Version > version:
		return fmt.Errorf("says version %d, and this ptc reads up to %d", r.Version, version)
	case isFirst && r.Type == headerRecord && r.Header != nil:
		j.Header = *r.Header
	case isFirst || !j.take(r):
		return fmt.Errorf("has a record of type %q that does not belong there", r.Type)
	}
	j.last = r.Type
	j.trackOutages(r)
	return nil
}

// take applies a stored record, and reports whether it could.
func (j *Journal) take(r *record) bool {
	switch r.Type {
	case factRecord:
		j.facts[r.Name] = r.Text
	case endRecord:
		j.end = r.Value
	case pauseRecord:
		return j.takePause(r)
	case readingsRecord:
		e := j.evaluation(r.Evaluation)
		e.readings = append(e.readings, r.Readings...)
		e.written = len(e.readings)
		j.readings += len(r.Readings)
	case interruptedRecord:
		e := j.evaluation(r.Evaluation)
		e.interruption = r.Interruption
		e.takeTimes(r)
		return r.Interruption != nil
	case callRecord:
		e := j.evaluation(r.Evaluation)
		e.calls = append(e.calls, &call{of: e, number: r.Call, tool: r.Tool, arguments: r.Arguments, digest: r.Digest, order: j.unmatched})
		e.stored++
		j.unmatched++
		return r.Call == len(e.calls)
	default:
		return j.takeNews(r)
	}
	return true
}

// takeNews applies a record of what has become of a call.
func (j *Journal) takeNews(r *record) bool {
	c := j.find(r.Evaluation, r.Call)
	if c == nil {
		return false
	}
	c.reopen()
	if c.reply != nil {
		return false
	}
	switch r.Type {
	case sentRecord:
		c.wasSent, c.isApproved, j.hasWritten = true, false, true
	case answerRecord:
		c.reply = r
		c.of.takeTimes(r)
	case approvedRecord:
		if !c.isApproved {
			c.isApproved, c.decisions = true, append(c.decisions, "approved")
		}
		return true // it stays pending until it is sent, so that a denial can still stop it
	case decidedRecord:
		c.reply, c.decisions = r, append(c.decisions, r.Failure.decision())
	default:
		return false
	}
	j.pending = slices.DeleteFunc(j.pending, func(p Pending) bool { return p.Evaluation == r.Evaluation && p.Call == r.Call })
	return true
}

func (j *Journal) takePause(r *record) bool {
	for _, p := range r.Pending {
		c := j.find(p.Evaluation, p.Call)
		if c == nil {
			return false
		}
		c.reopen()
		c.wasSent, c.isApproved, c.wasHeld = p.PossiblyDone, false, true
	}
	j.pending, j.heard = r.Pending, max(j.heard, r.Prints)
	return true
}

func (j *Journal) find(evaluation string, number int) *call {
	e := j.evaluations[evaluation]
	if e == nil || number < 1 || number > len(e.calls) {
		return nil
	}
	return e.calls[number-1]
}
