// Every server scenario of the official suite is in one of these lists, so a new one fails until it is judged.

const names = (text: string) => text.trim().split(/\s+/);

export const passing = names(`
  server-initialize server-session-lifecycle server-stateless ping dns-rebinding-protection http-header-validation
  server-sse-multiple-streams caching tools-list json-schema-2020-12
  tools-call-simple-text tools-call-image tools-call-audio tools-call-embedded-resource tools-call-mixed-content
  tools-call-error tools-call-with-progress
  resources-list sep-2164-resource-not-found
  sep-2640-skills-directory sep-2640-skills-enumeration sep-2640-skills-manifest
  input-required-result-request-state input-required-result-missing-input-response input-required-result-result-type
  input-required-result-unsupported-methods input-required-result-tampered-state input-required-result-validate-input
`);

/** By reason, which `docs/mcp.md` gives in full. One that fails in another way may have met a fault. */
export const notApplying = {
  "no prompts, completions, logging or subscriptions to resources": {
    failsWith: /Method not found/,
    scenarios: names(`
      prompts-list prompts-get-simple prompts-get-with-args prompts-get-embedded-resource prompts-get-with-image
      input-required-result-non-tool-request completion-complete logging-set-level tools-call-with-logging
      resources-subscribe resources-unsubscribe`),
  },
  "only its own resources": {
    failsWith: /Resource not found: test:/,
    scenarios: names("resources-read-text resources-read-binary resources-templates-read"),
  },
  "no upstream may ask the client": {
    failsWith: /Unknown tool/,
    scenarios: names(`
      tools-call-sampling tools-call-elicitation elicitation-sep1034-defaults elicitation-sep1330-enums
      input-required-result-basic-sampling input-required-result-basic-list-roots
      input-required-result-multiple-input-requests input-required-result-capability-check`),
  },
  "asks only for confirmations": {
    failsWith: /missing expected key "user_name"|Expected InputRequiredResult/,
    scenarios: names("input-required-result-basic-elicitation input-required-result-multi-round"),
  },
  "an answer counts only with its question's state": {
    failsWith: /did not return complete result/,
    scenarios: names("input-required-result-ignore-extra-params"),
  },
  "answers with JSON": { failsWith: /^No check succeeded/, scenarios: names("server-sse-polling") },
  "lists no x-mcp-header": {
    failsWith: /no tool with x-mcp-header/,
    scenarios: names("http-custom-header-server-validation"),
  },
  "no tasks extension": {
    failsWith: /Unknown tool|tasks"\] MUST be present|error code -32602|^No check succeeded/,
    scenarios: names(`
      tasks-lifecycle tasks-capability-negotiation tasks-wire-fields tasks-request-state-removal tasks-mrtr-input
      tasks-request-headers tasks-dispatch-and-envelope tasks-status-notifications tasks-required-task-error
      tasks-mrtr-composition`),
  },
};

/** Single checks of scenarios that otherwise pass. */
export const checksNotApplying = {
  "no prompts capability": names("sep-2549-prompts-list-caching-hints"),
  "requires no capability": names("sep-2575-server-rejects-undeclared-capability sep-2575-missing-capability-http-400"),
  "skills are in skills/list": names("sep-2640-skillmd-metadata-name sep-2640-skillmd-metadata-description"),
};
