//go:build unix

package all

import (
	"regexp"
	"strings"

	"github.com/pawlspec/pawl/bench/internal/rig"
)

// scaffold adopts pawl, and leaves a green project with a spec and a feature, and every cache warm.
func (p *project) scaffold() {
	p.once("lib", "")
	p.once("describe basket.Basket -e Total", "")
	p.once("exemplify basket.Basket Add", "")
	p.sh("rm -r basket")()
	p.put("till.txt", "till/till.go")
	p.put("till_test.txt", "till/till_test.go")
	p.once("double till.Ledger", "")
	p.put("pay.feature", "features/pay.feature")
	p.once("steps features/pay.feature", "")
	p.put("pay_steps_test.txt", "features/pay_steps_test.go")
	p.commit()
	p.once("init --openspec --host claude", "")
	p.commit()
	for _, line := range []string{goTest, goCheck, "pawl run", "pawl check"} {
		p.sh(line)()
	}
}

// read times the commands that run no test.
func (p *project) read() {
	for _, command := range []string{"version", "help", "completion bash", "api"} {
		p.cli(command, "", node)
	}
	p.cli("doctor", "", "")
	p.cli("run --list", "", "")
	p.cli("mutate --list p000", "", "")
	p.cli("steps --unused", "", "")
}

func (p *project) runs() {
	p.cli("run", unchanged, goTest)
	p.cli("run p000/p000_test.go:5", "one test", "go test -count=1 -run ^TestF0$ ./p000")
	// What the library costs under bare go test, beside a package of plain tests.
	for _, dir := range []string{"till", "features"} {
		command, situation := "go test -count=1 ./"+dir, map[string]string{"till": "a spec", "features": "a story"}[dir]
		p.add(row{via: "go test", command: command, situation: situation, peer: "go test -count=1 -run ^TestF0$ ./p000", ours: p.repeat("", p.sh(command))})
	}
	for _, shard := range []string{"1", "2"} {
		p.sh("pawl run --shard " + shard + "/2 --out shard=../" + shard + ".jsonl")()
	}
	p.cli("merge ../1.jsonl ../2.jsonl", "", "")
	p.cli("run", edited, goTest)
	p.cli("run --changed", edited, goTest)
	p.watch()
	p.cli("mutate --changed", edited, "")
	p.undo()
}

func (p *project) checks() {
	p.cli("check", unchanged, goCheck)
	p.cli("gate", unchanged, goCheck)
	p.cli("check", edited, goCheck)
	p.cli("gate", edited, goCheck)
	p.undo()
	tests := p.module.Files()["p001/p001_test.go"]
	rig.Write(p, p.dir, map[string]string{"p001/p001_test.go": strings.Replace(tests, "range 3", "range 4", 1)})
	p.once("check", "one test edited")
	rig.Write(p, p.dir, map[string]string{"p001/p001_test.go": strings.Replace(tests, "TestF0", "testF0", 1)})
	p.once("approve edit", "one test dropped")
	p.undo()
}

// models times what pawl does around a model, whose replies are recorded.
func (p *project) models() {
	for _, name := range []string{"generate", "refactor", "review", "pair"} {
		p.put(name+".jsonl", "../"+name+".jsonl")
	}
	p.cli("next", edited, "")
	p.undo()
	p.cli("review features/pay.feature --replay ../review.jsonl", "", "")
	p.cli("pair --prompt hello --replay ../pair.jsonl", unchanged, "")
	p.once("refactor till/till.go -n --replay ../refactor.jsonl", "one step")
	p.undo()
	accept := p.sh("pawl accept " + offerIn(p.once("generate an example in till/more_test.go --replay ../generate.jsonl", "")))
	p.add(row{via: "CLI", command: "accept ID", ours: accept()})
	p.undo()
}

func offerIn(report string) string { return regexp.MustCompile(`\bo_[0-9a-f]+`).FindString(report) }

// workflow takes an OpenSpec change from draft to the archive.
func (p *project) workflow() {
	p.sh("git switch -qc work")()
	p.once("new feature refund", "")
	p.undo()
	p.once("new change add-fee", "")
	p.put("delta.md", "openspec/changes/add-fee/specs/fees/spec.md")
	rig.Write(p, p.dir, map[string]string{"openspec/changes/add-fee/tasks.md": "## 1. Fee\n\n- [x] 1.1 Charge it\n"})
	for _, command := range []string{"list", "show add-fee", "validate add-fee", "instructions specs", "status --change add-fee"} {
		p.cli(command, "", node)
	}
	p.once("approve spec add-fee", "")
	p.once("reopen add-fee", "")
	p.person("approve spec add-fee")()
	p.put("fee_test.txt", "fees/fee_test.go")
	const fee = "package fees\n\nfunc Fee(cents int) int { return RESULT }\n"
	rig.Write(p, p.dir, map[string]string{"fees/fee.go": strings.Replace(fee, "RESULT", "0", 1)})
	p.once("red add-fee", "a new test")
	server := p.connect()
	server.time("red", "after red", "", `{"contract":"add-fee"}`)
	server.close()
	p.once("approve red add-fee", "after red")
	p.cli("status", "a red contract", gitStatus)
	p.cli("log", "", gitStatus)
	rig.Write(p, p.dir, map[string]string{"fees/fee.go": strings.Replace(fee, "RESULT", "cents / 5", 1)})
	p.once("trace add-fee", "the code is written")
	p.sh("pawl check")()
	p.once("approve done add-fee", "after check")
	p.once("archive add-fee --yes", "")
	p.once("escalate why", "")
}
