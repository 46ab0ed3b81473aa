import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { repositoryPath, scratchFolder } from "../support/blender.js";
import { denseArm, NDJSON, outcome, post } from "../support/http.js";
import { type RunningService, startService } from "../support/service.js";

const CLIENTS = 6;
const MOST_REQUESTS_A_CLIENT = 5000;
const until = (read: () => unknown) => expect.poll(read, { timeout: 60_000 });

/** Below the range that the system gives to outgoing connections, so none takes a port while its instance is down. */
async function freePorts(count: number): Promise<string[]> {
  const ports: string[] = [];
  for (let port = 20_000 + (process.pid % 10_000); ports.length < count; port++) {
    const server = createServer().listen(port, "127.0.0.1");
    if (!(await once(server, "listening").catch(() => false))) continue;
    ports.push(String((server.address() as AddressInfo).port));
    await once(server.close(), "close");
  }
  return ports;
}

async function startInstance(port: string): Promise<RunningService> {
  const service = await startService({ PORT: port, RIGPROOF_WORKERS: "1" });
  onTestFinished(async () => void (await service.stop()));
  return service;
}

/** Runs deploy/nginx.conf, with these ports in place of 3000, 3001 and 3002. */
async function startNginx(ports: string[]): Promise<string> {
  const folder = scratchFolder();
  chmodSync(folder, 0o755);
  const site = readFileSync(repositoryPath("deploy/nginx.conf"), "utf8").replace(/:300(\d)/g, (_, n) => `:${ports[n]}`);
  const paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
  const config = `daemon off; pid pid; events {} http { access_log off; ${paths.join(" ")}\n${site} }`;
  writeFileSync(join(folder, "nginx.conf"), config);
  const nginx = spawn("nginx", ["-p", folder, "-c", "nginx.conf", "-e", "error.log"], { stdio: "inherit" });
  const exited = once(nginx, "exit");
  onTestFinished(async () => {
    nginx.kill();
    await exited;
  });
  await once(nginx, "spawn");
  const url = `http://127.0.0.1:${ports[0]}`;
  await until(() => outcome(fetch(`${url}/readyz`))).toBe("200");
  return url;
}

const served = ({ log }: RunningService) => log.filter((line) => /"POST".*"status":200/.test(line)).length;

test("behind nginx, each of two instances is restarted under load and no request is lost", async () => {
  const ports = await freePorts(3);
  const instances = await Promise.all(ports.slice(1).map(startInstance));
  const url = await startNginx(ports);
  const body = JSON.stringify(denseArm(1000));
  const ask = async (client: number) => {
    const reply = await post(`${url}/v1/sample?frames=1..${10 + client}`, body, client % 2 ? NDJSON : {});
    return `${reply.status} ${await reply.text()}`;
  };

  const lost: string[] = [];
  let running = true;
  const clients = Array.from({ length: CLIENTS }, async (_, client) => {
    const wanted = await ask(client);
    if (!/^200 .*"ok":true/s.test(wanted)) lost.push(wanted.slice(0, 200));
    for (let sent = 0; running && sent < MOST_REQUESTS_A_CLIENT; sent++) {
      const got = await ask(client).catch(String);
      if (got !== wanted) lost.push(got.slice(0, 200));
    }
  });

  try {
    for (const [index, old] of instances.entries()) {
      await until(() => served(old)).toBeGreaterThan(30);
      expect(await old.stop()).toBe(0);
      const fresh = await startInstance(ports[index + 1]);
      await until(() => served(fresh)).toBeGreaterThan(30);
    }
  } finally {
    running = false;
    await Promise.all(clients);
  }
  expect(lost).toEqual([]);
});
