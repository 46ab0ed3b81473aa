import { createHash } from "node:crypto";
import type { FastifyInstance } from "fastify";
import { readPackageFile } from "../src/server/package-files.js";
import { PAGE_FOLDER, pagePolicy } from "../viewer/data/page-files.js";

const FILES = [
  ["/", `${PAGE_FOLDER}/index.html`, "text/html; charset=utf-8"],
  ["/viewer/viewer.js", `${PAGE_FOLDER}/viewer.js`, "text/javascript; charset=utf-8"],
  ["/viewer/viewer.css", `${PAGE_FOLDER}/viewer.css`, "text/css; charset=utf-8"],
  ["/viewer/character.json", "examples/character.json", "application/json"],
  ["/viewer/character.glb", "examples/character.glb", "model/gltf-binary"],
];

const POLICY = pagePolicy("script-src 'self'", "style-src 'self'", "connect-src 'self'", "frame-ancestors 'none'");

/** These need no token: they hold nothing but the package's own files, and the page asks for it. */
export function addViewerRoutes(app: FastifyInstance): void {
  for (const [url, path, type] of FILES) {
    let file: { bytes: Buffer; etag: string } | undefined;
    app.get(url, async (request, reply) => {
      file ??= withEtag(readPackageFile(path));
      reply.headers({ etag: file.etag, "cache-control": "no-cache", "content-security-policy": POLICY });
      if (request.headers["if-none-match"]?.includes(file.etag)) return reply.code(304).send();
      return reply.type(type).send(file.bytes);
    });
  }
}

function withEtag(bytes: Buffer): { bytes: Buffer; etag: string } {
  return { bytes, etag: `"${createHash("sha256").update(bytes).digest("base64url")}"` };
}
