// Under `rigproof view`, follows the files on its command line.
import { WATCH_ROUTE, type WatchedFile, type WatchedFiles } from "../data/watched-files.js";
import { type Files, type HeldFile, isCompanionOf } from "../state/files.js";
import type { Store } from "../state/store.js";
import { request } from "./client.js";
import { withCompanionNames } from "./examine.js";

async function heldFiles(given: readonly WatchedFile[], role: HeldFile["role"]): Promise<Files> {
  const files = await Promise.all(
    given.map(({ name, content }) => withCompanionNames({ name, role, content: new Blob([content.slice()]) })),
  );
  return files.map((file) => (isCompanionOf(files, file.name) ? { ...file, role: "companion" } : file));
}

/** A browser gives up a long wait, or loses it in sleep. Only a request that needs no wait shows that the command has ended. */
function newsAfter(heard: number, held: number): Promise<WatchedFiles> {
  const ask = (after: number): Promise<WatchedFiles> => request(`${WATCH_ROUTE}?after=${after}&held=${held}`, {});
  return ask(heard).catch(() => ask(-1));
}

/** It ends when the command does. */
export async function followFiles(store: Store): Promise<void> {
  store.dispatch({ type: "saved" });
  // The revision that was last heard of, and the one whose files the page has.
  let [heard, held] = [-1, -1];
  try {
    for (;;) {
      const news = await newsAfter(heard, held);
      if (news.revision === heard) continue;
      if (heard < 0) store.dispatch({ type: "following", sides: news.sides, options: news.options });
      heard = news.revision;
      if (news.isReading) {
        store.dispatch({ type: "saved" });
        continue;
      }
      held = news.revision;
      store.dispatch({
        type: "reloaded",
        rigs: news.rig && (await heldFiles(news.rig, "rig")),
        exports: news.export && (await heldFiles(news.export, "export")),
        notices: news.faults.map((reason) => ({ title: "A file could not be read; save it again", reason })),
      });
    }
  } catch {
    store.dispatch({ type: "cutOff" });
  }
}
