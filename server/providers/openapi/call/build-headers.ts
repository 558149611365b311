import type { JsonObject } from "@/server/platform/json";
import { asUnicodeEscapes } from "@/server/platform/unicode-escapes";
import { looseName } from "../../signed-url";
import type { OperationBinding, ParameterBinding } from "../binding";
import { unsendable, valueOf } from "./argument-text";
import { ownPairs, yieldToCredential } from "./build-query";
import { toInlineText, verbatim } from "./styles";

type HeaderMap = Record<string, string>;

// Servers trim a header, and don't agree on what bytes outside ASCII mean.
const headerText = /^(?![ \t])[\t\x20-\x7e]*(?<![ \t])$/;

export function buildHeaders(binding: OperationBinding, args: JsonObject, credential: HeaderMap) {
  const headers: HeaderMap = binding.accept ? { accept: binding.accept } : {};
  Object.assign(headers, binding.fixedHeaders);
  for (const parameter of binding.headers) {
    const name = parameter.name.toLowerCase();
    if (isCredentialHeader(name, credential)) {
      yieldToCredential(parameter, args);
      continue;
    }
    const value = valueOf(args, parameter.argument);
    const text =
      value === undefined ? parameter.defaultText : value === null ? undefined : headerValue(parameter, value);
    if (text !== undefined) headers[name] = text;
  }

  const cookies = binding.cookies.length > 0 ? buildCookies(binding.cookies, args, credential.cookie) : "";
  if (!cookies) return { headers, secretHeaders: credential };
  // A request has one Cookie header, and like a browser's it is for this origin alone.
  const cookie = [credential.cookie ?? headers.cookie, cookies].filter(Boolean).join("; ");
  return { headers, secretHeaders: { ...credential, cookie } };
}

/** CGI and its heirs read `-` and `_` alike. */
function isCredentialHeader(name: string, credential: HeaderMap): boolean {
  return Object.keys(credential).some((secret) => secret.replaceAll("_", "-") === name.replaceAll("_", "-"));
}

function headerValue(parameter: ParameterBinding, value: JsonObject[string]): string {
  const inline = toInlineText(parameter, value, verbatim);
  const text = parameter.style === "json" ? inline.replace(/[^\x20-\x7e]/g, asUnicodeEscapes) : inline;
  if (headerText.test(text)) return text;
  throw unsendable(parameter.argument, "is a header, so it must be one line of ASCII text with no space at either end");
}

function buildCookies(parameters: ParameterBinding[], args: JsonObject, credential = ""): string {
  const secretNames = credential.split(";").map((cookie) => looseName(cookie.replace(/=.*/s, "")));
  const isTaken = (name: string) =>
    secretNames.includes(name) || parameters.some((each) => looseName(each.name) === name);
  const cookies: string[] = [];
  for (const parameter of parameters) {
    if (secretNames.includes(looseName(parameter.name))) {
      yieldToCredential(parameter, args);
      continue;
    }
    for (const [name, value] of ownPairs(parameter, args, isTaken)) {
      cookies.push(`${name === parameter.name ? name : encodeURIComponent(name)}=${value}`);
    }
  }
  return cookies.join("; ");
}
