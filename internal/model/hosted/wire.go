package hosted

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"charm.land/fantasy"

	"github.com/pawlspec/pawl/internal/model"
)

// maxReply bounds the stream of one reply, in bytes.
const maxReply = 64 << 20

// A wire carries one request. It reads HTTP errors itself, since the clients each drop
// some of what a provider says, such as how long to wait. It follows no redirect:
// Go would take the key along.
type wire struct {
	provider string
	patience time.Duration
	alarm    *time.Timer
	failure  *model.Failure
}

func (w *wire) RoundTrip(r *http.Request) (*http.Response, error) {
	if w.provider != "openai" { // the client adds these from OpenAI's variables
		r = r.Clone(r.Context())
		r.Header.Del("OpenAI-Organization")
		r.Header.Del("OpenAI-Project")
	}
	response, err := http.DefaultTransport.RoundTrip(r)
	switch {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		w.failure = &model.Failure{Kind: model.Dropped, Message: err.Error()}
	case err != nil:
		w.failure = &model.Failure{Kind: model.Unreachable, Message: err.Error()}
	case response.StatusCode != http.StatusOK:
		body, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10))
		_ = response.Body.Close()
		w.failure = httpFailure(response.StatusCode, response.Header, body)
	default:
		response.Body = &watched{ReadCloser: response.Body, wire: w}
		return response, nil
	}
	return nil, w.failure
}

// watched is a response that puts off its wire's alarm for as long as it flows.
type watched struct {
	io.ReadCloser
	*wire
	read int
}

func (b *watched) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.alarm.Reset(b.patience)
	if b.read += n; b.read > maxReply {
		b.failure = &model.Failure{Kind: model.Rejected, Message: "the reply is over 64 MB"}
		return n, b.failure
	}
	return n, err
}

func httpFailure(status int, header http.Header, body []byte) *model.Failure {
	var envelope struct{ Error json.RawMessage }
	var detail struct {
		Message string
		Details []struct{ RetryDelay string } // Google's RetryInfo
	}
	if json.Unmarshal(body, &envelope) == nil && json.Unmarshal(envelope.Error, &detail) != nil {
		_ = json.Unmarshal(envelope.Error, &detail.Message) // Grok's and Ollama's may be a bare string
	}
	f := &model.Failure{Kind: kind(status, string(body)), Message: cmp.Or(detail.Message, "HTTP "+strconv.Itoa(status))}
	if ms, err := time.ParseDuration(header.Get("Retry-After-Ms") + "ms"); err == nil {
		f.Wait = ms
	} else if seconds, err := time.ParseDuration(header.Get("Retry-After") + "s"); err == nil {
		f.Wait = seconds
	} else if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		f.Wait = time.Until(date)
	}
	for _, d := range detail.Details {
		if delay, err := time.ParseDuration(d.RetryDelay); err == nil {
			f.Wait = delay
		}
	}
	f.Wait = max(f.Wait, 0)
	return f
}

func kind(status int, text string) model.Trouble {
	switch {
	case status == http.StatusPaymentRequired || mentions(text, "insufficient_quota", "credit balance", "available credits"):
		return model.NoCredit
	case status == http.StatusTooManyRequests || mentions(text, "rate_limit"):
		return model.RateLimited
	case status == http.StatusUnauthorized || status == http.StatusForbidden || mentions(text, "api_key_invalid", "incorrect api key"):
		return model.BadKey
	case status == http.StatusRequestEntityTooLarge || mentions(text, "prompt is too long", "context_length_exceeded", "maximum context length",
		"maximum prompt length", "input token count", "exceeds the context"):
		return model.TooLong
	case status == http.StatusNotFound || mentions(text, "model_not_found", "model not exist", "model not found"):
		return model.NoSuchModel
	case status >= 500 || status == http.StatusRequestTimeout || mentions(text, "overloaded", "server_error"):
		return model.Overloaded
	}
	return model.Rejected
}

// streamFailure reads an error that came after the response had begun.
func streamFailure(err error) error {
	if failure, ok := errors.AsType[*model.Failure](err); ok {
		return failure
	}
	f := &model.Failure{Kind: kind(0, err.Error()), Message: err.Error()}
	if known, ok := errors.AsType[*fantasy.ProviderError](err); ok {
		f.Kind = kind(known.StatusCode, known.Error()+string(known.ResponseBody))
		if f.Kind == model.Rejected && known.IsRetryable() {
			f.Kind = model.Dropped
		}
	}
	if f.Kind == model.Rejected && mentions(f.Message, "connection reset", "unexpected eof") {
		f.Kind = model.Dropped
	}
	return f
}

func mentions(text string, words ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
