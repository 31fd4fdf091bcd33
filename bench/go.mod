module github.com/ptc/ptc/bench

go 1.26.0

replace github.com/ptc/ptc => ../

require (
	github.com/dop251/goja v0.0.0-20261203221755-2444fb574d84
	github.com/expr-lang/expr v1.18.2
	github.com/ptc/ptc v0.0.0-00010101000000-000000000000
	github.com/yuin/gopher-lua v1.1.2
	go.starlark.net v0.0.0-20261021141710-4f4267fb140d
)

require (
	github.com/clipperhouse/uax29/v2 v2.7.0 // indirect
	github.com/dlclark/regexp2/v2 v2.11.0 // indirect
	github.com/go-json-experiment/json v1.27.2 // indirect
	github.com/go-sourcemap/sourcemap v2.1.3+incompatible // indirect
	github.com/google/pprof v0.0.0-20230207041349-798e818bf904 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/text v0.45.0 // indirect
)
