version: "2"

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - gochecknoinits
    - intrange
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  exclusions:
    presets:
      - std-error-handling
  settings:
    errcheck:
      # These record an error, and return it only so that more can be added.
      exclude-functions:
        - (*github.com/ptc/ptc/internal/core/fault.Error).WithHint
        - (*github.com/ptc/ptc/internal/outcome/diag.Diagnostic).WithHint
        - (*github.com/ptc/ptc/internal/outcome/diag.Diagnostic).WithDetail
        - (github.com/ptc/ptc/internal/config/jsondoc.Node).Fail
        - (*github.com/ptc/ptc/compiler.parser).fail
    staticcheck:
      checks: [all, -QF*] # the QF checks are an editor's offers, and find no fault
    misspell:
      ignore-rules:
        - cancelled
    nolintlint:
      require-explanation: true
      require-specific: true
    # The direction of imports. The layers are those of docs/architecture.md.
    depguard:
      rules:
        unsafe:
          files: ["$all", "!$test", "!**/internal/core/value/*.go", "!**/internal/core/bytecode/*.go", "!**/vm/stack.go"]
          deny:
            - pkg: unsafe
              desc: it is kept to the representation of values, instructions and frames
        values:
          list-mode: strict
          files:
            - "!$test"
            - "${base-path}/internal/core/fault/*.go"
            - "${base-path}/internal/core/meter/*.go"
            - "${base-path}/internal/core/value/*.go"
          allow:
            - $gostd
            - github.com/clipperhouse/uax29
            - github.com/ptc/ptc/internal/core/fault$
            - github.com/ptc/ptc/internal/core/meter$
        language:
          list-mode: strict
          files:
            - "!$test"
            - "${base-path}/internal/core/syntax/*.go"
            - "${base-path}/internal/core/regex/*.go"
            - "${base-path}/internal/core/javatime/*.go"
            - "${base-path}/internal/core/canon/*.go"
            - "${base-path}/internal/core/codec/*.go"
            - "${base-path}/internal/core/goval/*.go"
            - "${base-path}/internal/core/contract/*.go"
            - "${base-path}/internal/core/eval/*.go"
            - "${base-path}/internal/core/bytecode/*.go"
            - "${base-path}/internal/core/stdlib/*.go"
            - "${base-path}/lang/*.go"
            - "${base-path}/compiler/*.go"
            - "${base-path}/vm/*.go"
          allow:
            - $gostd
            - github.com/go-json-experiment/json
            - github.com/ptc/ptc/internal/core/fault$
            - github.com/ptc/ptc/internal/core/meter$
            - github.com/ptc/ptc/internal/core/value$
            - github.com/ptc/ptc/internal/core/syntax$
            - github.com/ptc/ptc/internal/core/regex$
            - github.com/ptc/ptc/internal/core/javatime$
            - github.com/ptc/ptc/internal/core/canon$
            - github.com/ptc/ptc/internal/core/codec$
            - github.com/ptc/ptc/internal/core/goval$
            - github.com/ptc/ptc/internal/core/contract$
            - github.com/ptc/ptc/internal/core/eval$
            - github.com/ptc/ptc/internal/core/bytecode$
            - github.com/ptc/ptc/internal/core/stdlib$
            - github.com/ptc/ptc/lang$
            - github.com/ptc/ptc/compiler$
            - github.com/ptc/ptc/vm$
        embedding:
          list-mode: strict
          files:
            - "!$test"
            - "${base-path}/internal/outcome/diag/*.go"
            - "${base-path}/internal/config/jsondoc/*.go"
            - "${base-path}/internal/provider/*.go"
            - "${base-path}/internal/record/*.go"
            - "${base-path}/internal/toolgate/*.go"
            - "${base-path}/internal/bundle/*.go"
            - "${base-path}/internal/wording/*.go"
            - "${base-path}/components/*.go"
            - "${base-path}/*.go"
          allow:
            - $gostd
            - github.com/go-json-experiment/json
            - github.com/ptc/ptc/internal/core/fault$
            - github.com/ptc/ptc/internal/core/meter$
            - github.com/ptc/ptc/internal/core/value$
            - github.com/ptc/ptc/internal/core/syntax$
            - github.com/ptc/ptc/internal/core/regex$
            - github.com/ptc/ptc/internal/core/javatime$
            - github.com/ptc/ptc/internal/core/canon$
            - github.com/ptc/ptc/internal/core/codec$
            - github.com/ptc/ptc/internal/core/goval$
            - github.com/ptc/ptc/internal/core/contract$
            - github.com/ptc/ptc/internal/core/eval$
            - github.com/ptc/ptc/internal/core/bytecode$
            - github.com/ptc/ptc/internal/core/stdlib$
            - github.com/ptc/ptc/lang$
            - github.com/ptc/ptc/compiler$
            - github.com/ptc/ptc/vm$
            - github.com/ptc/ptc/internal/outcome/diag$
            - github.com/ptc/ptc/internal/config/jsondoc$
            - github.com/ptc/ptc/internal/provider$
            - github.com/ptc/ptc/internal/record$
            - github.com/ptc/ptc/internal/toolgate$
            - github.com/ptc/ptc/internal/bundle$
            - github.com/ptc/ptc/internal/wording$
            - github.com/ptc/ptc/components$
        runs:
          files:
            - "!$test"
            - "${base-path}/internal/safefile/*.go"
            - "${base-path}/internal/config/limits/*.go"
            - "${base-path}/internal/outcome/envelope/*.go"
            - "${base-path}/internal/provider/install/*.go"
            - "${base-path}/internal/provider/*/*.go"
            - "${base-path}/internal/config/manifest/*.go"
            - "${base-path}/internal/record/saved/*.go"
            - "${base-path}/internal/run/kernel/*.go"
            - "${base-path}/internal/run/application/*.go"
            - "${base-path}/app/*.go"
            - "${base-path}/sandbox/*.go"
          deny:
            - {pkg: github.com/ptc/ptc/cmd/ptc/internal/cli$, desc: a run knows no tool}
            - {pkg: github.com/ptc/ptc/cmd/ptc/internal/repl$, desc: a run knows no tool}
            - {pkg: github.com/ptc/ptc/cmd/ptc/internal/report$, desc: a run knows no tool}
            - {pkg: github.com/ptc/ptc/cmd/ptc/internal/viewer$, desc: a run knows no tool}
            - {pkg: github.com/ptc/ptc/cmd/ptc/internal/replay$, desc: a run knows no tool}
            - {pkg: github.com/ptc/ptc/internal/run/batch$, desc: a run knows no tool}
            - {pkg: github.com/ptc/ptc/cmd/ptc/internal/mcpserver$, desc: a run knows no tool}
            - {pkg: github.com/ptc/ptc/internal/htmlpage$, desc: a run knows no tool}
            - {pkg: github.com/ptc/ptc/cmd/ptc/internal/evalproto$, desc: a run knows no tool}
        tools:
          files: ["$all", "!**/cmd/**", "!**/cmd/ptc/internal/cli/**"]
          deny:
            - {pkg: github.com/ptc/ptc/cmd/ptc/internal/cli$, desc: only main imports the command table}
