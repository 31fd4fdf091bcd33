// Package version names this release.
package version

// Number is what "ptc --version" prints. It is part of the effective application digest.
const Number = "0.2.0"

// First is the first release. A stored file that names no release is one of its.
const First = "0.1.0"
