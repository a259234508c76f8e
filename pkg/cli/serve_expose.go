package cli

import (
	"fmt"
	"strconv"

	"github.com/spf13/pflag"
)

// exposeServeFlags are the flags with which expose runs the server behind its own forwards.
type exposeServeFlags struct {
	server serverFlags
	port   string
}

func (f *exposeServeFlags) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&f.port, "serve", "", "Also serve the page and the REST and WebSocket APIs, on this `PORT`")
	flags.Lookup("serve").NoOptDefVal = strconv.Itoa(defaultServePort)
	flags.StringVar(&f.server.address, "serve-address", loopbackName, "Address that --serve listens on")
	f.server.addFlags(flags)
}

// listen returns nil unless --serve is given or web is true. For --web alone, any free port will do.
func (f *exposeServeFlags) listen(app *app, web bool) (*webServer, error) {
	var err error
	switch {
	case f.port != "":
		if f.server.port, err = strconv.Atoi(f.port); err != nil {
			return nil, fmt.Errorf("--serve takes a port, as in --serve=9000, not %q; the address goes in --serve-address", f.port)
		}
	case web:
		f.server.port, f.server.portMayMove = defaultServePort, true
	default:
		return nil, nil
	}
	return f.server.listen(app)
}
