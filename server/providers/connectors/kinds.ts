// Pure data, which the dashboard imports too.

/** What is known of a kind of system without loading its driver. */
export interface KindOfSystem {
  title: string;
  /** An Iconify name, from `logos` or `simple-icons`. */
  logo: string;
  /** What its addresses start with. Any but `http` and `https` tells the kind. */
  schemes: string[];
  example: string;
  /** Where an address names no port. */
  port?: number;
  /** The types of `auth` that it takes, which stand in for the address's own user name and password. */
  auth: ("basic" | "bearer" | "api_key" | "headers")[];
  /** What a `basic` credential's two parts are called, if not a user name and a password. */
  loginLabels?: [string, string];
  /** What its access policy can set beside `max_rows` and `writes`. */
  restricts?: ("tables" | "masked_columns")[];
  /** A cluster tells its clients of its members, so `allow_private_network` covers more than the address's hosts. */
  namesItsHosts?: true;
  /** It has the three database tools and no others, until its policy allows writes. */
  isDatabase?: true;
}

const web = ["https", "http"];
const database = {
  auth: ["basic"],
  restricts: ["tables", "masked_columns"],
  isDatabase: true,
} satisfies Partial<KindOfSystem>;

const aws = {
  schemes: web,
  auth: ["basic"],
  loginLabels: ["Access key ID", "Secret access key"],
} satisfies Partial<KindOfSystem>;

const kinds = {
  postgresql: {
    title: "PostgreSQL",
    logo: "logos:postgresql",
    schemes: ["postgresql", "postgres"],
    example: "postgresql://reader:password@db.example.com:5432/shop",
    port: 5432,
    ...database,
  },
  mysql: {
    title: "MySQL",
    logo: "logos:mysql-icon",
    schemes: ["mysql", "mariadb"],
    example: "mysql://reader:password@db.example.com:3306/shop",
    port: 3306,
    ...database,
  },
  clickhouse: {
    title: "ClickHouse",
    logo: "simple-icons:clickhouse",
    schemes: [...web, "clickhouse"],
    example: "https://reader:password@clickhouse.example.com:8443/events",
    ...database,
    restricts: undefined,
  },
  mongodb: {
    title: "MongoDB",
    logo: "logos:mongodb-icon",
    schemes: ["mongodb", "mongodb+srv"],
    example: "mongodb+srv://reader:password@cluster.example.com/shop",
    port: 27017,
    namesItsHosts: true,
    restricts: ["tables", "masked_columns"],
    auth: ["basic"],
  },
  redis: {
    title: "Redis",
    logo: "logos:redis",
    schemes: ["redis", "rediss"],
    example: "rediss://default:password@cache.example.com:6379/0",
    port: 6379,
    auth: ["basic"],
  },
  kafka: {
    title: "Kafka",
    logo: "simple-icons:apachekafka",
    schemes: ["kafka", "kafkas"],
    example: "kafka://broker1.example.com:9092,broker2.example.com:9092",
    port: 9092,
    namesItsHosts: true,
    auth: ["basic"],
  },
  kubernetes: {
    title: "Kubernetes",
    logo: "logos:kubernetes",
    schemes: web,
    example: "https://cluster.example.com:6443",
    auth: ["bearer"],
  },
  prometheus: {
    title: "Prometheus",
    logo: "logos:prometheus",
    schemes: web,
    example: "https://prometheus.example.com",
    auth: ["bearer", "basic", "headers"],
  },
  grafana: {
    title: "Grafana",
    logo: "logos:grafana",
    schemes: web,
    example: "https://grafana.example.com",
    auth: ["bearer", "basic", "headers"],
  },
  dynamodb: {
    title: "AWS DynamoDB",
    logo: "logos:aws-dynamodb",
    example: "https://dynamodb.eu-west-1.amazonaws.com",
    ...aws,
  },
  lambda: {
    title: "AWS Lambda",
    logo: "logos:aws-lambda",
    example: "https://lambda.eu-west-1.amazonaws.com",
    ...aws,
  },
  s3: {
    title: "AWS S3",
    logo: "logos:aws-s3",
    example: "https://s3.eu-west-1.amazonaws.com",
    ...aws,
  },
  cloudwatch_logs: {
    title: "AWS CloudWatch Logs",
    logo: "logos:aws-cloudwatch",
    example: "https://logs.eu-west-1.amazonaws.com",
    ...aws,
  },
} satisfies Record<string, KindOfSystem>;

export type ConnectorKind = keyof typeof kinds;
export const connectorKinds: Record<ConnectorKind, KindOfSystem> = kinds;
export const connectorKindNames = Object.keys(kinds) as [ConnectorKind, ...ConnectorKind[]];

export const isConnectorKind = (kind: string): kind is ConnectorKind => Object.hasOwn(kinds, kind);

export function kindOfScheme(scheme: string): ConnectorKind | undefined {
  return web.includes(scheme) ? undefined : connectorKindNames.find((kind) => kinds[kind].schemes.includes(scheme));
}
