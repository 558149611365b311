import type { Connector } from "./connector";
import type { ConnectorKind } from "./kinds";

const modules: Record<ConnectorKind, () => Promise<{ connector: Connector }>> = {
  // Databases
  postgresql: () => import("./postgresql/postgresql"),
  mysql: () => import("./mysql/mysql"),
  clickhouse: () => import("./clickhouse/clickhouse"),
  // Infrastructure
  mongodb: () => import("./mongodb/mongodb"),
  redis: () => import("./redis/redis"),
  kafka: () => import("./kafka/kafka"),
  kubernetes: () => import("./kubernetes/kubernetes"),
  prometheus: () => import("./prometheus/prometheus"),
  grafana: () => import("./grafana/grafana"),
  // AWS
  dynamodb: () => import("./aws/dynamodb"),
  lambda: () => import("./aws/lambda"),
  s3: () => import("./aws/s3"),
  cloudwatch_logs: () => import("./aws/cloudwatch-logs"),
};

const loaded = new Map<ConnectorKind, Connector>();

export const loadedConnector = (kind: ConnectorKind) => loaded.get(kind);

export async function loadConnector(kind: ConnectorKind): Promise<Connector> {
  const connector = loaded.get(kind) ?? (await modules[kind]()).connector;
  loaded.set(kind, connector);
  return connector;
}
