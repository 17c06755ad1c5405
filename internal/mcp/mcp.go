// Package mcp is the front end for clients of the Model Context Protocol. Each tool is one
// of pawl's commands, and its result is that command's agent stream.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pawlspec/pawl/internal/app"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/prompts"
	"github.com/pawlspec/pawl/internal/report"
)

// MaxResult is the size in bytes past which a result's events are left out. Its summary never is.
const MaxResult = 60_000

// heartbeat is how often a client hears from a command that has nothing to count. Some give up on silence.
const heartbeat = 5 * time.Second

type server struct {
	*sdk.Server
	env app.Env
	// serving ends on a signal, and the commands under way end with it.
	serving context.Context
}

// Serve answers one client until it closes its end, or the context ends.
func Serve(ctx context.Context, env app.Env, in io.Reader, out io.Writer) error {
	instructions, err := prompts.Text(cmp.Or(env.Dir, "."), "mcp.md")
	if err != nil {
		return err
	}
	s := &server{env: env, serving: ctx}
	s.Server = sdk.NewServer(&sdk.Implementation{Name: "pawl", Version: app.VersionName()}, &sdk.ServerOptions{Instructions: instructions})
	s.addTools()
	err = s.Run(ctx, &sdk.IOTransport{Reader: io.NopCloser(in), Writer: nopCloser{out}})
	if ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil //nolint:nilerr // both are how a client says goodbye
	}
	return err
}

type nopCloser struct{ io.Writer }

func (nopCloser) Close() error { return nil }

// add makes a command a tool. In gives its input schema.
func add[In any](s *server, name string, readOnly bool, description string, command func(context.Context, *app.Session, In) error) {
	no := false
	tool := &sdk.Tool{Name: name, Description: description, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: readOnly, DestructiveHint: &no, OpenWorldHint: &no}}
	sdk.AddTool(s.Server, tool, func(ctx context.Context, request *sdk.CallToolRequest, in In) (*sdk.CallToolResult, any, error) {
		return s.call(ctx, request, name, func(ctx context.Context, session *app.Session) error { return command(ctx, session, in) }), nil, nil
	})
}

// call runs a command. A failing example is a result; only what stopped the command is an error.
func (s *server) call(ctx context.Context, request *sdk.CallToolRequest, name string, command func(context.Context, *app.Session) error) *sdk.CallToolResult {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.serving, cancel)()
	var stream strings.Builder
	reporter, _ := report.New("agent", &stream, report.Options{}) // it is in the table
	result, left, env := &sdk.CallToolResult{}, 0, s.env
	progress := follow(ctx, request, name)
	env.Sink = func(e event.Event) {
		progress.see(e)
		switch e.(type) {
		case event.Fatal:
			result.IsError = true
		case event.Summary:
			if left > 0 {
				reporter.Report(event.Note{Message: fmt.Sprintf("the result is too long, and %d later events are left out; select less, or mend these first", left)})
			}
		case event.Offer, event.Check, event.Progress:
		default:
			if stream.Len() > MaxResult {
				left++
				return
			}
		}
		reporter.Report(e)
	}
	app.Do(ctx, env, name, command)
	progress.stop()
	result.IsError = reporter.Close() != nil || result.IsError
	result.Content = []sdk.Content{&sdk.TextContent{Text: stream.String()}}
	return result
}

// A follower sends progress. A command has several stages, and the protocol wants one rising
// number, so that counts the notices, and the message says how far the stage has come.
type follower struct {
	latest chan string
	stop   func()
}

func follow(ctx context.Context, request *sdk.CallToolRequest, name string) *follower {
	f, done := &follower{latest: make(chan string, 1)}, make(chan struct{})
	var sender sync.WaitGroup
	f.stop = func() { close(done); sender.Wait() }
	token := request.Params.GetProgressToken()
	if token == nil {
		return f
	}
	sender.Go(func() {
		for n, message := 1.0, name+" has started"; ; n++ {
			_ = request.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: n, Message: message})
			select { // no faster than a person can read
			case <-time.After(100 * time.Millisecond):
			case <-done:
				return
			}
			select {
			case message = <-f.latest:
			case <-time.After(heartbeat):
			case <-done:
				return
			}
		}
	})
	return f
}

// see is called for one event at a time. Only the newest message waits to be sent.
func (f *follower) see(e event.Event) {
	var message string
	switch e := e.(type) {
	case event.Progress:
		message = fmt.Sprintf("%d of %d %s", e.Done, e.Total, e.Unit)
	case event.Check:
		message = e.Name + " " + string(e.State)
	default:
		return
	}
	select {
	case <-f.latest:
	default:
	}
	f.latest <- message
}
