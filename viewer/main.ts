// A page that carries a snapshot shows that. Any other asks the service that it came from.

import { fromBase64 } from "../src/document/base64.js";
import { decodeOwn } from "./data/cbor.js";
import { type Snapshot, snapshotSource } from "./data/snapshot.js";
import { Page } from "./page.js";
import { byId } from "./ui/dom.js";
import { Opener } from "./ui/opener.js";

/** Gzipped CBOR, in base64. */
async function unpack(text: string): Promise<Snapshot> {
  const inflated = new Blob([fromBase64(text) ?? ""]).stream().pipeThrough(new DecompressionStream("gzip"));
  return decodeOwn(new Uint8Array(await new Response(inflated).arrayBuffer()));
}

const page = new Page();
const packed = document.getElementById("snapshot")?.textContent;
if (packed) {
  byId("subject").hidden = false;
  byId("cancel").hidden = byId("start-again").hidden = true;
  page.showWorking("Opening the report…");
  unpack(packed)
    .then((snapshot) => page.show(snapshotSource(snapshot)))
    .catch((error: unknown) => page.showRefused(error));
} else new Opener(page);
