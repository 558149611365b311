/** By its name alone, with no look-up. */
export const isLoopbackHost = (hostname: string) => /^((.+\.)?localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
