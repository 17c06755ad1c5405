// Manual writes what is generated from pawl's commands. With no argument that is the
// reference in docs/; with a folder, the man page and the completions for a release.
//
//	go run ./internal/cli/manual [FOLDER]
package main

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"log"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/spf13/cobra"

	"github.com/pawlspec/pawl/internal/cli"
	"github.com/pawlspec/pawl/internal/store"
)

//go:embed *.tmpl
var templates embed.FS

func main() {
	dir, files, err := ".", map[string][]byte{}, error(nil)
	if len(os.Args) > 1 {
		dir = os.Args[1]
		files, err = release()
	} else {
		files["docs/commands.md"], err = render("commands.md.tmpl")
	}
	for name, data := range files {
		if err == nil {
			err = store.WriteFile(filepath.Join(dir, name), data, 0o666)
		}
	}
	if err != nil {
		log.Fatal(err)
	}
}

func release() (map[string][]byte, error) {
	var bash, zsh, fish, powershell bytes.Buffer
	root := cli.Tree()
	man, err := render("pawl.1.tmpl")
	err = errors.Join(err, root.GenBashCompletionV2(&bash, true), root.GenZshCompletion(&zsh),
		root.GenFishCompletion(&fish, true), root.GenPowerShellCompletionWithDesc(&powershell))
	return map[string][]byte{
		"man/pawl.1": man, "completions/pawl.bash": bash.Bytes(), "completions/_pawl": zsh.Bytes(),
		"completions/pawl.fish": fish.Bytes(), "completions/pawl.ps1": powershell.Bytes(),
	}, err
}

func render(name string) ([]byte, error) {
	t, err := template.New(name).Funcs(template.FuncMap{
		"all":   all,
		"about": func(c *cobra.Command) string { return cmp.Or(c.Long, c.Short+".") },
		"roff": func(text string) string {
			return strings.TrimPrefix(strings.NewReplacer(`\`, `\e`, "-", `\-`, "\n.", "\n\\&.", "\n'", "\n\\&'").Replace("\n"+strings.TrimRight(text, "\n")), "\n")
		},
	}).ParseFS(templates, name)
	if err != nil {
		return nil, err
	}
	root := cli.Tree()
	root.InitDefaultCompletionCmd()
	var page bytes.Buffer
	err = t.Execute(&page, root)
	return page.Bytes(), err
}

// all returns the commands under one, each before its own.
func all(parent *cobra.Command) []*cobra.Command {
	var commands []*cobra.Command
	for _, c := range parent.Commands() {
		if c.Name() == "completion" {
			c.Long, commands = "", append(commands, c)
		} else if !c.Hidden {
			commands = append(append(commands, c), all(c)...)
		}
	}
	return commands
}
