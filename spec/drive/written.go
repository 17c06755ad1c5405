package drive

import "github.com/pawlspec/pawl/spec/detail"

// Written is Attachments for only the strings and bytes, which a report may
// show though nothing failed. Other values go on waiting for a failure.
func (e *Example) Written() (read []detail.Attachment) {
	if !e.eventful.Load() {
		return nil
	}
	e.with(func(r *rare) {
		waiting := r.attachments[:0]
		for _, a := range r.attachments {
			switch a.value.(type) {
			case string, []byte:
				read = append(read, a.read())
			default:
				waiting = append(waiting, a)
			}
		}
		r.attachments = waiting
	})
	return read
}
