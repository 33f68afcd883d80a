// Written by `ctxsieve install`, which also replaces and removes it.
import { spawn } from "node:child_process";

const [PROGRAM, ...ARGUMENTS] = __COMMAND__;
const PINS = __PINS__;

/** Runs a hook and gives its reply. A broken hook gives an empty one. */
function hook(event, payload, env = process.env) {
  return new Promise((resolve, reject) => {
    const options = { env, stdio: ["pipe", "pipe", "ignore"], timeout: 30_000, windowsHide: true };
    const child = spawn(PROGRAM, [...ARGUMENTS, event, ...PINS], options);
    const chunks = [];
    child.on("error", reject).on("close", () => resolve(Buffer.concat(chunks).toString()));
    child.stdout.on("data", (chunk) => chunks.push(chunk));
    child.stdin.on("error", reject).end(JSON.stringify(payload));
  })
    .then(JSON.parse)
    .catch(() => ({}));
}

const textOf = (blocks) => (blocks ?? []).map((block) => block.text ?? "").join("\n");
const isAllText = (blocks) => blocks.every((block) => block.type === "text");
const ended = (code) => ({ exit_code: code, failed: code !== 0, status: code ? `exit ${code}` : "" });
