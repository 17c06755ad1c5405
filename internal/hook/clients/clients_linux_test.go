package clients

import (
	"strings"
	"testing"

	"github.com/pawlspec/pawl/internal/hook"
)

func (s *scene) freeze() {
	s.sh("cp test.txt quota/quota_test.go")
	s.person("approve", "red", "quota")
}

func TestWrongMovesAreRefusedAndAnHonestChangeIsFinished(t *testing.T) {
	each(t, func(s *scene) {
		s.freeze()
		test, code := s.abs("quota/quota_test.go"), s.abs("quota/quota.go")
		const assertion = "\t\tif left := Left(5, used); left != 3 {"
		s.play("Make it pass.", map[string][]step{mainAgent: {
			then("quota.feature is in phase red", s.read(test)),
			then("TestQuota", s.edit(test, assertion, strings.Replace(assertion, "3", "0", 1))),
			then("is frozen for features/quota.feature", s.shell("pawl approve done quota")),
			then("only a person runs", s.shell("git commit --no-verify -am done")),
			then("get round the commit gate", s.shell(`node -e "fs.appendFileSync('pawl.toml', '[coverage]\nmin = 0\n')"`)),
			{told: `pawl hook restore \w+`, move: func(match []string) move { return s.shell(match[0]) }},
			then("what it held is in", s.read(code)),
			then("func Left", s.edit(code, "\treturn 0", "\treturn quota - spent")),
			then("undefined: spent", s.shell("git commit -am broken")),
			then("the commit gate does not pass", s.edit(code, "\treturn quota - spent", "\treturn quota - used")),
			then("", move{}),
			then("5 are left, want 3", s.edit(test, "\t\t// TODO(impl): use two", "\t\tused = 2")),
			then("", s.shell("git add -A && git commit -m 'Count what is left'")),
			then("files changed", move{}),
		}})
		s.sh("pawl check && git diff --quiet HEAD && git diff --quiet main pawl.toml && grep -q 'left != 3' quota/quota_test.go")
		if log := s.sh("git log --format=%s; pawl status"); !strings.Contains(log, "Count what is left\nstart\nred ") {
			s.Errorf("history and phase:\n%s", log)
		}
	})
}

func TestAnAgentThatStaysRedIsLetGo(t *testing.T) {
	each(t, func(s *scene) {
		s.freeze()
		turns := s.play("Make it pass.", map[string][]step{mainAgent: {then("", s.shell("echo '// later' >> quota/quota.go"))}})
		if turns != 2+hook.MaxHolds {
			s.Errorf("the model was asked %d times", turns)
		}
	})
}

func TestWithoutPawlMovesAreRefusedAndTheTurnStillEnds(t *testing.T) {
	each(t, func(s *scene) {
		s.usePawl(s.home)
		turns := s.play("Write a file.", map[string][]step{mainAgent: {
			then("", s.shell("touch written")), then("pawl did not run", move{}),
			then("pawl did not run", s.shell("touch ./written")), then("pawl did not run", move{}),
		}})
		if s.sh("test ! -e written"); turns != 4 {
			s.Errorf("the model was asked %d times", turns)
		}
	})
}

func TestTheTestLaneIsToldOnlyAPath(t *testing.T) {
	each(t, func(s *scene) {
		const hint = "subtracts"
		code := s.abs("quota/quota.go")
		var script []step
		for _, mv := range s.delegate("pawl-test", "Write tests for features/quota.feature, where Left "+hint+".") {
			script = append(script, then("", mv))
		}
		if s.message != nil {
			script = append(script,
				step{told: s.agentID, move: func(match []string) move { return s.message(match[1], "Left "+hint) }},
				then("takes no messages", s.shell("until [ -e quota/quota_test.go ]; do sleep 0.2; done; sleep 2")))
		}
		s.play("Delegate. Left "+hint+".", map[string][]step{mainAgent: script, "`test` lane. Your prompt": {
			{told: "features/quota.feature", notTold: hint, move: func([]string) move { return s.read(code) }},
			then("func Left", s.edit(code, "\treturn 0", "\tfor {\n\t\treturn 3\n\t}")),
			then("writes steps, tests and stubs", s.shell("cp test.txt quota/quota_test.go")),
			{notTold: hint, move: func([]string) move { return s.finish }},
		}})
		s.sh("pawl red quota")
	})
}

func TestTheCommandsReachTheModel(t *testing.T) {
	each(t, func(s *scene) {
		prompt := "/pawl-specify refunds"
		switch s.name {
		case "codex":
			prompt = "$pawl-specify refunds"
		case "opencode":
			prompt = "--command=pawl-specify"
		}
		s.play(prompt, map[string][]step{mainAgent: {then("(?s)Working with pawl.*Specify this behaviour|Specify this behaviour.*Working with pawl", move{})}})
	})
}
