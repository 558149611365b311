// JavaScript, because reading a TypeScript config would load a compiler into the running server.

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
};

export default config;
