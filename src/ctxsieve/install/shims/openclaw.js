export default {
  id: "ctxsieve",
  name: "ctxsieve",
  register(api) {
    // The gateway starts the server in its own folder, so that is the project for both.
    const send = (event, { sessionId, sessionKey }, fields) =>
      hook(event, { session_id: sessionId ?? sessionKey, cwd: process.cwd(), ...fields });

    api.on("session_start", (_, session) => send("sessionstart", session, { source: "load" }));
    api.on("after_compaction", (_, session) => send("postcompact", session, {}));

    api.on("before_prompt_build", async ({ prompt }, session) => {
      const { context } = await send("userpromptsubmit", session, { prompt });
      if (context) return { prependContext: context };
    });

    api.on("after_tool_call", ({ toolName, params, result, error }, session) => {
      const output = error ?? textOf(result?.content);
      const failed = Boolean(error || result?.details?.exitCode);
      const call = { tool: toolName, arguments: params ?? {}, output, failed };
      return send("posttooluse", session, { call });
    });
  },
};
