package meter

import (
	"math"
	"testing"

	"github.com/ptc/ptc/internal/core/fault"
)

const quota = 1000

// A heap is roots whose size the test sets.
type heap struct {
	live, spare  int64 // spare is the part of live that Trim frees
	walks, trims int
	goal         int64 // of the last Trim
	duringWalk   func()
}

func (h *heap) LiveBytes() int64 {
	h.walks++
	if h.duringWalk != nil {
		h.duringWalk()
	}
	return h.live
}

func (h *heap) Trim(live, goal int64) int64 {
	h.trims++
	h.live, h.spare, h.goal = live-h.spare, 0, goal
	return h.live
}

// filled returns a meter that has been charged its whole quota, and has not yet measured h.
func filled(t *testing.T, h *heap) *Meter {
	t.Helper()
	m := started(t.Context(), Limits{HeapBytes: quota}, h)
	granted(t, m.Alloc(quota))
	equal(t, "walks", h.walks, 0)
	return m
}

func TestWithoutRootsNothingIsForgiven(t *testing.T) {
	m := started(t.Context(), Limits{HeapBytes: quota}, nil)
	granted(t, m.Alloc(quota))
	equal(t, "peak", m.PeakBytes(), quota)
	refused(t, m.Alloc(1), fault.MemoryExceeded)
}

func TestGarbageIsForgiven(t *testing.T) {
	h := &heap{live: 300}
	m := filled(t, h)
	granted(t, m.Alloc(700))
	equal(t, "trims", h.trims, 0)
	equal(t, "in use", m.Balance().InUse, quota)
	equal(t, "peak", m.PeakBytes(), 300)
	equal(t, "charged", m.ChargedBytes(), quota+700)
	refused(t, m.Alloc(701), fault.MemoryExceeded)
}

func TestTheNextWalkIsAQuarterOfTheQuotaAway(t *testing.T) {
	h := &heap{live: quota - 1}
	m := filled(t, h)
	for range quota / 4 {
		granted(t, m.Alloc(1))
	}
	equal(t, "walks", h.walks, 1)
	h.live = m.Balance().InUse
	equal(t, "the most in use", h.live, quota*5/4-1)
	refused(t, m.Alloc(1), fault.MemoryExceeded)
}

func TestTrimComesBeforeRefusing(t *testing.T) {
	h := &heap{live: quota, spare: 100}
	m := filled(t, h)
	granted(t, m.Alloc(100))
	equal(t, "goal", h.goal, quota-100)

	m = filled(t, &heap{live: quota, spare: 99})
	refused(t, m.Alloc(100), fault.MemoryExceeded)
}

func TestAnAbsurdRequestIsRefusedWithoutAWalk(t *testing.T) {
	for _, request := range [][2]int{{quota + 1, 1}, {-1, 1}, {math.MaxInt, 1}, {1 << 32, 1 << 32}} {
		h := new(heap)
		m := started(t.Context(), Limits{HeapBytes: quota}, h)
		refused(t, m.AllocEach(request[0], request[1]), fault.MemoryExceeded)
		equal(t, "walks", h.walks, 0)
	}
}

func TestCharge(t *testing.T) {
	m := filled(t, &heap{live: 900})
	m.Charge(100)
	granted(t, m.Err())
	equal(t, "charged", m.ChargedBytes(), quota+100)

	m = filled(t, &heap{live: 900})
	m.Charge(101)
	refused(t, m.Err(), fault.MemoryExceeded)
}

func TestAffords(t *testing.T) {
	h := &heap{live: 900}
	m := filled(t, h)
	equal(t, "affords too much", m.Affords(500), false)
	equal(t, "affords it when asked again", m.Affords(500), false)
	equal(t, "walks", h.walks, 1)
	granted(t, m.Err())

	m = filled(t, &heap{live: 500})
	equal(t, "affords what garbage took", m.Affords(500), true)
}

func TestSettle(t *testing.T) {
	h := &heap{live: quota + 1}
	m := filled(t, h)
	granted(t, m.Settle())
	m.Overdraw(1)
	granted(t, m.Err())
	refused(t, m.Settle(), fault.MemoryExceeded)
}

func TestResumeKeepsTheMargin(t *testing.T) {
	before := filled(t, &heap{live: 900})
	granted(t, before.Alloc(100))

	h := &heap{live: quota}
	m := started(t.Context(), Limits{HeapBytes: quota}, h)
	m.Resume(before.Balance())
	granted(t, m.Alloc(150))
	equal(t, "walks", h.walks, 0)
	refused(t, m.Alloc(1), fault.MemoryExceeded)
}

func TestUnmetered(t *testing.T) {
	m := filled(t, &heap{live: quota})
	restore := m.Unmetered()
	granted(t, m.Alloc(100*quota))
	restore()
	equal(t, "in use", m.Balance().InUse, quota)
	refused(t, m.Alloc(1), fault.MemoryExceeded)
}

func TestTrippingWhileUnmeteredSticks(t *testing.T) {
	m := started(t.Context(), Limits{HeapBytes: quota, Steps: 1}, nil)
	restore := m.Unmetered()
	refused(t, m.Step(2), fault.StepsExceeded)
	restore()
	refused(t, m.Alloc(1), fault.StepsExceeded)
}

func TestTrippingDuringAWalkRefusesTheRequest(t *testing.T) {
	h := new(heap)
	m := started(t.Context(), Limits{HeapBytes: quota}, h)
	h.duringWalk = func() { _ = m.Trip(fault.New(fault.Timeout, "late")) }
	refused(t, m.measure(1), fault.Timeout)
}

func TestThePeakOutlastsTheData(t *testing.T) {
	h := &heap{live: 600}
	m := filled(t, h)
	granted(t, m.Alloc(400))
	h.live = 100
	granted(t, m.Alloc(1))
	equal(t, "walks", h.walks, 2)
	equal(t, "peak", m.PeakBytes(), 600)
}

func TestAffordsStopsAProgramThatIsAlreadyOver(t *testing.T) {
	m := filled(t, &heap{live: quota + 1})
	equal(t, "affords", m.Affords(1), false)
	refused(t, m.Err(), fault.MemoryExceeded)
}

func TestResumeUnderASmallerQuota(t *testing.T) {
	m := started(t.Context(), Limits{HeapBytes: quota}, nil)
	m.Resume(Balance{InUse: 2 * quota, measured: 2 * quota})
	refused(t, m.Alloc(1), fault.MemoryExceeded)
}
