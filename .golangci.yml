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
    - gocritic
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
        - (*github.com/ptc/ptc/internal/core/compile/expand.parser).fail
    gocritic:
      disable-all: true
      enabled-checks: [initClause] # one thought a line
    staticcheck:
      checks: [all, -QF*] # the QF checks are an editor's offers, and find no fault
    misspell:
      ignore-rules:
        - cancelled
    nolintlint:
      require-explanation: true
      require-specific: true
    # The direction of imports. The layers are those of docs/architecture.md.
    # The last two, runs and the command, need no rule: Go lets nothing else import cmd/ptc/internal.
    depguard:
      rules:
        unsafe:
          files: ["$all", "!$test", "!**/internal/core/value/*.go", "!**/internal/core/bytecode/*.go", "!**/machine/stack.go"]
          deny:
            - pkg: unsafe
              desc: it is kept to the representation of values, instructions and frames
        values:
          list-mode: lax
          files:
            - "!$test"
            - "${base-path}/internal/core/fault/*.go"
            - "${base-path}/internal/core/meter/*.go"
            - "${base-path}/internal/core/value/*.go"
          deny: [{pkg: github.com/ptc/ptc, desc: it is in a higher layer}]
          allow:
            - github.com/ptc/ptc/internal/core/fault$
            - github.com/ptc/ptc/internal/core/meter$
        language:
          list-mode: lax
          files:
            - "!$test"
            - "${base-path}/internal/core/**.go"
            - "${base-path}/lang/*.go"
            - "${base-path}/compiler/**.go"
            - "${base-path}/vm/*.go"
          deny: [{pkg: github.com/ptc/ptc, desc: it is in a higher layer}]
          allow:
            - github.com/ptc/ptc/internal/core/
            - github.com/ptc/ptc/lang$
            - github.com/ptc/ptc/compiler
            - github.com/ptc/ptc/vm$
        tools:
          list-mode: lax
          files:
            - "!$test"
            - "${base-path}/internal/provider/*.go"
            - "${base-path}/internal/toolgate/*.go"
            - "${base-path}/internal/bundle/*.go"
            - "${base-path}/internal/brief/*.go"
            - "${base-path}/internal/journal/*.go"
            - "${base-path}/internal/wording/*.go"
            - "${base-path}/components/*.go"
            - "${base-path}/*.go"
          deny: [{pkg: github.com/ptc/ptc, desc: it is in a higher layer}]
          allow:
            - github.com/ptc/ptc/internal/core/
            - github.com/ptc/ptc/lang$
            - github.com/ptc/ptc/compiler
            - github.com/ptc/ptc/vm$
            - github.com/ptc/ptc/internal/provider$
            - github.com/ptc/ptc/internal/toolgate$
            - github.com/ptc/ptc/internal/bundle$
            - github.com/ptc/ptc/internal/brief$
            - github.com/ptc/ptc/internal/journal$
            - github.com/ptc/ptc/internal/wording$
            - github.com/ptc/ptc/internal/version$
            - github.com/ptc/ptc/components$
        documents:
          list-mode: lax
          files:
            - "!$test"
            - "${base-path}/internal/outcome/**.go"
            - "${base-path}/internal/config/**.go"
            - "${base-path}/internal/record/**.go"
            - "${base-path}/internal/safefile/*.go"
          deny: [{pkg: github.com/ptc/ptc, desc: it is in a higher layer}]
          allow:
            - github.com/ptc/ptc/internal/core/
            - github.com/ptc/ptc/lang$
            - github.com/ptc/ptc/compiler
            - github.com/ptc/ptc/vm$
            - github.com/ptc/ptc/internal/provider$
            - github.com/ptc/ptc/internal/toolgate$
            - github.com/ptc/ptc/internal/bundle$
            - github.com/ptc/ptc/internal/brief$
            - github.com/ptc/ptc/internal/journal$
            - github.com/ptc/ptc/internal/wording$
            - github.com/ptc/ptc/internal/version$
            - github.com/ptc/ptc/components$
            - github.com/ptc/ptc/internal/outcome/
            - github.com/ptc/ptc/internal/config/
            - github.com/ptc/ptc/internal/record
            - github.com/ptc/ptc/internal/safefile$
        providers:
          list-mode: lax
          files:
            - "!$test"
            - "${base-path}/internal/provider/*/*.go"
            - "${base-path}/sandbox/*.go"
          deny: [{pkg: github.com/ptc/ptc, desc: it is in a higher layer}]
          allow:
            - github.com/ptc/ptc/internal/core/
            - github.com/ptc/ptc/lang$
            - github.com/ptc/ptc/compiler
            - github.com/ptc/ptc/vm$
            - github.com/ptc/ptc/internal/provider$
            - github.com/ptc/ptc/internal/toolgate$
            - github.com/ptc/ptc/internal/bundle$
            - github.com/ptc/ptc/internal/brief$
            - github.com/ptc/ptc/internal/journal$
            - github.com/ptc/ptc/internal/wording$
            - github.com/ptc/ptc/internal/version$
            - github.com/ptc/ptc/components$
            - github.com/ptc/ptc/internal/outcome/
            - github.com/ptc/ptc/internal/config/
            - github.com/ptc/ptc/internal/record
            - github.com/ptc/ptc/internal/safefile$
            - github.com/ptc/ptc/internal/provider/
            - github.com/ptc/ptc/sandbox$
        kernel: # it is given its tools, and knows no way to get them
          files: ["!$test", "${base-path}/internal/run/kernel/*.go"]
          deny: [{pkg: github.com/ptc/ptc/internal/provider/, desc: the kernel opens no provider}]
        testkit:
          files: ["$all", "!$test", "!${base-path}/internal/testkit/**.go"]
          deny: [{pkg: github.com/ptc/ptc/internal/testkit, desc: it is for tests}]
