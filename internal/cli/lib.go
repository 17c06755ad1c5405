package cli

import (
	"github.com/spf13/cobra"

	"github.com/pawlspec/pawl/internal/app"
)

func (c *cli) lib() *cobra.Command {
	return &cobra.Command{
		Use:   "lib [package…]",
		Short: "Write or refresh this module's copy of the library, under internal/pawl",
		Example: `  pawl lib                everything: spec, double, story and stub
  pawl lib spec double    only these, with whatever is there already`,
		ValidArgs: app.LibraryPackages(),
		RunE:      c.do(app.Lib),
	}
}

func (c *cli) api() *cobra.Command {
	return &cobra.Command{
		Use:   "api [package…]",
		Short: "Print the library's API, a line for each name",
		Example: `  pawl api
  pawl api spec double`,
		ValidArgs: app.LibraryPackages(),
		RunE:      c.do(app.API),
	}
}
