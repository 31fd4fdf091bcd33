package install

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/outcome/diag"
)

const (
	maxSecretBytes  = 65_536
	maxEnvFileBytes = 1_000_000
)

// A credential says where a secret is. It has one of its fields.
type credential struct{ variable, file, literal string }

func (d *Document) readCredential(n jsondoc.Node) credential {
	n = n.Object("env", "file", "literal")
	env, file, literal := n.Get("env"), n.Get("file"), n.Get("literal")
	if present(env, file, literal) != 1 {
		n.Fail("must have exactly one of env, file and literal")
	}
	c := credential{variable: env.Match(variableRule, isVariable), literal: literal.Text(1, maxSecretBytes)}
	if file.Present() {
		c.file = d.path(file)
	}
	return c
}

// A vault reads each credential once, and only when it is asked for.
type vault struct {
	envFile string

	variables map[string]string // of envFile, once read
	secrets   map[string]string // by credential name
}

// fetch reads the named credentials into v.secrets.
func (v *vault) fetch(declared map[string]credential, names []string) error {
	for _, name := range names {
		if v.secrets[name] != "" {
			continue
		}
		secret, err := v.read(declared[name])
		switch {
		case err != nil:
		case secret == "":
			err = errors.New("it is empty")
		case len(secret) > maxSecretBytes:
			err = fmt.Errorf("it is longer than %d bytes", maxSecretBytes)
		case strings.ContainsRune(secret, 0):
			err = errors.New("it holds a zero byte; save it as UTF-8")
		}
		if err != nil {
			return diag.New(diag.CredentialUnavailable, "credential %q: %v", name, err)
		}
		v.secrets[name] = secret
	}
	return nil
}

func (v *vault) read(c credential) (string, error) {
	switch {
	case c.variable != "":
		return v.lookUp(c.variable)
	case c.file != "":
		data, err := jsondoc.ReadFile(c.file, maxSecretBytes+int64(len(jsondoc.BOM+"\r\n")))
		text := strings.TrimPrefix(string(data), jsondoc.BOM)
		if line, ok := strings.CutSuffix(text, "\n"); ok {
			text = strings.TrimSuffix(line, "\r")
		}
		return text, err
	}
	return c.literal, nil
}

func (v *vault) lookUp(variable string) (string, error) {
	if v.envFile != "" && v.variables == nil {
		data, err := jsondoc.ReadFileOrPipe(v.envFile, maxEnvFileBytes)
		if err == nil {
			v.variables, err = ParseEnv(string(data))
		}
		if err != nil {
			return "", fmt.Errorf("--env-file: %w", err)
		}
	}
	if secret, ok := v.variables[variable]; ok {
		return secret, nil
	}
	if secret, ok := os.LookupEnv(variable); ok {
		return secret, nil
	}
	if v.envFile != "" {
		return "", fmt.Errorf("%s is not set, in %s or in the environment", variable, v.envFile)
	}
	return "", fmt.Errorf("%s is not set; export it, or give it in an --env-file", variable)
}

const variableRule = `a variable name of letters, digits and "_"`

// isVariable reports whether name is a portable name for an environment variable.
func isVariable(name string) bool {
	const rest = jsondoc.Alphanumeric + "_"
	return jsondoc.IsWord(name, strings.Replace(rest, jsondoc.Digits, "", 1), rest, 256)
}
