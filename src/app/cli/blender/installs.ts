// Where this machine keeps programs that may be a Blender. Nothing here starts one.

import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, isAbsolute, join, resolve } from "node:path";
import { attempt } from "../exit.js";

export interface Host {
  readonly platform: NodeJS.Platform;
  readonly env: NodeJS.ProcessEnv;
  readonly home: string;
  readonly root: string;
}

export const FLATPAK_ID = "org.blender.Blender";
const BLENDER_NAME = /^blender([-_]?\d[\d.]*)?(-lts)?(\.exe)?$/i;
const PYTHON_NAME = /^python(3[\d.]*)?(\.exe)?$/i;
const PROGRAMS_IN_FOLDER = ["Contents/MacOS/Blender", "blender.exe", "blender"];

export const thisHost = (): Host => ({ platform: process.platform, env: process.env, home: homedir(), root: "/" });

export const isPython = (program: string): boolean => PYTHON_NAME.test(basename(program));

/** A place that is missing or cannot be read holds nothing. */
const orNothing = (list: () => string[]): string[] => attempt(list) ?? [];

const inFolder = (folder: string, name: RegExp): string[] =>
  orNothing(() => readdirSync(folder).flatMap((each) => (name.test(each) ? [join(folder, each)] : [])));

/** The program at a path, which may also be Blender.app or the folder of an installation. */
const programAt = (path: string): string[] =>
  orNothing(() =>
    statSync(path).isFile() ? [path] : PROGRAMS_IN_FOLDER.map((each) => join(path, each)).filter(existsSync),
  ).slice(0, 1);

/** Relative entries are left out, since they would let the project that is being checked supply a program. */
const pathFolders = ({ env }: Host): string[] => (env.PATH ?? "").split(delimiter).filter(isAbsolute);

const onPath = (host: Host, name: RegExp): string[] =>
  pathFolders(host).flatMap((folder) => inFolder(folder, name).flatMap(programAt));

/** Steam lists its libraries on other disks in a file of its own. */
function inSteam(steam: string): string[] {
  const others = orNothing(() => {
    const list = readFileSync(join(steam, "steamapps/libraryfolders.vdf"), "utf8");
    return [...list.matchAll(/"path"\s+(".*")/g)].map(([, quoted]) => JSON.parse(quoted));
  });
  return [steam, ...others].flatMap((library) =>
    ["Blender", "Blender/Blender.app"].map((each) => join(library, "steamapps/common", each)),
  );
}

function usualPlaces({ platform, env, home, root }: Host): string[] {
  const blendersIn = (folder: string): string[] => inFolder(folder, /^blender/i);
  if (platform === "win32") {
    const folders = [env.ProgramFiles, env["ProgramFiles(x86)"]].filter((folder) => folder !== undefined);
    return folders.flatMap((each) => [
      ...blendersIn(join(each, "Blender Foundation")),
      ...inSteam(join(each, "Steam")),
    ]);
  }
  if (platform === "darwin") {
    const applications = [root, home].flatMap((each) => blendersIn(join(each, "Applications")));
    return [...applications, ...inSteam(join(home, "Library/Application Support/Steam"))];
  }
  return [
    ...blendersIn(join(root, "opt")),
    ...["snap", "var/lib/snapd/snap"].map((each) => join(root, each, "bin/blender")),
    ...[".steam/steam", ".local/share/Steam"].flatMap((each) => inSteam(join(home, each))),
    ...[join(home, ".local/share"), join(root, "var/lib")].map((each) => join(each, "flatpak/exports/bin", FLATPAK_ID)),
  ];
}

export const installedBlenders = (host: Host): string[] => [
  ...new Set([...onPath(host, BLENDER_NAME), ...usualPlaces(host).flatMap(programAt)]),
];

export const installedPythons = (host: Host): string[] => onPath(host, PYTHON_NAME);

/** The program that a user means by a command or a path. A name that leads nowhere is kept, for the error to show. */
export function programNamed(name: string, host: Host): string {
  const commands = basename(name) === name ? pathFolders(host).map((folder) => join(folder, name)) : [];
  const paths = [...commands, resolve(name)].flatMap((path) => [path, `${path}.exe`]);
  // A bare name is a path only for Blender.app, so that `blender` never means a file of the project.
  const meant = basename(name) === name && !name.endsWith(".app") ? paths.slice(0, -2) : paths;
  return meant.flatMap(programAt)[0] ?? name;
}
