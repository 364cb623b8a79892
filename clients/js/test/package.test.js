import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { copyFile, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { scriptedGateway } from "./scripted-gateway.js";

const CLIENT = join(import.meta.dirname, "..");
const TSC = join(CLIENT, "../../node_modules/.bin/tsc");

const PROGRAM = `
import { connect } from "belfry-client";
/** @param {string} gateway */
export function printOne(gateway) {
  const client = connect({ gateway, token: "t", onMessage({ raw }) { console.log(raw); client.close(); } });
  // @ts-expect-error The package's types must be in force.
  client.cursor?.toFixed;
}`;

/** An empty project outside the repository, and a function that runs a command in it. */
async function project(t) {
  const cwd = await mkdtemp(join(tmpdir(), "belfry app "));
  t.after(() => rm(cwd, { recursive: true }));
  const run = async (command, ...args) =>
    (await promisify(execFile)(command, args, { cwd })).stdout;
  await writeFile(join(cwd, "package.json"), '{"type":"module"}');
  return { cwd, run };
}

test("a separate project installs the packed client, checks its types and runs it", async (t) => {
  const { cwd, run } = await project(t);
  await writeFile(join(cwd, "app.js"), PROGRAM);

  const archive = (await run("npm", "pack", "--silent", CLIENT)).trim();
  await run("npm", "install", "--prefer-offline", "--no-audit", `./${archive}`);
  await run(TSC, "--checkJs", "--noEmit", "--strict", "--module", "nodenext", "app.js");
  const gateway = await scriptedGateway(t);
  const start = `import("./app.js").then((app) => app.printOne("${gateway.url}"))`;
  const output = run(process.execPath, "--eval", start);
  (await gateway.accept()).send({ type: "messages", messages: [{ data: "你好" }] });

  // It exits by itself, so closing left no timer or socket behind.
  assert.equal(await output, '"你好"\n');
});

test("a copy without `ws` uses Node's own WebSocket, or names the fix if there is none", async (t) => {
  const { cwd, run } = await project(t);
  await copyFile(join(CLIENT, "belfry.js"), join(cwd, "belfry.js"));
  await writeFile(join(cwd, "app.js"), PROGRAM.replace("belfry-client", "./belfry.js"));
  const gateway = await scriptedGateway(t);
  const start = `import("./app.js").then((app) => app.printOne("${gateway.url}"))`;

  const without = `delete globalThis.WebSocket; console.error = console.log; ${start}`;
  assert.match(await run(process.execPath, "--eval", without), /stopped: .*npm install ws/);

  const output = run(process.execPath, "--experimental-websocket", "--eval", start);
  const peer = await gateway.accept();
  peer.send({ type: "messages", messages: [{ data: 1 }] });
  peer.socket.resume().end();
  assert.equal(await output, "1\n");
});
