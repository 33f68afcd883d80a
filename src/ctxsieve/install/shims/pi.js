// What Pi and Oh My Pi put after a command's own output.
const ENDING =
  /(?:\n*Wall time: [\d.]+ seconds)?(?:\n*Command exited with code (\d+))?(?:\n*\[.* artifact:\/\/(\w+) .*\])?\s*$/;

export default function (pi) {
  const send = (event, { cwd, sessionManager }, fields) =>
    hook(event, { session_id: sessionManager.getSessionId(), cwd, ...fields });

  async function addContext(session, source) {
    const { context } = await send("sessionstart", session, { source });
    if (context) pi.sendMessage({ customType: "ctxsieve", content: context, display: false });
  }

  pi.on("session_start", (_, session) => {
    const isResumed = session.sessionManager.getEntries().some(({ type }) => type === "message");
    return addContext(session, isResumed ? "resume" : "startup");
  });
  pi.on("session_compact", (_, session) => addContext(session, "compact"));

  pi.on("before_agent_start", async ({ prompt }, session) => {
    await send("userpromptsubmit", session, { prompt });
  });

  pi.on("tool_result", async (result, session) => {
    const { toolName, details, isError } = result;
    if (details?.xdev) return; // Oh My Pi also reports the call inside this frame.
    const text = textOf(result.content);
    const [ending, code, artifact] = toolName === "bash" ? ENDING.exec(text.slice(-500)) : [""];
    // A script's own calls are not read by the model, and other errors say more than an exit code.
    const replaceable = isAllText(result.content) && !result.parentToolCallId && (code || !isError);
    const cut = details?.meta?.truncation?.artifactId ?? artifact;
    const call = {
      tool: toolName,
      arguments: result.input ?? {},
      output: text.slice(0, text.length - ending.length),
      is_mcp: toolName.startsWith("mcp_"),
      ...(isError && code ? ended(Number(code)) : { failed: Boolean(isError) }),
      saved: cut ? await session.sessionManager.getArtifactPath(cut) : details?.fullOutputPath,
      shown: replaceable ? Buffer.byteLength(text) : 0,
      only_wide_lines_cut: Boolean(cut && !details?.meta?.truncation),
    };
    const { replacement } = await send("posttooluse", session, { call });
    if (replacement) return { content: [{ type: "text", text: replacement }] };
  });
}
