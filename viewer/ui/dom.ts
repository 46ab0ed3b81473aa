// Elements are built from nodes and text, never from markup, so a name from a file stays text.

type Child = Node | string | false | undefined;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  fill(made, children);
  return made;
}

export function fill(parent: Element, children: Iterable<Child>): void {
  const fragment = document.createDocumentFragment();
  for (const child of children) if (child) fragment.append(child);
  parent.replaceChildren(fragment);
}

/** A name in the header, with a button if it can be removed. */
export function chip(text: string, onRemove?: () => void): HTMLElement {
  const name = Object.assign(element("span", "name", text), { title: text });
  const remove = Object.assign(element("button", "", "×"), { ariaLabel: `Remove ${text}`, onclick: onRemove });
  return element("li", "chip", name, onRemove && remove);
}

/** Fills the element that has this id with one child for each item. */
export const fillList = <Item>(id: string, items: readonly Item[], childOf: (item: Item) => Child): void =>
  fill(byId(id), items.map(childOf));

export const byId = <Found extends Element = HTMLElement>(id: string): Found =>
  document.querySelector(`#${id}`) as Found;

/** Messages put commands and fields between backticks. */
export const prose = (text: string): Child[] =>
  text.split(/`([^`]+)`/).map((piece, index) => (index % 2 === 1 ? element("code", "", piece) : piece));
