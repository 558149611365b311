// Integration tests run `dist/main.js`, so Vitest builds it before them.
export { bundleServer as setup } from "./prepare/server-bundle.js";
