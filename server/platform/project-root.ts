import { fileURLToPath } from "node:url";

/** Holds `prisma/` and `.next/`. The server's code runs from the flat `dist/` folder beside them. */
export const projectRoot = fileURLToPath(new URL("..", import.meta.url));
