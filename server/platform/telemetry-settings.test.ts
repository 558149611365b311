import { expect, test } from "vitest";
import { maskLine } from "./logger";
import { readTelemetrySettings } from "./telemetry-settings";

const endpoint = { OTEL_EXPORTER_OTLP_ENDPOINT: "http://collector:4318" };

test.each([
  [{}, false],
  [{ OTEL_SERVICE_NAME: "gateway" }, false],
  [endpoint, true],
  [{ OTEL_TRACES_EXPORTER: "console, OTLP" }, true],
  [{ ...endpoint, OTEL_TRACES_EXPORTER: "none" }, false],
  [{ ...endpoint, OTEL_SDK_DISABLED: "True" }, false],
])("with %o, traces are on: %s", (variables, isOn) => {
  expect(readTelemetrySettings(variables).traces !== undefined).toBe(isOn);
});

test.each([
  ["TOOLGATE_LOG_LEVEL", "loud"],
  ["TOOLGATE_LOG_REQUESTS", "maybe"],
  ["TOOLGATE_METRICS_TOKEN", "short"],
  ["OTEL_EXPORTER_OTLP_ENDPOINT", "collector:4318"],
])("%s=%s is refused by name", (name, value) => {
  expect(() => readTelemetrySettings({ [name]: value })).toThrow(`${name} must`);
});

test("a log line loses an address's password and Toolgate's own tokens, and stays JSON", () => {
  const cause = `postgresql://app:p@ss:word@db:5432/x refused tg_${"a".repeat(43)} at http://db:5432`;
  expect(JSON.parse(maskLine(JSON.stringify({ cause, to: "a@b.example" })))).toEqual({
    cause: "postgresql://app:[REDACTED]@db:5432/x refused [REDACTED] at http://db:5432",
    to: "a@b.example",
  });
});
