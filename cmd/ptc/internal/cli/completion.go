package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/outcome/diag"
)

func completionCommand() command {
	return command{
		name:     "completion",
		operands: "SHELL",
		summary:  "Print a completion script for bash, zsh or fish",
		about: "Load it from the shell's start-up file:\n\n" +
			"    source <(ptc completion bash)\n    source <(ptc completion zsh)\n    ptc completion fish | source",
		words: func() []string { return []string{"bash", "fish", "zsh"} },
		run: func(_ context.Context, c *call) error {
			switch c.operands[0] {
			case "bash":
				return c.print("%s", bashCompletion())
			case "zsh":
				return c.print("autoload -Uz compinit bashcompinit\n(( $+functions[compdef] )) || compinit\nbashcompinit\n%s", bashCompletion())
			case "fish":
				return c.print("%s", fishCompletion())
			}
			return diag.New(diag.InvalidArguments, "SHELL must be bash, zsh or fish")
		},
	}
}

// completions returns the commands, and a row for each first word that is none by itself.
func completions() []command {
	table := commands()
	for _, name := range commandNames() {
		if !slices.ContainsFunc(table, func(cmd command) bool { return cmd.name == name }) {
			table = append(table, command{name: name})
		}
	}
	return table
}

// offers returns the words that can follow cmd's name: its subcommands and its operand's choices.
func (cmd *command) offers() (words []string) {
	for _, sub := range commands() {
		if word, ok := strings.CutPrefix(sub.name, cmd.name+" "); ok {
			words = append(words, word)
		}
	}
	if cmd.words != nil {
		words = append(words, cmd.words()...)
	}
	return words
}

// bashCompletion offers nothing where a file goes, which makes the shell offer files.
func bashCompletion() string {
	var cases strings.Builder
	table := completions()
	// A subcommand's pattern must come before its parent's.
	slices.SortStableFunc(table, func(a, b command) int { return strings.Count(b.name, " ") - strings.Count(a.name, " ") })
	for _, cmd := range table {
		flags := []string{"--" + helpFlag}
		for _, f := range cmd.flags {
			flags = append(flags, "--"+f.name)
		}
		fmt.Fprintf(&cases, "    '%s '*) flags='%s' choices='%s' ;;\n", cmd.name, strings.Join(flags, " "), strings.Join(cmd.offers(), " "))
	}
	return `_ptc() {
  local word=${COMP_WORDS[COMP_CWORD]} flags choices
  case "${COMP_WORDS[1]} ${COMP_WORDS[2]} " in
` + cases.String() + `  esac
  case $COMP_CWORD:$word in
    1:*) choices='` + strings.Join(commandNames(), " ") + `' ;;
    *:-*) choices=$flags ;;
    2:*) ;;
    *) choices= ;;
  esac
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _ptc ptc
`
}

func fishCompletion() string {
	var b strings.Builder
	quote := strings.NewReplacer(`\`, `\\`, `'`, `\'`)
	for _, cmd := range completions() {
		words := strings.Fields(cmd.name)
		if len(words) == 1 {
			fmt.Fprintf(&b, "complete -c ptc -n __fish_use_subcommand -f -a %s -d '%s'\n", cmd.name, quote.Replace(cmd.summary))
		}
		within := "complete -c ptc -n '__fish_seen_subcommand_from " + words[len(words)-1] + "'"
		if offers := cmd.offers(); len(offers) > 0 {
			fmt.Fprintf(&b, "%s -a '%s'\n", within, strings.Join(offers, " "))
		}
		for _, f := range cmd.flags {
			takes := ""
			if f.value != "" && f.alone == "" {
				takes = " -r"
			}
			fmt.Fprintf(&b, "%s -l %s%s -d '%s'\n", within, f.name, takes, quote.Replace(f.help))
		}
	}
	return b.String()
}
