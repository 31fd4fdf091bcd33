package sandbox

import (
	"fmt"
	"os"
	"syscall"
	"time"
)

func executable() (string, error) { return os.Executable() }

// childAttributes keeps the terminal's Ctrl-C from the child. There is no
// parent-death signal here, only the lifeline.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// limitMemory has the process weigh itself, as macOS has no resource limit
// that can be relied on to bound a Go heap.
func limitMemory(allowance, linear int64) error {
	var start syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &start); err != nil {
		return err
	}
	go func() {
		var now syscall.Rusage
		for range time.Tick(20 * time.Millisecond) {
			if syscall.Getrusage(syscall.RUSAGE_SELF, &now) == nil && now.Maxrss > start.Maxrss+allowance+linear {
				fmt.Fprintln(os.Stderr, "out of memory") // as the runtime would say it
				os.Exit(2)
			}
		}
	}()
	return nil
}
