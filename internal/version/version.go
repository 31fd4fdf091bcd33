// Package version names this release.
package version

// Number is what "ptc --version" prints. It is part of the effective application digest.
const Number = "0.1.0"
