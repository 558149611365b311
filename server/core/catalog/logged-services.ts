// Apart from the other names, so that the analytics thread starts without loading every provider.

/** The service under which the gateway's own tools are logged. */
export const gatewayService = "toolgate";
/** Stands, in the log, for the service of a tool that does not exist. */
export const unknownService = "unknown";
