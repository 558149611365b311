import { answersOk, startProgram } from "./program";

export const awsKey = { id: "AKIATOOLGATETESTKEY1", secret: "aws/own+secret-of-forty-characters-00000" };

/** A real S3 server, which checks signatures. */
export function startMinio() {
  return startProgram({
    program: "minio",
    args: ({ port }) => ["server", "--quiet", "--address", `127.0.0.1:${port}`, "data"],
    env: {
      ...{ MINIO_ROOT_USER: awsKey.id, MINIO_ROOT_PASSWORD: awsKey.secret },
      ...{ MINIO_BROWSER: "off", MINIO_UPDATE: "off", MINIO_CALLHOME_ENABLE: "off", MINIO_CI_CD: "on" },
    },
    isReady: ({ port }) => answersOk(`http://127.0.0.1:${port}/minio/health/cluster`),
  });
}

/** An emulator of AWS's APIs. */
export function startMoto() {
  return startProgram({
    program: "moto_server",
    args: ({ port }) => ["--host", "127.0.0.1", "--port", String(port)],
    env: { AWS_EC2_METADATA_DISABLED: "true" },
    isReady: ({ port }) => answersOk(`http://127.0.0.1:${port}/moto-api/data.json`),
  });
}
