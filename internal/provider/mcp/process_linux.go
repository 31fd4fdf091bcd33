package mcp

import "syscall"

// ownGroup also has the kernel kill the server if we are killed first.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
