package install

import (
	"context"
	"os"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/record/query"
	"github.com/ptc/ptc/internal/record/saved"
)

// The sources that answer questions about a folder of saved runs.
const (
	traceSnapshot        = "ptc_trace_snapshot"
	privateTraceSnapshot = "ptc_private_trace_snapshot"
	inspectionSnapshot   = "ptc_inspection_snapshot"
)

// readSnapshot returns the read function of one of those.
func readSnapshot(kind string) func(*Document, jsondoc.Node) driver {
	return func(d *Document, n jsondoc.Node) driver {
		folder, most := d.path(n.Need("directory")), readCeilings(n, snapshotCeilings(kind)...)
		return driver{
			preflight: func() error {
				if _, err := os.ReadDir(folder); err != nil {
					return diag.New(diag.EnvironmentUnavailable, "%v", jsondoc.FileError(folder, err))
				}
				return nil
			},
			narrow: func(config jsondoc.Node, run *limits.Set) recipe {
				if kind == inspectionSnapshot {
					r := snapshotRecipe(kind, folder, most.narrow(config, run), true)
					r.needs = []string{traceSnapshot, privateTraceSnapshot}
					return r
				}
				narrowed, expose := most.narrow(config, run, "expose"), or(config.Get("expose"), true, jsondoc.Node.Bool)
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
		return []ceiling{result, {name: "max_source_bytes", value: saved.MaxTraceCaptureBytes, low: 1, high: saved.MaxTraceCaptureBytes}}
	}
	return []ceiling{
		result, {name: "max_files", value: saved.MaxCaptureFiles, low: 1, high: saved.MaxCaptureFiles},
		{name: "max_source_bytes", value: saved.MaxInspectionCaptureBytes, low: 1, high: saved.MaxInspectionCaptureBytes},
	}
}

func snapshotRecipe(kind, folder string, most ceilings, expose bool) recipe {
	open := func(_ context.Context, s *supplies) (provider.Provider, error) {
		var err error
		source := &query.Source{MaxResultBytes: int(most.get("max_result_bytes"))}
		bounds := saved.Bounds{Files: saved.MaxCaptureFiles, Bytes: most.get("max_source_bytes")}
		if traces, ok := s.peer.(*query.Source); ok {
			bounds.Files = int(most.get("max_files"))
			source.Capture, err = traces.WithInspection(folder, bounds)
		} else {
			source.Capture, err = saved.CaptureTraces(folder, kind == privateTraceSnapshot, bounds)
		}
		if err != nil {
			return nil, diag.New(diag.ProviderUnavailable, "%v", err)
		}
		if expose {
			source.Prefix = s.alias + "."
		}
		return source, nil
	}
	return recipe{config: most.declare(map[string]any{}), open: open}
}
