export const connectorLimits = {
  usualSeconds: 15,
  mostSeconds: 55,
  usualRows: 500,
  mostRows: 5000,
  /** The highest cap that a policy can set. */
  policyRows: 50_000,
  policyNames: 20_000,
  idleSeconds: 300,
} as const;
