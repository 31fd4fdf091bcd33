package cli

import (
	flags "flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/outcome/diag"
)

var update = flags.Bool("update", false, "rewrite the tables in docs/")

// TestManualIsCurrent holds the manual's tables to ours.
func TestManualIsCurrent(t *testing.T) {
	for _, c := range []struct{ page, section, want string }{
		{"commands", "commands", commandTables()},
		{"commands", "diagnostics", diagnosticTable()},
		{"manifests", "limits", limitTables()},
	} {
		path, start, end := "../../../../docs/"+c.page+".md", "<!-- "+c.section+" -->\n", "<!-- end -->"
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		before, rest, _ := strings.Cut(string(text), start)
		got, after, found := strings.Cut(rest, end)
		switch {
		case !found:
			t.Errorf("%s has no section %q", path, c.section)
		case got == c.want:
		case !*update:
			t.Errorf("the %s in %s are stale; run go test ./cmd/ptc/internal/cli -run Manual -update", c.section, path)
		default:
			if err := os.WriteFile(path, []byte(before+start+c.want+end+after), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func commandTables() string {
	var b strings.Builder
	for _, cmd := range commands() {
		fmt.Fprintf(&b, "### `%s`\n\n%s\n\n", cmd.usage(), strings.TrimSpace(cmd.summary+".\n"+cmd.about))
		for i, f := range cmd.flags {
			if i == 0 {
				b.WriteString("| Flag | Meaning |\n| --- | --- |\n")
			}
			fmt.Fprintf(&b, "| `%s` | %s |\n", f.label(), strings.ReplaceAll(cmd.describe(f), "|", `\|`))
		}
		if len(cmd.flags) > 0 {
			b.WriteString("\n")
		}
	}
	return b.String()
}

func diagnosticTable() string {
	var b strings.Builder
	b.WriteString("| Exit | Phase and code | Message |\n| ---: | --- | --- |\n")
	for _, e := range diag.Catalog() {
		if e.Retryable {
			e.Message += " (retryable)"
		}
		fmt.Fprintf(&b, "| %d | `%s/%s` | %s |\n", e.Exit, e.Phase, e.Code, e.Message)
	}
	return b.String()
}

func limitTables() string {
	var shared, own strings.Builder
	defaults, ceilings := limits.Defaults(), limits.Ceilings()
	for l := range limits.All() {
		low, high := l.Range()
		if l.HostOnly() {
			fmt.Fprintf(&own, "| `%s` | %s | %s to %s | %s |\n", l, grouped(defaults[l]), grouped(low), grouped(high), l.Bounds())
		} else {
			fmt.Fprintf(&shared, "| `%s` | %s | %s | %s |\n", l, grouped(defaults[l]), grouped(ceilings[l]), l.Bounds())
		}
	}
	return "| Name | Default | Ceiling | Bounds |\n| --- | ---: | ---: | --- |\n" + shared.String() +
		"\nOnly the host document sets these:\n\n| Name | Default | Range | Bounds |\n| --- | ---: | ---: | --- |\n" + own.String()
}

func grouped(n int64) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}
