// What the service and the command line both know of the built page.

/** From the package's root. scripts/build-viewer.mjs fills it. */
export const PAGE_FOLDER = "dist/viewer/page";

/** A Content-Security-Policy that allows only these directives and the icon, and no text to become markup. */
export const pagePolicy = (...allowed: string[]): string =>
  [
    "default-src 'none'",
    "base-uri 'none'",
    "form-action 'none'",
    "img-src data:",
    "require-trusted-types-for 'script'",
    ...allowed,
  ].join("; ");
