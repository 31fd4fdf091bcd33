package machine

import (
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// A turn's data is free of charge, and so is what the session keeps of it. But a
// session could keep some of every turn's, so from time to time it is audited.
type loanAudit struct {
	bytes       int64 // on loan at the last audit
	largestData int64 // of those that were weighed
	pause, due  int64 // in turns with data
}

// The loan may come to so many times the heap quota, and so many times the largest data besides.
const (
	loanQuotas = 2
	loanDatas  = 4
)

// slotsPerTurn is about how much of an audit's work each turn should bear.
const slotsPerTurn = 1 << 14

// check audits what a turn with this data is about to keep, if an audit is due.
func (a *loanAudit) check(h *value.Heap, data value.Value, kept ...[]value.Value) error {
	if data.Len() == 0 {
		return nil
	}
	if a.due > 0 {
		a.due--
		return nil
	}
	loan := h.SettleLoan(kept)
	allowed := func() bool { return (loan.Bytes-loanDatas*a.largestData)/loanQuotas <= int64(h.Quota()) }
	if !allowed() {
		a.largestData = max(a.largestData, h.Weigh(data))
	}
	if !allowed() {
		return h.Trip(fault.New(fault.MemoryExceeded, "the session keeps too much of the data of its earlier turns").
			WithHint("keep only the parts that are needed, or define a name again as nil"))
	}
	// A loan that grows is looked at often, whatever that costs.
	longest := min(2*a.pause+1, 64)
	if loan.Bytes > a.bytes {
		longest = 3
	}
	a.pause = min(loan.Slots/slotsPerTurn, longest)
	a.bytes, a.due = loan.Bytes, a.pause
	return h.Err()
}
