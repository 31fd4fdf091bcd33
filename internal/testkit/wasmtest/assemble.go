// Package wasmtest makes guests for tests. Most are a few instructions,
// assembled here in microseconds; Build compiles one from Go.
//
// So no binary module is checked in, and a test can have a guest that
// misbehaves in just one way.
package wasmtest

import (
	"encoding/binary"
	"strings"
)

// Instructions, named as in the text format. Code is a string of bytes, so
// that it joins with +.
const (
	Unreachable = "\x00"
	Loop        = "\x03\x40"
	If          = "\x04\x40"
	End         = "\x0b"
	Again       = "\x0c\x00" // br 0
	AgainIf     = "\x0d\x00" // br_if 0
	Drop        = "\x1a"
	Param       = "\x20\x00" // local.get 0
	GlobalGet   = "\x23\x00"
	GlobalSet   = "\x24\x00"
	Load        = "\x28\x02\x00"
	Store       = "\x36\x02\x00"
	MemoryGrow  = "\x40\x00"
	Equal       = "\x46"
	NotEqual    = "\x47"
	Add         = "\x6a"
	Sub         = "\x6b"
	NullFunc    = "\xd0\x70"
	TableGrow   = "\xfc\x0f\x00"

	// Calls of the functions that every Guest has.
	CallRead   = "\x10\x00" // fd_read
	CallWrite  = "\x10\x01" // fd_write
	CallExit   = "\x10\x02" // proc_exit
	CallArgs   = "\x10\x03" // args_sizes_get
	CallHelper = "\x10\x05"
)

// Memory begins with scratch space for WASI calls. Guest.Data follows.
const (
	iovec   = 0
	counted = 8
	Data    = 64
)

// Const pushes each number as an i32.
func Const(numbers ...int32) string {
	var code []byte
	for _, n := range numbers {
		code = append(code, 0x41)
		for ; n < -64 || n > 63; n >>= 7 {
			code = append(code, byte(n&0x7f)|0x80)
		}
		code = append(code, byte(n&0x7f))
	}
	return string(code)
}

// Write writes n bytes at an address to a file descriptor.
func Write(fd, at, n int32) string { return transfer(CallWrite, fd, at, Const(n)) }

// Echo copies stdin, up to 32 KiB, to stdout.
func Echo() string {
	const buffer = 32 << 10
	return transfer(CallRead, 0, buffer, Const(buffer)) + transfer(CallWrite, 1, buffer, Const(counted)+Load)
}

// ifTool runs code and exits if the tool's name is as long as name, which is
// the quickest way to give one guest many tools.
func ifTool(name, code string) string {
	size := int32(len("tool\x00" + name + "\x00"))
	return Const(iovec, counted) + CallArgs + Drop +
		Const(counted) + Load + Const(size) + Equal + If + code + Const(0) + CallExit + End
}

func transfer(call string, fd, at int32, length string) string {
	return Const(iovec, at) + Store + Const(iovec+4) + length + Store + Const(fd, iovec, 1, counted) + call + Drop
}

// A Guest is a WASI command with a memory, an empty table and a global i32.
type Guest struct {
	Main   string // the code of _start
	Helper string // the code of a function that takes an i32
	Data   string // found at the address Data
	Pages  int    // of memory, beyond the first
	Eager  bool   // Main is also the start function, run on instantiation
}

// Bytes assembles g.
func (g Guest) Bytes() []byte {
	const i32 = "\x7f"
	signature := func(params, results int) string {
		return "\x60" + sized(strings.Repeat(i32, params)) + sized(strings.Repeat(i32, results))
	}
	imported := func(name string, signature int) string {
		return sized("wasi_snapshot_preview1") + sized(name) + "\x00" + number(signature)
	}
	body := func(code string) string { return sized("\x00" + code + End) }

	module := "\x00asm\x01\x00\x00\x00" +
		section(1, signature(0, 0), signature(1, 0), signature(2, 1), signature(4, 1)) +
		section(2, imported("fd_read", 3), imported("fd_write", 3), imported("proc_exit", 1), imported("args_sizes_get", 2)) +
		section(3, number(0), number(1)) +
		section(4, "\x70\x00\x00") +
		section(5, "\x00"+number(1+g.Pages)) +
		section(6, i32+"\x01"+Const(0)+End) +
		section(7, sized("_start")+"\x00\x04", sized("memory")+"\x02\x00")
	if g.Eager {
		module += number(8) + sized("\x04")
	}
	return []byte(module +
		section(10, body(g.Main), body(g.Helper)) +
		section(11, "\x00"+Const(Data)+End+sized(g.Data)))
}

func section(id int, entries ...string) string {
	return number(id) + sized(number(len(entries))+strings.Join(entries, ""))
}

func sized(s string) string { return number(len(s)) + s }

func number(n int) string { return string(binary.AppendUvarint(nil, uint64(n))) }
