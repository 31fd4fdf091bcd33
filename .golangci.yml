version: "2"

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
    misspell:
      ignore-rules:
        - cancelled
    nolintlint:
      require-explanation: true
      require-specific: true
    # The direction of imports. Each rule names a layer of docs/architecture.md, and all that it may import.
    depguard:
      rules:
        unsafe:
          files: ["$all", "!$test", "!**/internal/value/*.go", "!**/internal/bytecode/instr.go", "!**/vm/stack.go"]
          deny:
            - pkg: unsafe
              desc: it is kept to the representation of values, instructions and frames
        data:
          list-mode: lax
          files: ["**/internal/fault/*.go", "**/internal/meter/*.go", "**/internal/value/*.go", "!$test"]
          deny:
            - pkg: github.com/ptc/ptc
              desc: values and the meter import only each other
          allow:
            - github.com/ptc/ptc/internal/fault
            - github.com/ptc/ptc/internal/meter
