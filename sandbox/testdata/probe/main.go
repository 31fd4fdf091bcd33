// Probe is a guest that reports what it can see. Its tool's name says what to
// try, and its stdin is a path. It keeps to few packages, to compile quickly.
package main

import (
	"io"
	"os"
	"strconv"
	"syscall"
	"time"
)

func main() {
	path, _ := io.ReadAll(os.Stdin)
	seen, err := try(os.Args[1], string(path))
	if err != nil {
		println(err.Error())
		os.Exit(1)
	}
	os.Stdout.WriteString(strconv.Quote(seen))
}

func try(tool, path string) (string, error) {
	switch tool {
	case "read":
		b, err := os.ReadFile(path)
		return string(b), err
	case "read-raw": // without the cleaning that Go gives a path
		return readRaw(path)
	case "list":
		entries, err := os.ReadDir(path)
		names := ""
		for _, e := range entries {
			names += e.Name() + " "
		}
		return names, err
	case "write":
		return "", os.WriteFile(path, []byte("changed"), 0o600)
	case "truncate":
		return "", os.Truncate(path, 0)
	case "touch":
		return "", os.Chtimes(path, time.Unix(1, 0), time.Unix(1, 0))
	case "remove":
		return "", os.Remove(path)
	case "rename":
		return "", os.Rename(path, path+".moved")
	case "mkdir":
		return "", os.Mkdir(path+".d", 0o700)
	case "environment":
		return strconv.Itoa(len(os.Environ())), nil
	case "time":
		return strconv.FormatInt(time.Now().Unix(), 10), nil
	case "sleep":
		time.Sleep(time.Hour)
		return "awake", nil
	case "random":
		b := make([]byte, 16)
		err := syscall.RandomGet(b)
		return strconv.QuoteToASCII(string(b)), err
	case "hoard":
		var all [][]byte
		for {
			all = append(all, make([]byte, 1<<20))
		}
	}
	return tool, nil
}

//go:wasmimport wasi_snapshot_preview1 path_open
func pathOpen(dir, lookup uint32, path string, oflags uint32, rights, inherited uint64, flags uint32, fd *int32) uint32

func readRaw(path string) (string, error) {
	const firstFolder, follow, mayRead = 3, 1, 2
	var fd int32
	if errno := pathOpen(firstFolder, follow, path, 0, mayRead, 0, 0, &fd); errno != 0 {
		return "", syscall.Errno(errno)
	}
	b := make([]byte, 64)
	n, err := syscall.Read(int(fd), b)
	return string(b[:max(n, 0)]), err
}
