// A page that carries a snapshot shows that. Any other asks the service that it came from.

import { fromBase64 } from "../src/assets/document/base64.js";
import { decodeOwn } from "./data/cbor.js";
import { type Snapshot, snapshotSource } from "./data/snapshot.js";
import { Page } from "./page.js";
import { serviceCall, VIEW_TOKEN } from "./service/client.js";
import { runJob } from "./service/jobs.js";
import { followFiles } from "./service/watch.js";
import { Store } from "./state/store.js";
import { allowMore, connectControls } from "./ui/controls.js";
import { byId } from "./ui/dom.js";
import { connectRepair } from "./ui/repair-panel.js";

/** `text` is gzipped CBOR, in base64. */
async function showSnapshot(page: Page, text: string): Promise<void> {
  page.showWorking("Opening the report…");
  try {
    const inflated = new Blob([fromBase64(text) ?? ""]).stream().pipeThrough(new DecompressionStream("gzip"));
    page.show(snapshotSource(decodeOwn<Snapshot>(new Uint8Array(await new Response(inflated).arrayBuffer()))));
  } catch (error) {
    page.showStopped("The report could not be opened", error);
  }
}

function showService(page: Page): void {
  const store = new Store((job, state, signal) => runJob(serviceCall(signal), job, state));
  byId("controls").hidden = false;
  connectControls(store);
  connectRepair(store);
  store.subscribe((state) =>
    page.render(state, {
      onMove: (place) => store.dispatch({ type: "moved", place }),
      onAllow: (entries) => allowMore(store, entries),
    }),
  );
  if (VIEW_TOKEN) void followFiles(store);
}

const snapshot = document.getElementById("snapshot")?.textContent;
if (snapshot) void showSnapshot(new Page(), snapshot);
else showService(new Page());
