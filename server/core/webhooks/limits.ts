export const webhookLimits = { perOrganization: 10, timeoutSeconds: 10, retrySeconds: [5, 60, 600, 3600] } as const;
