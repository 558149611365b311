// Pure data, which the dashboard imports too.

/** What is known of a kind of system without loading its driver. */
export interface KindOfSystem {
  title: string;
  /** What its addresses start with. Any but `http` and `https` tells the kind. */
  schemes: string[];
  example: string;
  /** Where an address names no port. */
  port?: number;
  /** The types of `auth` that it takes, which stand in for the address's own user name and password. */
  auth: ("basic" | "bearer" | "api_key" | "headers")[];
  /** What its access policy can set beside `max_rows` and `writes`. */
  restricts?: ("tables" | "masked_columns")[];
  /** It has the three database tools and no others, until its policy allows writes. */
  isDatabase?: true;
}

const web = ["https", "http"];
const database = {
  auth: ["basic"],
  restricts: ["tables", "masked_columns"],
  isDatabase: true,
} satisfies Partial<KindOfSystem>;

const kinds = {
  postgresql: {
    title: "PostgreSQL",
    schemes: ["postgresql", "postgres"],
    example: "postgresql://reader:password@db.example.com:5432/shop",
    port: 5432,
    ...database,
  },
  mysql: {
    title: "MySQL",
    schemes: ["mysql", "mariadb"],
    example: "mysql://reader:password@db.example.com:3306/shop",
    port: 3306,
    ...database,
  },
  clickhouse: {
    title: "ClickHouse",
    schemes: [...web, "clickhouse"],
    example: "https://reader:password@clickhouse.example.com:8443/events",
    ...database,
  },
  mongodb: {
    title: "MongoDB",
    schemes: ["mongodb", "mongodb+srv"],
    example: "mongodb+srv://reader:password@cluster.example.com/shop",
    port: 27017,
    restricts: ["tables", "masked_columns"],
    auth: ["basic"],
  },
  redis: {
    title: "Redis",
    schemes: ["redis", "rediss"],
    example: "rediss://default:password@cache.example.com:6379/0",
    port: 6379,
    auth: ["basic"],
  },
  kafka: {
    title: "Kafka",
    schemes: ["kafka", "kafkas"],
    example: "kafka://broker1.example.com:9092,broker2.example.com:9092",
    port: 9092,
    auth: ["basic"],
  },
  kubernetes: {
    title: "Kubernetes",
    schemes: web,
    example: "https://cluster.example.com:6443",
    auth: ["bearer"],
  },
  prometheus: {
    title: "Prometheus",
    schemes: web,
    example: "https://prometheus.example.com",
    auth: ["bearer", "basic", "headers"],
  },
  grafana: {
    title: "Grafana",
    schemes: web,
    example: "https://grafana.example.com",
    auth: ["bearer", "basic", "headers"],
  },
  dynamodb: {
    title: "AWS DynamoDB",
    schemes: web,
    example: "https://dynamodb.eu-west-1.amazonaws.com",
    auth: ["basic"],
  },
  lambda: {
    title: "AWS Lambda",
    schemes: web,
    example: "https://lambda.eu-west-1.amazonaws.com",
    auth: ["basic"],
  },
  s3: {
    title: "AWS S3",
    schemes: web,
    example: "https://s3.eu-west-1.amazonaws.com",
    auth: ["basic"],
  },
  cloudwatch_logs: {
    title: "AWS CloudWatch Logs",
    schemes: web,
    example: "https://logs.eu-west-1.amazonaws.com",
    auth: ["basic"],
  },
} satisfies Record<string, KindOfSystem>;

export type ConnectorKind = keyof typeof kinds;
export const connectorKinds: Record<ConnectorKind, KindOfSystem> = kinds;
export const connectorKindNames = Object.keys(kinds) as [ConnectorKind, ...ConnectorKind[]];

export const isConnectorKind = (kind: string): kind is ConnectorKind => Object.hasOwn(kinds, kind);

export function kindOfScheme(scheme: string): ConnectorKind | undefined {
  return web.includes(scheme) ? undefined : connectorKindNames.find((kind) => kinds[kind].schemes.includes(scheme));
}
