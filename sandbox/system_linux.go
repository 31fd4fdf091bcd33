package sandbox

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// executable names the running program, even after an upgrade has replaced its file.
func executable() (string, error) { return "/proc/self/exe", nil }

// childAttributes keeps the terminal's Ctrl-C from the child, and has the
// kernel kill it if we die.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// limitMemory counts from what is mapped now, linear memory included.
//
// RLIMIT_DATA alone is not enough. Go reserves address space and then maps over
// it, which Linux refuses only once the limit is already passed: a growing
// table reached 338 MiB of 256. RLIMIT_AS bounds the reservations too.
func limitMemory(allowance, _ int64) error {
	const reserved = 256 << 20 // room for what Go and a C library reserve but don't use
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return err
	}
	var size, data, other int64
	if _, err := fmt.Sscan(string(statm), &size, &other, &other, &other, &other, &data); err != nil {
		return err
	}
	page := int64(os.Getpagesize())
	return errors.Join(
		lower(syscall.RLIMIT_DATA, data*page+allowance),
		lower(syscall.RLIMIT_AS, size*page+allowance+reserved),
	)
}
