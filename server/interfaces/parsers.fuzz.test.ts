import { expect } from "vitest";
import { stringifyJson } from "@/server/platform/json";
import { fuzz } from "@/test/support/fuzz";
import { Failure } from "./cli/failure";
import { originOf } from "./cli/gateway/address";
import { valueOf } from "./cli/operations/values";
import { parseToolView } from "./mcp/tool-list";
import { readInput } from "./rest/read-input";
import { requireRoute } from "./rest/routes";

// Node's limit for a request's first line and headers.
const maxLength = 16_384;

fuzz("REST addresses", {
  read(url) {
    const [path = "", query = ""] = url.split("?");
    const request = { method: "GET", url, headers: {} };
    return readInput(requireRoute(request, `/api/v1/${path}`), request, query, Buffer.alloc(0));
  },
  samples: ["tools/search?query=a+b%20c&limit=5", "skills/a%2Fb/raw?path=x&version=1.5"],
  pieces: ["%ff", "%E0%A4", ";", "#", "*", ":"],
  maxLength,
  check: (input) => expect(Object.getPrototypeOf(input)).toBe(Object.prototype),
});

fuzz("the query of /mcp", {
  read: parseToolView,
  samples: ["tools=core,skills&expose=github,slack&prefix=own_"],
  maxLength,
  effort: 0.5,
  check: ({ prefix }) => expect(prefix).toMatch(/^[\w-]*$/),
});

fuzz("the command's values", {
  read: (text) => valueOf(text, [{ type: "number" }, { type: "boolean" }, { type: "array" }]),
  samples: ["+1.50", "-.5e3", " TRUE ", '[1,"a"]', "9007199254740993"],
  check(value, text) {
    const plain = JSON.parse(stringifyJson(value));
    if (typeof plain === "number") expect(plain).toBe(Number(text));
    if (typeof plain === "string") expect(plain).toBe(text);
  },
});

fuzz("the command's address", {
  read: (text) => originOf(text, "--url"),
  samples: ["https://tools.example.com/mcp/", " localhost:3000/api/v1", "[::1]:80"],
  isRefusal: (thrown) => thrown instanceof Failure,
  check: (origin) => expect(new URL(origin).origin).toBe(origin),
});
