import { byId } from "./dom.js";

let asking: Promise<string | undefined> | undefined;

/** The token, or nothing if the question is dismissed. Requests that are refused together share one question. */
export function askForToken(wasWrong: boolean): Promise<string | undefined> {
  asking ??= new Promise((resolve) => {
    const dialog = byId<HTMLDialogElement>("token-dialog");
    const input = byId<HTMLInputElement>("token");
    byId("token-wrong").hidden = !wasWrong;
    byId("token-cancel").onclick = () => dialog.close();
    dialog.returnValue = "";
    dialog.onclose = () => {
      asking = undefined;
      resolve(dialog.returnValue === "use" ? input.value.trim() : undefined);
      input.value = "";
    };
    dialog.showModal();
  });
  return asking;
}
