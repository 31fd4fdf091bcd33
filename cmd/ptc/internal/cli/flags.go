package cli

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/outcome/diag"
)

const helpFlag = "help"

// parse fills in c's operands and flags. pflag splits the words; the rules and their wording are ours.
func (c *call) parse(cmd *command, args []string) error {
	set := pflag.NewFlagSet(cmd.name, pflag.ContinueOnError)
	set.BoolP(helpFlag, "h", false, "")
	for _, f := range cmd.flags {
		if f.value == "" {
			set.BoolP(f.name, f.short, false, "")
		} else {
			set.StringP(f.name, f.short, "", "")
			set.Lookup(f.name).NoOptDefVal = f.alone
		}
	}
	c.command, c.flags = cmd, map[string][]string{}
	err := set.ParseAll(cmd.spread(args), func(given *pflag.Flag, value string) error {
		f := cmd.flag(given.Name)
		switch {
		case len(c.flags[f.name]) == f.arity() && !f.repeats:
			return cmd.misuse("--%s is given twice", f.name)
		case f.value == "" && value != given.NoOptDefVal:
			return cmd.misuse("--%s takes no value", f.name)
		case value == "" && !f.mayBeEmpty, strings.HasPrefix(value, "--") && slices.Contains(args, value): // the next flag
			return cmd.needsValue(f)
		}
		c.flags[f.name] = append(c.flags[f.name], value)
		return nil
	})
	if err != nil {
		return cmd.reword(err)
	}
	c.operands = set.Args()
	if c.has(helpFlag) {
		return nil
	}
	return cmd.check(c)
}

// number returns a flag that is an integer from low to high, or usual if it was not given.
func (c *call) number(name string, usual, low, high int) (int, error) {
	if !c.has(name) {
		return usual, nil
	}
	n, err := strconv.Atoi(c.flag(name))
	if err != nil || n < low || n > high {
		return 0, c.command.misuse("--%s must be an integer from %d to %d", name, low, high)
	}
	return n, nil
}

func (f flag) arity() int { return strings.Count(f.value, " ") + 1 }

// spread turns --flag A B into --flag=A --flag=B, for a flag that takes two values.
func (cmd *command) spread(args []string) []string {
	for i := 0; i+2 < len(args) && args[i] != "--"; i++ {
		if name, long := strings.CutPrefix(args[i], "--"); long && cmd.flag(name).arity() == 2 {
			args = slices.Concat(args[:i], []string{args[i] + "=" + args[i+1], args[i] + "=" + args[i+2]}, args[i+3:])
		}
	}
	return args
}

// check applies the rules that need the whole command line.
func (cmd *command) check(c *call) error {
	names := strings.Fields(cmd.operands)
	switch n := len(c.operands); {
	case n > len(names) && !strings.Contains(cmd.operands, "…"):
		return cmd.misuse("%q is one argument too many", c.operands[len(names)])
	case n < len(names) && !strings.HasPrefix(names[n], "["):
		return cmd.misuse("%s is missing", names[n])
	case n > 0 && c.operands[0] == "" && !strings.HasPrefix(names[0], "["): // most likely a variable that is not set
		return cmd.misuse("%s is empty", names[0])
	}
	for _, f := range cmd.flags {
		if c.has(f.name) && len(c.flags[f.name]) < f.arity() {
			return cmd.needsValue(f)
		}
		if f.required && !c.has(f.name) {
			return cmd.misuse("%s is required", f.usage())
		}
	}
	for _, group := range cmd.exclusive {
		given := slices.DeleteFunc(slices.Clone(group), func(name string) bool { return !c.has(name) })
		if len(given) > 1 {
			return diag.New(diag.ConflictingArguments, "--%s and --%s cannot be given together", given[0], given[1])
		}
	}
	return nil
}

func (cmd *command) flag(name string) flag {
	if i := slices.IndexFunc(cmd.flags, func(f flag) bool { return f.name == name }); i >= 0 {
		return cmd.flags[i]
	}
	return flag{name: name}
}

// misuse returns the diagnostic for arguments that cmd does not accept.
func (cmd *command) misuse(format string, args ...any) *diag.Diagnostic {
	return diag.New(diag.InvalidArguments, format, args...).WithHint("usage: %s; see \"ptc help %s\"", cmd.usage(), cmd.name)
}

func (cmd *command) needsValue(f flag) error {
	return cmd.misuse("--%s needs a value: %s", f.name, f.usage())
}

// reword replaces pflag's errors, which may echo a value.
func (cmd *command) reword(err error) error {
	if d, ok := errors.AsType[*diag.Diagnostic](err); ok {
		return d
	}
	if e, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		return cmd.needsValue(cmd.flag(e.GetFlag().Name))
	}
	e, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return cmd.misuse("a flag is malformed")
	}
	name, shown := e.GetSpecifiedName(), "--"+e.GetSpecifiedName()
	if shorts := e.GetSpecifiedShortnames(); shorts != "" {
		name, _, _ = strings.Cut(shorts, "=") // most likely a long flag with one dash
		shown = "-" + name
	}
	names := make([]string, len(cmd.flags))
	for i, f := range cmd.flags {
		names[i] = f.name
	}
	d := cmd.misuse("\"ptc %s\" has no flag %s", cmd.name, shown)
	switch near := fault.Nearest(name, names); {
	case near != "":
		d.WithHint("did you mean --%s?", near)
	case len(names) > 0:
		d.WithHint("its flags are --%s; put -- before an argument that starts with a dash", strings.Join(names, ", --"))
	}
	return d
}
