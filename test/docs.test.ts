import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { referencePage } from "../scripts/docs/reference.js";
import { repositoryPath } from "./support/blender.js";

const read = (page: string) => readFileSync(repositoryPath(page), "utf8");
const PAGES = readdirSync(repositoryPath("docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []));

const anchorsOf = (page: string) =>
  [...read(page).matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

it("docs/reference.md is current; `npm run docs` writes it", () => {
  expect(read("docs/reference.md")).toBe(referencePage());
});

it("the README links to every page", () => {
  expect(PAGES.filter((page) => !read("README.md").includes(`(${page})`))).toEqual([]);
});

it.each(["README.md", ...PAGES])("the links of %s lead somewhere", (page) => {
  const broken = [...read(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)/g)].filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(repositoryPath(target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
