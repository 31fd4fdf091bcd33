package host

import (
	"context"
	"os"

	"github.com/ptc/ptc/internal/analysis"
	"github.com/ptc/ptc/internal/diag"
	"github.com/ptc/ptc/internal/document"
	"github.com/ptc/ptc/internal/evidence"
	"github.com/ptc/ptc/internal/limits"
	"github.com/ptc/ptc/internal/provider"
)

// The sources that answer questions about a folder of saved runs.
const (
	traceSnapshot        = "ptc_trace_snapshot"
	privateTraceSnapshot = "ptc_private_trace_snapshot"
	inspectionSnapshot   = "ptc_inspection_snapshot"
)

// readSnapshot returns the read function of one of those.
func readSnapshot(kind string) func(*Document, document.Node) driver {
	return func(d *Document, n document.Node) driver {
		folder, most := d.path(n.Need("directory")), readCeilings(n, snapshotCeilings(kind)...)
		return driver{
			preflight: func() error {
				if _, err := os.ReadDir(folder); err != nil {
					return provider.Fail(diag.EnvironmentUnavailable, "%v", document.FileError(folder, err))
				}
				return nil
			},
			narrow: func(config document.Node, run *limits.Set) recipe {
				if kind == inspectionSnapshot {
					r := snapshotRecipe(kind, folder, most.narrow(config, run), true)
					r.needs = []string{traceSnapshot, privateTraceSnapshot}
					return r
				}
				narrowed, expose := most.narrow(config, run, "expose"), or(config.Get("expose"), true, document.Node.Bool)
				r := snapshotRecipe(kind, folder, narrowed, expose)
				r.config["expose"] = expose
				return r
			},
		}
	}
}

func snapshotCeilings(kind string) []ceiling {
	result := callBytes("max_result_bytes", maxCallBytes, limits.CapabilityResultBytes)
	result.low = 158 // PtcRunner's least
	if kind != inspectionSnapshot {
		return []ceiling{result, {name: "max_source_bytes", value: evidence.MaxTraceCaptureBytes, low: 1, high: evidence.MaxTraceCaptureBytes}}
	}
	return []ceiling{
		result, {name: "max_files", value: evidence.MaxCaptureFiles, low: 1, high: evidence.MaxCaptureFiles},
		{name: "max_source_bytes", value: evidence.MaxInspectionCaptureBytes, low: 1, high: evidence.MaxInspectionCaptureBytes},
	}
}

func snapshotRecipe(kind, folder string, most ceilings, expose bool) recipe {
	open := func(_ context.Context, s *supplies) (provider.Provider, error) {
		var err error
		source := &analysis.Source{MaxResultBytes: int(most.get("max_result_bytes"))}
		bounds := evidence.Bounds{Files: evidence.MaxCaptureFiles, Bytes: most.get("max_source_bytes")}
		if traces, ok := s.peer.(*analysis.Source); ok {
			bounds.Files = int(most.get("max_files"))
			source.Capture, err = traces.WithInspection(folder, bounds)
		} else {
			source.Capture, err = evidence.CaptureTraces(folder, kind == privateTraceSnapshot, bounds)
		}
		if err != nil {
			return nil, provider.Fail(diag.ProviderUnavailable, "%v", err)
		}
		if expose {
			source.Prefix = s.alias + "."
		}
		return source, nil
	}
	return recipe{config: most.declare(map[string]any{}), open: open}
}
