import { type ChildProcess, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export interface RunningService {
  /** Such as `http://127.0.0.1:40123`, with no slash at the end. */
  url: string;
  process: ChildProcess;
  /** Everything that it has printed, a line at a time. */
  log: string[];
  /** The exit code, or the signal that ended it. */
  exited: Promise<number | string>;
  /** Sends SIGTERM and waits. */
  stop(): Promise<number | string>;
}

export interface Launch {
  command?: string[];
  cwd?: string;
}

/** Starts the built service on a free loopback port, and resolves when it is ready. `npm test` builds it first. */
export async function startService(env: Record<string, string> = {}, launch: Launch = {}): Promise<RunningService> {
  const { command = [process.execPath, "dist/src/cli/main.js", "serve"], cwd = ROOT } = launch;
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("RIGPROOF_"));
  const child = spawn(command[0], command.slice(1), {
    cwd,
    env: { ...Object.fromEntries(inherited), HOST: "127.0.0.1", PORT: "0", RIGPROOF_WORKERS: "2", ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const kill = () => child.kill("SIGKILL");
  process.once("exit", kill);
  const log: string[] = [];
  const exited = new Promise<number | string>((resolve) => {
    child.once("close", (code, signal) => {
      process.off("exit", kill);
      resolve(code ?? String(signal));
    });
  });
  const url = await new Promise<string>((resolve, reject) => {
    createInterface(child.stderr).on("line", (line) => log.push(line));
    createInterface(child.stdout).on("line", (line) => {
      log.push(line);
      if (line.includes('"msg":"ready"')) resolve(JSON.parse(line).url);
    });
    child.once("error", reject);
    exited.then((code) => reject(new Error(`The service exited with ${code}:\n${log.join("\n")}`)));
  });
  const stop = () => {
    child.kill("SIGTERM");
    return exited;
  };
  return { url, process: child, log, exited, stop };
}
