const SHOWN_LINES = 2000;
const SHOWN_BYTES = 51_200;

export const Ctxsieve = async ({ directory }) => {
  const contexts = new Map();
  const send = (event, session_id, fields) => hook(event, { session_id, cwd: directory, ...fields });
  const loadContext = (session, source) => contexts.set(session, send("sessionstart", session, { source }));

  return {
    async event({ event }) {
      if (event.type === "session.compacted") loadContext(event.properties.sessionID, "compact");
    },

    async "chat.message"({ sessionID }, { parts }) {
      if (!contexts.has(sessionID)) loadContext(sessionID, "load");
      await contexts.get(sessionID);
      const prompt = textOf(parts.filter((part) => part.type === "text" && !part.synthetic));
      await send("userpromptsubmit", sessionID, { prompt });
    },

    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const { context } = (await contexts.get(sessionID)) ?? {};
      if (context) system.push(context);
    },

    async "tool.execute.after"({ tool, sessionID, args }, result) {
      if (!result) return;
      const is_mcp = Array.isArray(result.content);
      const output = is_mcp ? textOf(result.content) : (result.output ?? "");
      const { exit, outputPath } = result.metadata ?? {};
      const seen = is_mcp ? output.split("\n", SHOWN_LINES).join("\n") : output;
      // Without an exit code a command was cut short, and the result says why.
      const replaceable = is_mcp ? isAllText(result.content) && !result.isError : Number.isInteger(exit);
      const call = {
        tool,
        arguments: args ?? {},
        output,
        is_mcp,
        ...(Number.isInteger(exit) ? ended(exit) : { failed: exit === null ? null : Boolean(result.isError) }),
        saved: outputPath,
        shown: replaceable ? Math.min(Buffer.byteLength(seen), SHOWN_BYTES) : 0,
      };
      const { replacement } = await send("posttooluse", sessionID, { call });
      if (replacement && is_mcp) result.content = [{ type: "text", text: replacement }];
      else if (replacement) result.output = replacement;
    },
  };
};
