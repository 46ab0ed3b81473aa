import { readFileSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { onTestFinished } from "vitest";

export const ARM_TEXT = readFileSync(new URL("../../examples/arm.json", import.meta.url), "utf8");
export const arm = () => JSON.parse(ARM_TEXT);

export const NDJSON = { accept: "application/x-ndjson" };

export const post = (url: string, body: BodyInit, headers = {}, signal?: AbortSignal) =>
  fetch(url, { method: "POST", body, headers, signal });

/** A refusal's status and first code, such as "422 INVALID_OPTION"; or the status alone if all went well. */
export async function outcome(pending: Response | Promise<Response>): Promise<string> {
  const reply = await pending;
  const text = await reply.text();
  return reply.ok ? String(reply.status) : `${reply.status} ${JSON.parse(text).issues[0].code}`;
}

/** One sample of the service's Prometheus metrics. */
export async function metric(url: string, name: string): Promise<number> {
  const lines = (await (await fetch(`${url}/metrics`)).text()).split("\n");
  return Number(lines.find((line) => line.startsWith(`${name} `))?.slice(name.length));
}

/** A connection that the test drives by hand. It reads nothing until asked, and closes when the test ends. */
export function openSocket(url: string, text: string): Socket {
  const { hostname, port } = new URL(url);
  const socket = connect(Number(port), hostname).on("error", () => {});
  socket.write(text);
  onTestFinished(() => void socket.destroy());
  return socket;
}

export function readToClose(socket: Socket): Promise<string> {
  let text = "";
  return new Promise((resolve) => socket.on("data", (chunk) => (text += chunk)).on("close", () => resolve(text)));
}

export function requestHead(path: string, headers: Record<string, string | number>): string {
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
  return `POST ${path} HTTP/1.1\r\nhost: test\r\n${lines.join("")}\r\n`;
}

/** The arm with this many vertices, none of them round numbers. */
export function denseArm(vertices: number) {
  const positions = Array.from({ length: 3 * vertices }, (_, i) => Math.fround(Math.sin(i)));
  const weights = { counts: 1, groups: Array(vertices).fill(0), values: Array(vertices).fill(1) };
  return { ...arm(), meshes: [{ name: "Dense", positions, weights }] };
}
