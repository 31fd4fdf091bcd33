package main

import (
	"errors"
	"fmt"
	"slices"
)

// largeScale is how many times the data -scale uses.
const largeScale = 10

// growth measures the two sizes one after the other, so that the small one does not run in the large one's heap.
func (s suite) growth() (tables string, failures error) {
	s.engines = slices.DeleteFunc(slices.Clone(s.engines), func(e engine) bool { return !isSubject(e) && !isPeer(e) })
	table := [][]string{{"", "ptc time", "ptc bytes", "time grew", "bytes grew", "best peer", "its time grew", "ptc's growth / peer's"}}
	for _, w := range s.workloads {
		_, _ = fmt.Fprint(s.progress, w.Name, " ")
		small, smallErr := s.measureAt(w, 1)
		large, largeErr := s.measureAt(w, largeScale)
		table = append(table, growthLine(small, large))
		failures = errors.Join(failures, smallErr, largeErr)
	}
	return markdown(fmt.Sprintf("A run with %d times the data. The best peer is the fastest at that size.", largeScale), table), failures
}

func growthLine(small, large row) []string {
	before, after := small.fastest(isSubject), large.fastest(isSubject)
	best := large.fastest(isPeer)
	bestBefore := small.fastest(func(e engine) bool { return e.name == best.name })
	ours, theirs := ratio(after.time, before.time), ratio(best.time, bestBefore.time)
	return []string{
		large.Name, after.formatTime(), after.formatBytes(),
		formatRatio(ours), formatRatio(ratio(after.bytes, before.bytes)),
		best.name, formatRatio(theirs), formatRatio(ratio(ours, theirs)),
	}
}
