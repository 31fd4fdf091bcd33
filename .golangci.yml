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
        - (*github.com/ptc/ptc/internal/fault.Error).WithHint
        - (*github.com/ptc/ptc/internal/diag.Diagnostic).WithHint
        - (*github.com/ptc/ptc/internal/diag.Diagnostic).WithDetail
        - (github.com/ptc/ptc/internal/document.Node).Fail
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
          files: ["$all", "!$test", "!**/internal/value/*.go", "!**/internal/bytecode/*.go", "!**/vm/stack.go"]
          deny:
            - pkg: unsafe
              desc: it is kept to the representation of values, instructions and frames
        values:
          list-mode: strict
          files:
            - "!$test"
            - "${base-path}/internal/fault/*.go"
            - "${base-path}/internal/meter/*.go"
            - "${base-path}/internal/value/*.go"
          allow:
            - $gostd
            - github.com/clipperhouse/uax29
            - github.com/ptc/ptc/internal/fault$
            - github.com/ptc/ptc/internal/meter$
        language:
          list-mode: strict
          files:
            - "!$test"
            - "${base-path}/internal/syntax/*.go"
            - "${base-path}/internal/regex/*.go"
            - "${base-path}/internal/javatime/*.go"
            - "${base-path}/internal/canon/*.go"
            - "${base-path}/internal/codec/*.go"
            - "${base-path}/internal/native/*.go"
            - "${base-path}/internal/contract/*.go"
            - "${base-path}/internal/rt/*.go"
            - "${base-path}/internal/bytecode/*.go"
            - "${base-path}/internal/stdlib/*.go"
            - "${base-path}/lang/*.go"
            - "${base-path}/compiler/*.go"
            - "${base-path}/vm/*.go"
          allow:
            - $gostd
            - github.com/go-json-experiment/json
            - github.com/ptc/ptc/internal/fault$
            - github.com/ptc/ptc/internal/meter$
            - github.com/ptc/ptc/internal/value$
            - github.com/ptc/ptc/internal/syntax$
            - github.com/ptc/ptc/internal/regex$
            - github.com/ptc/ptc/internal/javatime$
            - github.com/ptc/ptc/internal/canon$
            - github.com/ptc/ptc/internal/codec$
            - github.com/ptc/ptc/internal/native$
            - github.com/ptc/ptc/internal/contract$
            - github.com/ptc/ptc/internal/rt$
            - github.com/ptc/ptc/internal/bytecode$
            - github.com/ptc/ptc/internal/stdlib$
            - github.com/ptc/ptc/lang$
            - github.com/ptc/ptc/compiler$
            - github.com/ptc/ptc/vm$
        embedding:
          list-mode: strict
          files:
            - "!$test"
            - "${base-path}/internal/diag/*.go"
            - "${base-path}/internal/document/*.go"
            - "${base-path}/internal/provider/*.go"
            - "${base-path}/internal/record/*.go"
            - "${base-path}/internal/dispatch/*.go"
            - "${base-path}/internal/bundle/*.go"
            - "${base-path}/internal/wording/*.go"
            - "${base-path}/components/*.go"
            - "${base-path}/*.go"
          allow:
            - $gostd
            - github.com/go-json-experiment/json
            - github.com/ptc/ptc/internal/fault$
            - github.com/ptc/ptc/internal/meter$
            - github.com/ptc/ptc/internal/value$
            - github.com/ptc/ptc/internal/syntax$
            - github.com/ptc/ptc/internal/regex$
            - github.com/ptc/ptc/internal/javatime$
            - github.com/ptc/ptc/internal/canon$
            - github.com/ptc/ptc/internal/codec$
            - github.com/ptc/ptc/internal/native$
            - github.com/ptc/ptc/internal/contract$
            - github.com/ptc/ptc/internal/rt$
            - github.com/ptc/ptc/internal/bytecode$
            - github.com/ptc/ptc/internal/stdlib$
            - github.com/ptc/ptc/lang$
            - github.com/ptc/ptc/compiler$
            - github.com/ptc/ptc/vm$
            - github.com/ptc/ptc/internal/diag$
            - github.com/ptc/ptc/internal/document$
            - github.com/ptc/ptc/internal/provider$
            - github.com/ptc/ptc/internal/record$
            - github.com/ptc/ptc/internal/dispatch$
            - github.com/ptc/ptc/internal/bundle$
            - github.com/ptc/ptc/internal/wording$
            - github.com/ptc/ptc/components$
        runs:
          files:
            - "!$test"
            - "${base-path}/internal/artifact/*.go"
            - "${base-path}/internal/limits/*.go"
            - "${base-path}/internal/envelope/*.go"
            - "${base-path}/internal/host/*.go"
            - "${base-path}/internal/provider/*/*.go"
            - "${base-path}/internal/manifest/*.go"
            - "${base-path}/internal/evidence/*.go"
            - "${base-path}/internal/kernel/*.go"
            - "${base-path}/internal/pipeline/*.go"
            - "${base-path}/app/*.go"
            - "${base-path}/sandbox/*.go"
          deny:
            - {pkg: github.com/ptc/ptc/internal/cli$, desc: a run knows no tool}
            - {pkg: github.com/ptc/ptc/internal/repl$, desc: a run knows no tool}
            - {pkg: github.com/ptc/ptc/internal/report$, desc: a run knows no tool}
            - {pkg: github.com/ptc/ptc/internal/viewer$, desc: a run knows no tool}
            - {pkg: github.com/ptc/ptc/internal/replay$, desc: a run knows no tool}
            - {pkg: github.com/ptc/ptc/internal/batch$, desc: a run knows no tool}
            - {pkg: github.com/ptc/ptc/internal/mcpserver$, desc: a run knows no tool}
            - {pkg: github.com/ptc/ptc/internal/page$, desc: a run knows no tool}
            - {pkg: github.com/ptc/ptc/internal/evalproto$, desc: a run knows no tool}
        tools:
          files: ["$all", "!**/cmd/**", "!**/internal/cli/**"]
          deny:
            - {pkg: github.com/ptc/ptc/internal/cli$, desc: only main imports the command table}
