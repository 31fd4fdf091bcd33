package record

// No quota bounds reserved calls, annotations, refusals or notes, so a loop can
// make millions. They are routine: only so many of a name are recorded, and a
// full trace gives their room to evaluations and to calls of providers.

const (
	// freeRoutines of each name are always recorded.
	freeRoutines = 128
	// Each evaluation or call of a provider earns every name one more, until the record has so many in all.
	maxRoutines = 8192
)

// A routine is one such thing, which the events of it share. Nil is for what is not routine.
type routine struct {
	name    string
	rank    int  // how many of its name came before
	leftOut bool // it is past the allowance
	vital   bool // it proved to do real work
}

// An allowance counts the routines of one record.
type allowance struct {
	byName        map[string]int
	total, earned int
}

func (r *Recorder) routine(name string) *routine {
	r.mu.Lock()
	defer r.mu.Unlock()
	a := &r.allowance
	rank := a.byName[name]
	if rank >= freeRoutines && (rank >= freeRoutines+a.earned || a.total >= maxRoutines) {
		return &routine{leftOut: true}
	}
	if a.byName == nil {
		a.byName = map[string]int{}
	}
	a.byName[name]++
	a.total++
	return &routine{name: name, rank: rank}
}

// promote takes back a routine that did real work.
func (a *allowance) promote(x *routine) {
	if !x.leftOut {
		x.vital = true
		a.byName[x.name]--
		a.total--
	}
}

func (x *routine) isLeftOut() bool { return x != nil && x.leftOut }
func (x *routine) isVital() bool   { return x == nil || x.vital }
