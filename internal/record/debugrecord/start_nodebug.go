//go:build ptc_nodebug

package debugrecord

// Built says whether this build has the recorder and the report.
const Built = false

// Start fails with ErrLeftOut.
func Start(_, _ string, _ bool, _ func(error)) (*Record, error) { return nil, ErrLeftOut }
