import { Busboy } from "@fastify/busboy";
import { MOST_FILES, refuseTooManyFiles, type SentFile } from "../../assets/document/envelope.js";
import { joinBytes } from "../../assets/document/join-bytes.js";
import { refuse } from "../../core/issues/refusal.js";

const BOUNDARY = /;\s*boundary\s*=\s*(?:"([^"]+)"|([^;\s]+))/i;

export const isForm = (contentType: string): boolean => /^multipart\/form-data/i.test(contentType);

const refuseForm = (cause: string): never => refuse("MALFORMED_BODY", `The multipart form cannot be read: ${cause}.`);

/** The files of a multipart form. A field without a file name is a file too. */
export async function filesOfForm(bytes: Uint8Array, contentType: string): Promise<SentFile[]> {
  const body = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const [, quoted, bare] = BOUNDARY.exec(contentType) ?? refuseForm("its Content-Type has no boundary");
  const sent = countParts(body, `--${quoted ?? bare}`);
  const files = await parse(body, contentType).catch(() => refuseForm("it is cut short, or its headers are broken"));
  // The parser passes over a part that it cannot name.
  if (files.length !== sent) refuseForm("a part has no `Content-Disposition: form-data` with a name");
  // A form that is filled in by hand sends a field with no file name and no content for each file that was not chosen.
  return files.filter(({ name, content }) => name || content.length > 0);
}

function countParts(body: Buffer, delimiter: string): number {
  const onItsOwnLine = `\r\n${delimiter}`;
  const after = (from: number): number => {
    const at = body.indexOf(onItsOwnLine, from, "latin1");
    return at < 0 ? refuseForm("it is cut short, or its lines do not end in CRLF") : at + onItsOwnLine.length;
  };
  let parts = 0;
  let end = body.toString("latin1", 0, delimiter.length) === delimiter ? delimiter.length : after(0);
  for (; body.toString("latin1", end, end + 2) !== "--"; end = after(end)) {
    if (++parts > MOST_FILES) refuseTooManyFiles();
  }
  return parts;
}

function parse(body: Buffer, contentType: string): Promise<(SentFile & { content: Uint8Array })[]> {
  return new Promise((resolve, reject) => {
    const found: { part: string; name?: string; chunks: Buffer[] }[] = [];
    const parser = new Busboy({ headers: { "content-type": contentType }, isPartAFile: (part) => part !== undefined });
    parser.on("file", (part, stream, name) => {
      const chunks: Buffer[] = [];
      found.push({ part, name, chunks });
      stream.on("data", (chunk: Buffer) => chunks.push(chunk)).on("error", reject);
    });
    parser.on("error", reject);
    parser.on("finish", () => resolve(found.map(({ chunks, ...file }) => ({ ...file, content: joinBytes(chunks) }))));
    parser.end(body);
  });
}
