package expectation

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/internal/event"
)

// testify lays a failure out as that package does.
func testify(problem, messages string) string {
	const pad = "\n\t            \t"
	s := "\n\tError Trace:\t/src/a_test.go:11\n\t            \t\t\t\t/src/b_test.go:3\n\tError:      \t" + strings.ReplaceAll(problem, "\n", pad) + "\n\tTest:       \tTestA\n"
	if messages != "" {
		s += "\tMessages:   \t" + strings.ReplaceAll(messages, "\n", pad) + "\n"
	}
	return s
}

const structDiff = "\n  P{\n-\u00a0\tName: \"a\",\n+\u00a0\tName: \"b\",\n\u00a0\u00a0\tAge:  1,\n  }\n"

// Each message is followed by its expected and actual value, or by "" when nothing is certain.
var messages = [][2]string{
	{"got 3500, want 4000", "4000 | 3500"},
	{"Total(2) = 3500; want 4000", "4000 | 3500"},
	{"x=1: Len32(4) == 2; want 3", "3 | 2"},
	{"errors.Is(err, io.EOF) = false; want = true", "true | false"},
	{`Greet("got") = "want 1", want "hi, you"`, `"hi, you" | "want 1"`},
	{"expected 4 but got 5", "4 | 5"},
	{"Expected: 4, Actual: 5", "4 | 5"},
	{"want [1 2], got [1 3]", `"[1 2]" | "[1 3]"`},
	{"got=1.5s want=2s", `"2s" | "1.5s"`},
	{"got red, want green", `"green" | "red"`},
	{"err = <nil>, want EOF", `"EOF" | null`},
	{"Read() = 1, <nil>, want 2, EOF", `"2, EOF" | "1, <nil>"`},
	{"Marshal:\n\tgot:  a b\n\twant: a c", `"a c" | "a b"`},
	{"#1:\r\n\thave 1\r\n\twant 2\r\n", "2 | 1"},
	{"got:\n a\nb\nwant:\n a\nc\n", `" a\nc" | " a\nb"`},
	{`got "\xff", want "\xfe"`, `"\"\\xfe\"" | "\"\\xff\""`},
	{"got 007, want 008", `"008" | "007"`},
	{"got 3 dials, want 4", ""},
	{"got 3, want at least 4", ""},
	{"got 3, want <= 2", ""},
	{"got 3, want >4", ""},
	{"got 3, want 4 or 5", ""},
	{"expected error, got nil", ""},
	{"expected timeout, got <nil>", ""},
	{"x = <nil>, want non-nil", ""},
	{"did not want 3, got 4", ""},
	{"unexpected error: 4", ""},
	{"got 1, want 1", ""},
	{"got 1, want 2\ngot 3, want 4", ""},
	{"F() = 1, 2, want 3", ""},
	{"a != 3, want 4", ""},
	{"want value==1, got 2", ""},
	{"got:\na\nwant:\nb" + event.CutMark(9) + "c", ""},

	{testify("Not equal: \nexpected: 4000\nactual  : 3500", "got 1, want 2"), "4000 | 3500"},
	{testify("Not equal: \nexpected: \"a\\nb\"\nactual  : \"a\"\n\nDiff:\n--- Expected\n+++ Actual", ""), `"a\nb" | "a"`},
	{testify("Should be true", ""), "true | false"},
	{testify("Should not be: 1", ""), "not 1 | 1"},
	{testify(`"[1]" should have 2 item(s), but has 1`, ""), "2 | 1"},
	{testify("Received unexpected error:\ngot 1, want 2", ""), ""},
	{testify("Target error should be in err chain:\nexpected: \"b\"\nin chain: \"a\"", ""), ""},

	{"Expected\n    <int>: 3500\nto equal\n    <int>: 4000", "4000 | 3500"},
	{"the total\nExpected\n    <string>: 3\nnot to equal\n    <string>: 3", `not "3" | "3"`},
	{"Expected\n    <int64>: 1\nto equal\n    <int>: 1", `"int(1)" | "int64(1)"`},
	{"Expected\n    <bool>: false\nto be true", "true | false"},
	{"Expected\n    <[]int | len:1, cap:1>: [1]\nto have length 2", ` | "[1]"`},
	{"Expected\n    <string>: \"...aab\"\nto equal     |\n    <string>: \"...aac\"", ""},

	{"F() mismatch (-want +got):\n  int(\n- \t1,\n+ \t2,\n  )\n", "1 | 2"},
	{"F() (-got, +want):   string(\n- \t\"a\",\n+ \t\"b\",\n  )\n", `"b" | "a"`},
	{"(+got -want)" + structDiff, `"P{\n\tName: \"a\",\n\tAge:  1,\n}" | "P{\n\tName: \"b\",\n\tAge:  1,\n}"`},
	{"mismatch:" + structDiff, ""},
	{"(-want +got):" + structDiff + "for input 3", ""},

	{"assertion failed: 3500 (total int) != 4000 (int): a note", "4000 | 3500"},
	{"assertion failed: 4 (tc.want string) != 3 (name() string)", `"4" | "3"`},
	{"assertion failed: \n--- got\n+++ want\n  int(\n- \t1,\n+ \t2,\n  )\n", "2 | 1"},
	{`assertion failed: expected error "b", got "a"`, `"b" | "a"`},
}

func TestParseAnswersOnlyWhenCertain(t *testing.T) {
	for _, m := range messages {
		got := ""
		if x := Parse(m[0]); x != nil {
			if got = fmt.Sprintf("%s | %s", x.Expected, x.Actual); x.Negated {
				got = "not " + got
			}
		}
		if got != m[1] {
			t.Errorf("Parse(%q) = %q, want %q", m[0], got, m[1])
		}
	}
}

func TestHeadlineKeepsWhatMatters(t *testing.T) {
	long := strings.Repeat("x", 60)
	for _, m := range [][2]string{
		{testify("Not equal: \nexpected: 4000\nactual  : 3500", "the total"), "the total\nNot equal: expected 4000, actual 3500"},
		{testify("Not equal: \nexpected: "+long+"\nactual  : "+long+"\n\nDiff:\n-a\n+b", ""), "Not equal:\n-a\n+b"},
		{testify("Received unexpected error:\nboom", ""), "Received unexpected error: boom"},
		{"Expected\n    <int>: 1\nto be >\n    <int>: 2", "Expected 1 to be > 2"},
		{"why\nExpected\n    <string>: a\nnot to be empty", "why\nExpected \"a\" not to be empty"},
		{" plain\n text\n", "plain\n text"},
	} {
		if got := Headline(m[0]); got != m[1] {
			t.Errorf("Headline(%q) = %q, want %q", m[0], got, m[1])
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, m := range messages {
		f.Add(m[0])
	}
	f.Fuzz(func(t *testing.T, message string) {
		Headline(message)
		if x := Parse(message); x != nil {
			if _, err := json.Marshal(x); err != nil || x.Actual == nil {
				t.Fatalf("Parse(%q) = %+v: %v", message, x, err)
			}
		}
	})
}
