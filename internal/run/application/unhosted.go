package application

import (
	"context"

	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/config/manifest"
	"github.com/ptc/ptc/internal/run/kernel"
)

// Unhosted loads an application's code for a replay, which has no host document
// and brings its own limits, input and providers. The App is for KernelWith.
// With no path it is Blank.
func Unhosted(ctx context.Context, path, override string, enforced limits.Set) (a *App, err error) {
	if a, err = Blank(); err != nil {
		return nil, err
	}
	if path != "" {
		a.Manifest, err = manifest.ReadUnhosted(path)
	}
	if err == nil {
		err = a.override(override)
	}
	if err == nil && path != "" {
		err = a.compile(ctx)
	}
	a.config.Limits = enforced
	return a, err
}

// KernelWith returns a kernel that has providers in the place of the application's.
// If only names a mission, the kernel has nothing else, as under InMission.
func (a *App) KernelWith(providers []kernel.Provider, only string) (*kernel.Kernel, error) {
	config := a.config
	if mission, ok := config.Missions[only]; ok {
		config = kernel.Config{Limits: config.Limits, Missions: map[string]kernel.Mission{only: mission}}
	}
	config.Providers = providers
	return kernel.New(&config)
}
