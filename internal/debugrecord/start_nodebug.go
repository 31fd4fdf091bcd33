//go:build ptc_nodebug

package debugrecord

// Start fails with ErrLeftOut.
func Start(_, _ string, _ bool, _ func(error)) (*Record, error) { return nil, ErrLeftOut }
