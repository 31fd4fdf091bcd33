package kernel

import (
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/toolgate"
)

// route is the link that sends a request to the model that it names.
func route(call *toolgate.Call, next toolgate.Gate) (err error) {
	if call.Tool.Name == provider.ModelRequest {
		call.Tool, call.Args, err = callerOf(call.Thread).pickModel(call.Thread, call.Args)
	}
	if err != nil {
		return err
	}
	return next.Pass(call)
}

// pickModel returns the model, and the request without its name.
func (env *environment) pickModel(t *eval.Thread, request value.Value) (*toolgate.Tool, value.Value, error) {
	key := value.FrozenString("model")
	alias, named := t.Lookup(request, key)
	if byKeyword, has := t.Lookup(request, key.As(value.KindKeyword)); has {
		if named {
			return nil, request, refusal(toolgate.AmbiguousArguments)
		}
		key, alias, named = key.As(value.KindKeyword), byKeyword, true
	}
	switch {
	case !named && len(env.models) == 1:
		return env.tools[provider.ModelRequest], request, nil
	case !named && env.fallback != nil:
		return env.fallback, request, nil
	case !named:
		return nil, request, refusal("model_alias_required")
	case !alias.IsName():
		return nil, request, refusal("invalid_model_alias")
	case env.models[alias.Text()] == nil:
		return nil, request, refusal("unknown_model_alias")
	}
	return env.models[alias.Text()], t.Dissoc(request, key), nil
}

// defaultModel serves kernel-default-model: the alias for a request that names none, or nil.
func (c *caller) defaultModel(t *eval.Thread, args value.Value) (value.Value, error) {
	alias := value.Nil
	if tool, _, err := c.pickModel(t, value.EmptyMap); err == nil {
		alias = t.NewString(tool.Alias)
	}
	return ok(t, alias), noArguments(args)
}
