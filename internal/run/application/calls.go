package application

// CheckCalls returns the first call, in the workflow or a mission, that has the wrong number of arguments, or nil.
func (a *App) CheckCalls() error {
	if err := a.config.Workflow.CheckCalls(); err != nil {
		return err
	}
	for _, e := range a.Manifest.Missions {
		if err := a.config.Missions[e.Name].Bundle.CheckCalls(); err != nil {
			return err
		}
	}
	return nil
}
