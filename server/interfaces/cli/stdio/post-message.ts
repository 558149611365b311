import type { IncomingMessage } from "node:http";
import { createParser } from "eventsource-parser";
import { isJsonObject, parseJson, type JsonObject } from "@/server/platform/json";
import { limits, megabyte } from "@/server/platform/limits";
import { Failure } from "../failure";
import type { Gateway, GatewayRequest } from "../gateway/gateway";

/** Answers the gateway's response to one message, if that has one. Throws a `Failure` for anything but JSON-RPC. */
export async function postMessage(
  gateway: Gateway,
  request: Omit<GatewayRequest, "method"> & { body: Buffer },
  onNotification: (message: JsonObject) => void,
): Promise<JsonObject | undefined> {
  if (!gateway.findKey()) {
    const advice = "Run `toolgate login` in a terminal and try again, or set TOOLGATE_API_KEY for this server.";
    throw new Failure("UNAUTHENTICATED", `You are not signed in to ${gateway.url}. ${advice}`);
  }
  // The gateway would say so too, but may hang up before its words are read.
  if (request.body.length > limits.requestBytes)
    throw new Failure("TOO_LARGE", `The request is over the limit of ${limits.requestBytes / megabyte} MB.`);

  const response = await gateway.send({ method: "POST", ...request });
  if (response.statusCode === 202) return void response.resume();
  if (response.headers["content-type"]?.startsWith("text/event-stream")) {
    return readEvents(response, onNotification).catch((error: unknown) => {
      throw gateway.brokeOff(error);
    });
  }
  const body = await gateway.readJson(response);
  if (body.jsonrpc === "2.0") return body;
  throw gateway.failureIn(response, body);
}

async function readEvents(stream: IncomingMessage, onNotification: (message: JsonObject) => void): Promise<JsonObject> {
  const responses: JsonObject[] = [];
  const parser = createParser({
    onEvent({ data }) {
      const message = data && parseJson(data, Infinity);
      if (!isJsonObject(message)) return;
      if ("method" in message) onNotification(message);
      else responses.push(message);
    },
  });
  try {
    for await (const text of stream.setEncoding("utf8")) parser.feed(text as string);
  } catch (error) {
    // A break after the answer has lost nothing.
    if (!responses[0]) throw error;
  }
  if (!responses[0]) throw new Error("the stream ended with no answer");
  return responses[0];
}
