import { createHash, timingSafeEqual } from "node:crypto";
import { refuse } from "../issues/refusal.js";

// Digests have one length, so the comparison does not show the token's.
const digest = (text: string): Buffer => createHash("sha256").update(text).digest();

export function checkToken(authorization: string | undefined, token: string | undefined): void {
  if (token === undefined) return;
  const given = /^Bearer +(\S+)$/i.exec(authorization ?? "")?.[1];
  if (given === undefined) refuse("UNAUTHORIZED", "This service needs a token: send `Authorization: Bearer TOKEN`.");
  if (!timingSafeEqual(digest(given), digest(token))) refuse("UNAUTHORIZED", "The bearer token is not the right one.");
}
