package drive

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/pawlspec/pawl/spec/detail"
)

type attachment struct {
	name, mediaType string
	value           any
}

// Attach keeps a value, or a function that returns one, for Attachments to read.
// An empty media type is chosen from the value.
func (e *Example) Attach(name, mediaType string, value any) {
	e.with(func(r *rare) { r.attachments = append(r.attachments, attachment{name, mediaType, value}) })
}

// HasAttachments reports whether Attachments has anything to read.
func (e *Example) HasAttachments() (has bool) {
	if e.eventful.Load() {
		e.with(func(r *rare) { has = len(r.attachments) > 0 })
	}
	return has
}

// Attachments reads what was attached since it was last called. Functions are
// called now, so call it before Close.
func (e *Example) Attachments() []detail.Attachment {
	if !e.eventful.Load() {
		return nil
	}
	var waiting []attachment
	e.with(func(r *rare) { waiting, r.attachments = r.attachments, nil })
	var read []detail.Attachment
	for _, a := range waiting {
		read = append(read, a.read())
	}
	return read
}

func (a attachment) read() (out detail.Attachment) {
	out = detail.Attachment{Name: a.name, MediaType: a.mediaType}
	defer func() {
		if v := recover(); v != nil {
			out.Body = fmt.Sprintf("(reading it panicked: %v)", v)
		}
	}()
	value := a.value
	if f := reflect.ValueOf(value); f.Kind() == reflect.Func && f.Type().NumIn() == 0 && f.Type().NumOut() > 0 {
		results := f.Call(nil)
		value = results[0].Interface()
		if err, ok := results[len(results)-1].Interface().(error); ok {
			value = err
		}
	}
	mediaType := "text/plain"
	switch v := value.(type) {
	case string:
		out.Body = v
	case []byte:
		out.Body = string(v)
	case json.RawMessage:
		out.Body, mediaType = string(v), "application/json"
	case error, fmt.Stringer:
		out.Body = fmt.Sprint(v)
	default:
		out.Body = Show(v)
	}
	if out.MediaType == "" {
		out.MediaType = mediaType
	}
	return out
}
