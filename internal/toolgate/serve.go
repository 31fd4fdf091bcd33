package toolgate

// serve is the end of the chain for a tool that is served on values.
func serve(c *Call, next Gate) (err error) {
	if !c.Tool.Served() {
		return next.Pass(c)
	}
	c.Result, err = c.Tool.Serve(c.Thread, c.Args)
	return err
}
