import { byId } from "./dom.js";

const TABS = ["findings", "bones"] as const;
type Tab = (typeof TABS)[number];

export function showTab(chosen: Tab): void {
  for (const name of TABS) {
    const tab = byId(`${name}-tab`);
    tab.ariaSelected = String(name === chosen);
    tab.tabIndex = name === chosen ? 0 : -1;
    byId(`${name}-panel`).hidden = name !== chosen;
  }
}

export function connectTabs(): void {
  TABS.forEach((name, index) => {
    const tab = byId(`${name}-tab`);
    tab.onclick = () => showTab(name);
    tab.onkeydown = ({ key }) => {
      if (key !== "ArrowLeft" && key !== "ArrowRight") return;
      showTab(TABS[1 - index]);
      byId(`${TABS[1 - index]}-tab`).focus();
    };
  });
}
