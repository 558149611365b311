import { parseAsStringLiteral } from "nuqs/server";
import { clients } from "@/server/core/clients/clients";

export const connectParams = {
  client: parseAsStringLiteral([...clients.map(({ id }) => id), "curl"]).withDefault("claude-code"),
};
