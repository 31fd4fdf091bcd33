package safefile

import "golang.org/x/sys/unix"

// renameNew is a rename that replaces nothing, not even an empty folder.
func renameNew(from, to string) error {
	return unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_NOREPLACE)
}
