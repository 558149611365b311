// JavaScript, because reading a TypeScript config would load a compiler into the running server.

// Next.js and the theme switch write inline scripts; React's development build also evaluates code.
const scriptSources = `'self' 'unsafe-inline'${process.env.NODE_ENV === "development" ? " 'unsafe-eval'" : ""}`;

const contentSecurityPolicy = [
  "default-src 'self'",
  `script-src ${scriptSources}`,
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data:",
  "base-uri 'none'",
  "frame-ancestors 'none'",
].join("; ");

/** @type {import("next").NextConfig} */
const config = {
  poweredByHeader: false,
  devIndicators: false,
  // Otherwise development mode writes files of its own into the repository.
  agentRules: false,
  images: { unoptimized: true },
  // Every page is dynamic, so there is nothing to cache.
  cacheMaxMemorySize: 0,
  // CI runs `tsc` on its own; running it here too would only lengthen the first start.
  typescript: { ignoreBuildErrors: true },
  experimental: {
    // The gateway shares this process, and most of the time nobody has the dashboard open.
    preloadEntriesOnStart: false,
    optimizePackageImports: ["radix-ui"],
  },
  headers: () =>
    Promise.resolve([
      { source: "/:path*", headers: [{ key: "Content-Security-Policy", value: contentSecurityPolicy }] },
    ]),
};

export default config;
