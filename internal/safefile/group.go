package safefile

import (
	"io/fs"
	"os"
	"os/user"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// othersMayWrite does not count a group that has only us in it. Debian and Ubuntu give
// each user one, and a umask of 002, so there every new folder is writable by its group.
func othersMayWrite(info fs.FileInfo) bool {
	group := strconv.FormatUint(uint64(info.Sys().(*syscall.Stat_t).Gid), 10)
	return info.Mode()&0o002 != 0 || info.Mode()&0o020 != 0 && group != ownGroup()
}

var ownGroup = sync.OnceValue(func() string {
	me, err := user.LookupId(strconv.Itoa(os.Geteuid()))
	if err != nil {
		return ""
	}
	groups, _ := os.ReadFile("/etc/group") // os/user cannot list a group's members
	return privateGroup(me, string(groups))
})

// privateGroup returns the id of u's primary group, if it has u's name and lists
// nobody else, and otherwise "". Root has none: containers put any user in its group.
func privateGroup(u *user.User, groups string) string {
	for line := range strings.Lines(groups) {
		f := strings.Split(strings.TrimSpace(line), ":")
		if u.Gid != "0" && len(f) == 4 && f[0] == u.Username && f[2] == u.Gid && (f[3] == "" || f[3] == u.Username) {
			return u.Gid
		}
	}
	return ""
}
