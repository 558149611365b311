export const alertLimits = {
  checkMinutes: 5,
  /** Unresolved ones. One more alert counts the rest. */
  perKind: 20,
  /** From being resolved. */
  keptDays: 90,
  maxSpikeWindowMinutes: 60,
  maxKeyWarningDays: 30,
} as const;
