package safefile

import "golang.org/x/sys/unix"

// renameNew is a rename that replaces nothing, not even an empty folder.
func renameNew(from, to string) error { return unix.RenamexNp(from, to, unix.RENAME_EXCL) }
