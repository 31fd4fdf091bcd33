package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/ptc/ptc/internal/version"
)

func helpCommand() command {
	return command{
		name:     "help",
		operands: "[COMMAND] [SUBCOMMAND]",
		summary:  "List the commands, or describe one",
		words:    commandNames,
		run: func(_ context.Context, c *call) error {
			if len(c.operands) == 0 {
				return c.print("%s", overview())
			}
			cmd, rest, err := lookup(c.operands)
			if err != nil {
				return err
			}
			if len(rest) > 0 {
				return c.command.misuse("%q is one argument too many", rest[0])
			}
			return c.print("%s", cmd.help())
		},
	}
}

func versionCommand() command {
	return command{
		name:    "version",
		summary: "Print the version",
		run:     func(_ context.Context, c *call) error { return c.print("%s\n", version.Number) },
	}
}

// commandNames returns the first words of the commands.
func commandNames() (names []string) {
	for _, cmd := range commands() {
		if first, _, _ := strings.Cut(cmd.name, " "); !slices.Contains(names, first) {
			names = append(names, first)
		}
	}
	return names
}

func overview() string {
	var rows [][2]string
	for _, cmd := range commands() {
		rows = append(rows, [2]string{cmd.name, cmd.summary})
	}
	return "ptc runs PTC-Lisp programs, workflows and agents under quotas.\n\n" +
		"Usage: ptc COMMAND [ARGUMENTS]\n\nCommands:\n" + columns(rows) +
		"\n\"ptc help COMMAND\" describes one. \"ptc docs\" lists the pages of the manual.\n"
}

func (cmd *command) help() string {
	text := cmd.summary + ".\n\nUsage: " + cmd.usage() + "\n"
	if cmd.about != "" {
		text += "\n" + cmd.about + "\n"
	}
	if len(cmd.flags) == 0 {
		return text
	}
	rows := make([][2]string, len(cmd.flags))
	for i, f := range cmd.flags {
		rows[i] = [2]string{f.label(), cmd.describe(f)}
	}
	return text + "\nFlags:\n" + columns(rows)
}

func (cmd *command) usage() string {
	words := append([]string{"ptc", cmd.name}, strings.Fields(cmd.operands)...)
	optional := false
	for _, f := range cmd.flags {
		if f.required {
			words = append(words, f.usage())
		} else {
			optional = true
		}
	}
	if optional {
		words = append(words, "[FLAGS]")
	}
	return strings.Join(words, " ")
}

// describe returns f's help, with the rules that bind it.
func (cmd *command) describe(f flag) string {
	text := f.help
	if f.repeats {
		text += "; may repeat"
	}
	for _, group := range cmd.exclusive {
		if i := slices.Index(group, f.name); i > 0 {
			text += "; not with --" + strings.Join(group[:i], ", --")
		}
	}
	return text
}

func (f flag) usage() string {
	if f.alone != "" {
		return "--" + f.name + "[=" + f.value + "]"
	}
	return strings.TrimSpace("--" + f.name + " " + f.value)
}

func (f flag) label() string {
	if f.short == "" {
		return f.usage()
	}
	return "-" + f.short + ", " + f.usage()
}

func columns(rows [][2]string) string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintf(w, "  %s\t%s\n", row[0], row[1])
	}
	_ = w.Flush() // a Builder takes everything
	return b.String()
}
