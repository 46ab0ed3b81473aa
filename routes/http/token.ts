import { createHash, timingSafeEqual } from "node:crypto";
import type { FastifyRequest } from "fastify";
import { refuse } from "../../src/core/issues/refusal.js";

// Digests have one length, so the comparison does not show the token's.
const digest = (text: string): Buffer => createHash("sha256").update(text).digest();

/** An `onRequest` hook. */
export async function requireToken({ headers, server }: FastifyRequest): Promise<void> {
  const { token } = server.service.config;
  if (token === undefined) return;
  const given = /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
  if (given === undefined) refuse("UNAUTHORIZED", "This service needs a token: send `Authorization: Bearer TOKEN`.");
  if (!timingSafeEqual(digest(given), digest(token))) refuse("UNAUTHORIZED", "The bearer token is not the right one.");
}
