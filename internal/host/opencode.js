// Written by `pawl init --host opencode`. It holds no rule: it passes OpenCode's events to
// `pawl hook opencode`, and passes the answers back.
import { spawn } from "node:child_process"

const patience = PATIENCE
const repair = "A person must put pawl on PATH (`pawl doctor` checks the rest), or delete .opencode/plugins/pawl.js."

// ask resolves to pawl's answer. Whatever keeps pawl from answering is a refusal.
function ask(cwd, payload) {
  return new Promise((resolve) => {
    let out = ""
    let err = ""
    const broken = (why) => resolve({ broken: true, refusal: `pawl did not run (${why}), so this is blocked. ${repair}` })
    const child = spawn("pawl", ["hook", "opencode"], { cwd, timeout: patience })
    child.on("error", (error) => broken(error.message))
    child.stdin.on("error", () => {}) // "close" says what happened
    child.stdout.setEncoding("utf8").on("data", (text) => (out += text))
    child.stderr.setEncoding("utf8").on("data", (text) => (err += text))
    child.on("close", (code, signal) => {
      if (code === 2 && err) return resolve({ refusal: err.trim() })
      if (code !== 0) return broken(signal ?? `exit ${code} ${err}`.trim())
      try {
        const reply = JSON.parse(out || "{}")
        resolve({ forPerson: reply.systemMessage, ...reply.hookSpecificOutput })
      } catch (error) {
        broken(error.message)
      }
    })
    child.stdin.end(JSON.stringify({ cwd, ...payload }))
  })
}

export const Pawl = async ({ client, directory }) => {
  const sessions = new Map()
  const session = (id) => sessions.get(id) ?? sessions.set(id, { id }).get(id)
  const top = (s) => (s.parent ? top(session(s.parent)) : s)
  const send = (event, s, more) =>
    ask(directory, {
      hook_event_name: event,
      session_id: top(s).id,
      agent_type: s.agent,
      agent_id: s.parent ? s.id : undefined,
      ...more,
    }).catch((error) => ({ broken: true, refusal: `pawl did not run (${error.message}). ${repair}` }))
  const show = (message) => client.tui.showToast({ body: { message, variant: "error", duration: 30000 } }).catch(() => {})

  // hold asks whether a session may stop, and prompts it again if not.
  async function hold(s) {
    const answer = await send("session.idle", s, { stop_hook_active: s.held })
    const again = answer.refusal && !(answer.broken && s.held)
    if (!again) {
      s.held = false
      return { notice: answer.refusal ?? answer.forPerson }
    }
    s.held = s.prompting = true
    const body = { agent: s.agent, model: s.model, parts: [{ type: "text", text: answer.refusal }] }
    return { prompt: { path: { id: s.id }, body } }
  }

  return {
    "chat.message": async ({ sessionID }, { message }) => {
      const s = Object.assign(session(sessionID), { agent: message.agent, model: message.model, aborted: false })
      if (!s.prompting && !s.parent) {
        s.held = false
        s.briefing = (await send("session.start", s)).additionalContext
        await send("chat.message", s)
      }
      s.prompting = false
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const briefing = sessions.get(sessionID)?.briefing
      if (briefing) system.push(briefing)
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const answer = await send("tool.execute.before", session(sessionID), { tool_name: tool, tool_use_id: callID, tool_input: args })
      if (answer.refusal) throw new Error(answer.refusal)
      Object.assign(args, answer.tool_input)
    },
    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      const answer = await send("tool.execute.after", session(sessionID), { tool_name: tool, tool_use_id: callID, tool_input: args })
      const text = answer.refusal ?? answer.additionalContext
      if (text && Array.isArray(result?.content)) result.content.push({ type: "text", text }) // an MCP tool's
      else if (text && result) result.output += "\n\n" + text
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created") session(properties.info.id).parent = properties.info.parentID
      // A person who interrupts, or a model that fails, is not prompted again.
      if (type === "session.error" && properties.sessionID) session(properties.sessionID).aborted = true
      if (type !== "session.idle") return
      const s = session(properties.sessionID)
      if (s.parent || s.aborted || s.judging) return
      s.judging = true
      const { notice, prompt } = await hold(s)
      s.judging = false
      if (notice) await show(notice)
      if (prompt) await client.session.promptAsync(prompt)
    },
  }
}
