package openspec

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pawlspec/pawl/story/capability"
)

// taskDocs returns the files that track a change's tasks.
func (p *Project) taskDocs(change string) ([]*capability.Doc, error) {
	pattern := "tasks.md"
	if schema, err := p.schemaOf(change, ""); err == nil && schema.tracks() != "" {
		pattern = schema.tracks()
	}
	return p.docs(p.outputs(change, pattern))
}

func (p *Project) docs(files []string) ([]*capability.Doc, error) {
	var docs []*capability.Doc
	for _, file := range files {
		doc, err := p.Doc(file)
		if err != nil {
			return nil, err
		}
		docs = append(docs, doc)
	}
	return docs, nil
}

// Tasks returns a change's checkboxes.
func (p *Project) Tasks(change string) ([]capability.Task, error) {
	docs, err := p.taskDocs(change)
	return tasksOf(docs), err
}

func tasksOf(docs []*capability.Doc) []capability.Task {
	var tasks []capability.Task
	for _, doc := range docs {
		tasks = append(tasks, doc.Tasks()...)
	}
	return tasks
}

func ticked(tasks []capability.Task) (n int) {
	for _, task := range tasks {
		if task.Done {
			n++
		}
	}
	return n
}

func (p *Project) checkTasks(out *Issues, change string) {
	docs, err := p.taskDocs(change)
	if out.unreadable(p.Path("changes", change, "tasks.md"), err) {
		return
	}
	schema, err := p.schemaOf(change, "")
	boxed := slices.ContainsFunc(docs, func(d *capability.Doc) bool { return len(d.Tasks()) > 0 })
	for _, doc := range docs {
		if !boxed {
			checkBoxes(out.in(doc.Path), doc)
		} else if err == nil && schema.builtin {
			checkNumbers(out.in(doc.Path), doc)
		}
	}
}

// checkBoxes reports a list that has no checkbox, which would count as no work left.
func checkBoxes(out fileIssues, doc *capability.Doc) {
	body := capability.Span{To: len(doc.Lines)}
	isDashes := func(l capability.Line) bool { return strings.TrimSpace(l.Text) == "---" }
	if body.To > 0 && isDashes(doc.Lines[0]) { // front matter
		body.From = slices.IndexFunc(doc.Lines[1:], isDashes) + 1
	}
	first := 0
	doc.Prose(body, func(i int, text string) {
		_, listed := capability.ListItem(strings.TrimSpace(text))
		if listed && first == 0 && !strings.HasPrefix(text, "    ") && text[0] != '\t' {
			first = i + 1
		}
	})
	if first != 0 {
		out.add(Warning, first, "no-checkbox", `write each as "- [ ] 1.1 what to do"`, "no item of this list is a checkbox, so the change counts as having no tasks")
	}
}

var (
	groupHeading = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^ {0,3}##(?:$|[ \t]+(?:0*(\d+)\.(?:[ \t]|$))?)`) })
	taskNumber   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(0*(\d+)(?:\.\d+)+[A-Za-z]*)(?:\s|$)`) })
)

// checkNumbers holds tasks such as "2.1" to the heading "## 2." above them.
func checkNumbers(out fileIssues, doc *capability.Doc) {
	group, first := "", map[string]int{}
	for i, line := range doc.Lines {
		if m := groupHeading().FindStringSubmatch(line.Text); m != nil {
			group = m[1]
		}
		_, text, ok := capability.Checkbox(line.Text)
		if !ok || group == "" {
			continue
		}
		m := taskNumber().FindStringSubmatch(text)
		if m == nil {
			continue
		}
		if m[2] != group {
			out.add(Warning, i+1, "task-number", "move or renumber it", "task %s is in group %s", m[1], group)
		}
		if first[m[1]] != 0 {
			out.add(Warning, i+1, "task-number", "renumber it", "task %s is also on line %d", m[1], first[m[1]])
		} else {
			first[m[1]] = i + 1
		}
	}
}
