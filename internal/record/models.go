package record

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/provider"
)

// A ModelUsage is what the calls of one alias have used.
type ModelUsage struct {
	Alias, Revision string
	Model           string // its selector, or "" if that may not be shown

	calls, successful, counted, missing int
	tokens                              [4]int64 // in the order of tokenKeys
	cost                                float64
	unpriced                            bool
}

var tokenKeys = [...]string{"cache_creation", "cache_read", "input", "output"}

// Count adds a call, and its tokens if it reported any. One that was cut short may have been billed.
func (u *ModelUsage) Count(ok, cutShort bool, t *provider.Tokens) {
	u.calls++
	if ok {
		u.successful++
	}
	if t == nil {
		if ok || cutShort {
			u.missing, u.unpriced = u.missing+1, true
		}
		return
	}
	u.counted++
	// The figures are a server's, and must not be able to wrap a total round.
	for i, n := range [...]uint64{t.CacheCreation, t.CacheRead, t.Input, t.Output} {
		u.tokens[i] += int64(min(n, math.MaxInt32))
	}
	if t.TotalCost == nil {
		u.unpriced = true
	} else {
		u.cost += min(max(*t.TotalCost, 0), math.MaxInt32)
	}
}

func (u *ModelUsage) add(more *ModelUsage) {
	u.calls, u.successful, u.counted, u.missing = u.calls+more.calls, u.successful+more.successful, u.counted+more.counted, u.missing+more.missing
	u.cost, u.unpriced = u.cost+more.cost, u.unpriced || more.unpriced
	for i, n := range more.tokens {
		u.tokens[i] += n
	}
}

func (u *ModelUsage) json(names ...canon.Member) []byte {
	var sums []canon.Member
	if u.counted > 0 {
		for i, key := range tokenKeys {
			sums = append(sums, canon.Int(key, u.tokens[i]))
		}
		cost, _ := canon.JSON(strconv.AppendFloat(nil, u.cost, 'g', 12, 64)) // fewer digits than a sum's error
		sums = append(sums, canon.Raw("total_cost", cost).If(!u.unpriced))
	}
	return canon.Object(append(names, canon.Int("calls", u.calls), canon.Int("successful_calls", u.successful),
		canon.Int("usage_calls", u.counted), canon.Int("missing_usage_calls", u.missing), canon.Raw("usage", canon.Object(sums...)))...)
}

// ByAlias returns an envelope's llm_usage, and its state.
func ByAlias(all []ModelUsage) []canon.Member {
	return []canon.Member{canon.Text("llm_usage_state", "available"), canon.Raw("llm_usage", canon.Array(all, func(u ModelUsage) []byte {
		return u.json(canon.Text("alias", u.Alias), canon.Text("installation_revision", u.Revision))
	}))}
}

// ByModel returns its llm_usage_by_model, and the count of the calls which that leaves out.
func ByModel(all []ModelUsage) []canon.Member {
	sums := map[string]*ModelUsage{"": {}}
	for i, u := range all {
		if sums[u.Model] == nil {
			sums[u.Model] = new(ModelUsage)
		}
		sums[u.Model].add(&all[i])
	}
	rows := canon.Array(slices.Sorted(maps.Keys(sums))[1:], func(model string) []byte { return sums[model].json(canon.Text("resolved_model", model)) })
	return []canon.Member{canon.Raw("llm_usage_by_model", rows), canon.Int("unattributed_model_calls", sums[""].calls)}
}
