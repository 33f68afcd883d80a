export default function (pi) {
  const send = (event, { cwd, sessionManager }, fields) =>
    hook(event, { session_id: sessionManager.getSessionId(), cwd, ...fields });

  async function brief(session, source) {
    const { context } = await send("sessionstart", session, { source });
    if (context) pi.sendMessage({ customType: "ctxsieve", content: context, display: false });
  }

  pi.on("session_start", (_, session) => {
    const isResumed = session.sessionManager.getEntries().some(({ type }) => type === "message");
    return brief(session, isResumed ? "resume" : "startup");
  });
  pi.on("session_compact", (_, session) => brief(session, "compact"));

  pi.on("before_agent_start", async ({ prompt }, session) => {
    await send("userpromptsubmit", session, { prompt });
  });

  pi.on("tool_result", async (result, session) => {
    const output = textOf(result.content);
    const exit = /Command exited with code (\d+)\s*$/.exec(output.slice(-50))?.[1];
    // A script's own calls are not read by the model, and other errors say more than an exit code.
    const replaceable = isAllText(result.content) && !result.parentToolCallId && (exit || !result.isError);
    const call = {
      tool: result.toolName,
      arguments: result.input ?? {},
      output,
      is_mcp: result.toolName.startsWith("mcp_"),
      failed: Boolean(result.isError),
      status: result.isError && exit ? `exit ${exit}` : "",
      saved: result.details?.fullOutputPath,
      shown: replaceable ? Buffer.byteLength(output) : 0,
    };
    const { replacement } = await send("posttooluse", session, { call });
    if (replacement) return { content: [{ type: "text", text: replacement }] };
  });
}
