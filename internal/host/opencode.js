// Written by `pawl init --host opencode`. It holds no rule: it passes OpenCode's events to
// `pawl hook opencode`, and passes the answers back.
import { execFile, spawnSync } from "node:child_process"
import { writeSync } from "node:fs"

const patience = PATIENCE
const repair = "A person must put pawl on PATH (`pawl doctor` checks the rest), or delete .opencode/plugins/pawl.js."
const command = ["hook", "opencode"]

// `opencode run` exits as soon as its session is idle, and waits for no plugin.
const headless = process.argv.includes("run")

// answer reads how pawl ended. Whatever kept it from answering is a refusal.
function answer({ error, status, signal, stdout, stderr }) {
  if (status === 2 && stderr) return { refusal: stderr.trim() }
  try {
    if (error || status !== 0) throw error ?? new Error(signal ?? `exit ${status} ${stderr}`.trim())
    const reply = JSON.parse(stdout || "{}")
    return { forPerson: reply.systemMessage, ...reply.hookSpecificOutput }
  } catch (error) {
    return { broken: true, refusal: `pawl did not run (${error.message}), so this is blocked. ${repair}` }
  }
}

function ask(cwd, input) {
  return new Promise((resolve) => {
    const child = execFile("pawl", command, { cwd, timeout: patience }, (error, stdout, stderr) =>
      resolve(answer({ error, status: error ? error.code : 0, stdout, stderr })),
    )
    child.stdin.on("error", () => {}) // the callback says what happened
    child.stdin.end(input)
  }).catch((error) => answer({ error }))
}

export const Pawl = async ({ client, directory }) => {
  const sessions = new Map()
  const session = (id) => sessions.get(id) ?? sessions.set(id, { id, held: !!process.env.PAWL_HELD }).get(id)
  const top = (s) => (s.parent ? top(session(s.parent)) : s)
  const payload = (event, s, more) =>
    JSON.stringify({
      hook_event_name: event,
      cwd: directory,
      session_id: top(s).id,
      agent_type: s.agent,
      agent_id: s.parent ? s.id : undefined,
      stop_hook_active: event === "session.idle" && s.held,
      ...more,
    })
  const send = (event, s, more) => ask(directory, payload(event, s, more))

  // holds reports whether an idle session must go on. Without pawl, that is asked only once.
  const holds = (s, { refusal, broken }) => (s.held = !!refusal && !(broken && s.held))

  async function idle(s) {
    s.judging = true
    const verdict = await send("session.idle", s)
    s.judging = false
    const text = verdict.refusal ?? verdict.forPerson
    if (holds(s, verdict)) {
      s.prompting = true
      await client.session.promptAsync({ path: { id: s.id }, body: { agent: s.agent, model: s.model, parts: [{ type: "text", text }] } })
    } else if (text) {
      await client.tui.showToast({ body: { message: text, variant: "error", duration: 30000 } })
    }
  }

  // idleHeadless keeps the process from exiting by never yielding, and goes on in a second one.
  function idleHeadless(s) {
    const verdict = answer(spawnSync("pawl", command, { cwd: directory, timeout: patience, encoding: "utf8", input: payload("session.idle", s) }))
    const text = verdict.refusal ?? verdict.forPerson
    if (!holds(s, verdict)) return text && writeSync(2, text + "\n")
    const flags = process.argv.filter((arg, i, all) => /^--(auto|print-logs|format)/.test(arg) || all[i - 1] === "--format")
    const args = ["run", ...flags, "--session", s.id, "--agent", s.agent, "--model", `${s.model.providerID}/${s.model.modelID}`]
    spawnSync(process.execPath, args, { cwd: directory, input: text, stdio: ["pipe", "inherit", "inherit"], env: { ...process.env, PWD: directory, PAWL_HELD: "1" } })
  }

  return {
    "chat.message": async ({ sessionID }, { message }) => {
      const s = Object.assign(session(sessionID), { agent: message.agent, model: message.model, aborted: false })
      if (!s.prompting && !s.parent) {
        const verdict = await send(s.briefing ? "chat.message" : "session.start", s)
        s.briefing = verdict.additionalContext ?? s.briefing
      }
      s.prompting = false
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const briefing = sessions.get(sessionID)?.briefing
      if (briefing) system.push(briefing)
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const verdict = await send("tool.execute.before", session(sessionID), { tool_name: tool, tool_use_id: callID, tool_input: args })
      if (verdict.refusal) throw new Error(verdict.refusal)
      Object.assign(args, verdict.tool_input)
    },
    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      const verdict = await send("tool.execute.after", session(sessionID), { tool_name: tool, tool_use_id: callID, tool_input: args })
      const text = verdict.refusal ?? verdict.additionalContext
      if (text && Array.isArray(result?.content)) result.content.push({ type: "text", text }) // an MCP tool's
      else if (text && result) result.output += "\n\n" + text
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created") session(properties.info.id).parent = properties.info.parentID
      // A person who interrupts, or a model that fails, is not prompted again.
      if (type === "session.error" && properties.sessionID) session(properties.sessionID).aborted = true
      if (type !== "session.idle") return
      const s = session(properties.sessionID)
      if (!s.agent || s.parent || s.aborted || s.judging) return
      await (headless ? idleHeadless(s) : idle(s))
    },
  }
}
