import { StartupError } from "./errors";
import { logLevels } from "./logger";
import type { Variables } from "./reference-settings";

export interface TelemetrySettings {
  logsRequests: boolean;
  metricsToken?: string;
  /** OpenTelemetry's libraries read the rest of its variables themselves. */
  traces?: { protocol?: string };
}

const minTokenLength = 16;

export function readTelemetrySettings(variables: Variables): TelemetrySettings {
  const setting = (name: string) => variables[name]?.trim() || undefined;
  const word = (name: string) => setting(name)?.toLowerCase();
  function choice(name: string, allowed: string[]): string | undefined {
    const chosen = word(name);
    if (chosen && !allowed.includes(chosen)) throw new StartupError(`${name} must be one of ${allowed.join(", ")}.`);
    return chosen;
  }

  // The logger has read it already, since every thread has its own.
  choice("TOOLGATE_LOG_LEVEL", logLevels);
  const metricsToken = setting("TOOLGATE_METRICS_TOKEN");
  if (metricsToken && metricsToken.length < minTokenLength)
    throw new StartupError(`TOOLGATE_METRICS_TOKEN must be at least ${minTokenLength} characters long.`);

  const endpointName = ["OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT"].find(setting);
  const exporters = word("OTEL_TRACES_EXPORTER")?.split(/\s*,\s*/);
  const isTracing = word("OTEL_SDK_DISABLED") !== "true" && (exporters?.includes("otlp") ?? endpointName !== undefined);
  // The exporter would fall back on localhost without a word.
  if (isTracing && endpointName && !/^https?:$/.test(URL.parse(setting(endpointName) ?? "")?.protocol ?? ""))
    throw new StartupError(`${endpointName} must be an http or https address, such as http://collector:4318.`);
  const protocol = word("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL") ?? word("OTEL_EXPORTER_OTLP_PROTOCOL");

  return {
    logsRequests: choice("TOOLGATE_LOG_REQUESTS", ["true", "false"]) === "true",
    metricsToken,
    traces: isTracing ? { protocol } : undefined,
  };
}
