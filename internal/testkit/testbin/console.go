package testbin

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Console runs in dir the lines of a transcript that begin with "$ ", and returns how many there are. Each must print
// what follows it, where … is any text, and must succeed unless that begins with "error" and it has no ||.
// The commands get the variables of env, and a PATH that starts with ptc's folder.
func Console(t testing.TB, dir, transcript string, env ...string) int {
	t.Helper()
	exchanges := strings.Split(transcript, "\n$ ")[1:]
	for _, exchange := range exchanges {
		line, want, _ := strings.Cut(exchange+"\n", "\n")
		cmd := exec.CommandContext(t.Context(), "sh", "-c", line) //nolint:gosec // from our own pages
		cmd.Dir, cmd.Env = dir, append(slices.Clip(env), "PATH="+filepath.Dir(Path(t))+":"+os.Getenv("PATH"))
		got, err := cmd.CombinedOutput()
		pattern := regexp.MustCompile(`(?s)^` + strings.ReplaceAll(regexp.QuoteMeta(want), "…", ".*") + `$`)
		if fails := strings.HasPrefix(want, "error") && !strings.Contains(line, " || "); (err != nil) != fails || !pattern.Match(got) {
			t.Errorf("%s: %v, and\n%.4000s\nwant\n%s", line, err, got, want)
		}
	}
	return len(exchanges)
}
