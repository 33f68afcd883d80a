const SHOWN_BYTES = 64_000;
const PASSED_CHARS = 100_000; // The host lets a plugin see only this much of a result.

// The server is not given the variables that move the store, so the hooks must not follow them.
const MOVES_STORE = /^(XDG_(DATA|CONFIG)_HOME|(CTXSIEVE|CONTEXT_MODE)_(DATA_)?DIR)$/;
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !MOVES_STORE.test(name)));

// The host registers a plugin several times in one process.
const contexts = new Map();
const workspaces = new Map();

export default {
  id: "ctxsieve",
  name: "ctxsieve",
  register(api) {
    const send = (event, { sessionId, sessionKey }, fields) =>
      hook(event, { session_id: sessionId ?? sessionKey, cwd: workspaces.get(sessionKey), ...fields }, env);
    const loadContext = (session, source) =>
      contexts.set(session.sessionId, send("sessionstart", session, { source }));

    api.on("after_compaction", (_, session) => void loadContext(session, "compact"));

    // No event marks the start of a session in every kind of run.
    api.on("before_prompt_build", async ({ prompt }, session) => {
      workspaces.set(session.sessionKey, session.workspaceDir);
      if (!contexts.has(session.sessionId)) loadContext(session, "load");
      const { context } = await contexts.get(session.sessionId);
      await send("userpromptsubmit", session, { prompt });
      if (context) return { appendSystemContext: context };
    });

    // One gateway may serve several workspaces, and its servers are not told which.
    api.on("before_tool_call", async ({ toolName }, session) => {
      if (toolName.startsWith("ctxsieve__")) await send("pretooluse", session, { tool_name: toolName });
    });

    api.on("after_tool_call", async ({ toolName, params, result, error }, session) => {
      if (["exec", "tool_call"].includes(toolName)) return; // Other events report these.
      const output = error ?? textOf(result?.content);
      const is_mcp = Boolean(result?.details?.mcpServer);
      const call = { tool: toolName, arguments: params ?? {}, output, is_mcp, failed: Boolean(error) };
      await send("posttooluse", session, { call });
    });

    const afterCommand = async ({ args, result, isError }, session) => {
      const text = textOf(result.content);
      const [ending, code] = /\n*\(Command exited with code (\d+)\)$|$/.exec(text.slice(-50));
      const isCut = text.length >= PASSED_CHARS;
      // One that is still running, or was stopped, comes with words that the model needs.
      const hasEnded = code || result.details?.status === "completed" || result.details?.truncated;
      const call = {
        tool: "exec",
        arguments: args,
        output: text.slice(0, text.length - ending.length),
        shown: hasEnded ? Math.min(Buffer.byteLength(text), SHOWN_BYTES) : 0,
        ...(isCut
          ? { status: "OpenClaw dropped the end and the exit code; ctx_execute keeps them" }
          : hasEnded
            ? ended(Number(code ?? 0))
            : { failed: isError || null, status: "unfinished" }),
      };
      const { replacement } = await send("posttooluse", session, { call });
      if (replacement) return { result: { ...result, content: [{ type: "text", text: replacement }] } };
    };
    api.registerAgentToolResultMiddleware?.(afterCommand, { runtimes: ["openclaw"], matcher: ["exec"] });
  },
};
