import { afterAll, expect, test } from "vitest";
import { startLocalServer } from "@/test/support/local-server";
import { startScene } from "@/test/support/scene";
import { readEndpoint } from "./client-settings";

const ownKey = {
  AWS_ACCESS_KEY_ID: "AKIAGATEWAYSOWN",
  AWS_SECRET_ACCESS_KEY: "own",
  AWS_EC2_METADATA_DISABLED: "true",
};
const scene = await startScene({ env: { ...ownKey, AWS_MAX_ATTEMPTS: "5", AWS_USE_FIPS_ENDPOINT: "true" } });

let answer: [status: number, headers: object, body: object] = [200, {}, {}];
const aws = await startLocalServer((_seen, response) => {
  const [status, headers, body] = answer;
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
});
afterAll(() => aws.stop());

const service = { kind: "lambda", url: aws.origin, allow_private_network: true, access_policy: { writes: "allowed" } };
const auth = { type: "basic", username: "AKIAOFTHESERVICE", password: "the-service-own-secret" };
await scene.created("POST /services", { ...service, name: "lambda", auth });

async function invoke(...given: typeof answer) {
  answer = given;
  aws.requests.length = 0;
  const { body } = await scene.admin("POST /tools/call/lambda_invoke", { arguments: { function_name: "resize" } });
  expect(aws.requests).toHaveLength(1);
  return body.error;
}

test("the gateway's own AWS key is never used", async () => {
  const { body } = await scene.admin("POST /services", { ...service, name: "keyless" });
  expect(body.error.message).toContain("access key");
  expect(aws.requests.map(({ headers }) => headers.authorization)).toEqual([expect.stringContaining(auth.username)]);
});

test("a failed write is sent once, and says whose fault it is", async () => {
  const named = (type: string) => ({ "x-amzn-errortype": type });
  expect(await invoke(500, named("ServiceException"), {})).toMatchObject({
    fault: "upstream",
    details: { sent: true },
  });
  expect(await invoke(404, named("ResourceNotFoundException"), {})).toMatchObject({ fault: "caller" });
  const failed = await invoke(200, { "x-amz-function-error": "Unhandled" }, { errorMessage: "No such size" });
  expect(failed.details).toMatchObject({ sent: true, payload: { errorMessage: "No such size" } });
  expect(await invoke(429, named("TooManyRequestsException"), {})).toMatchObject({ code: "UPSTREAM_RATE_LIMITED" });
});

test.each([
  ["https://dynamodb.eu-west-1.amazonaws.com", "eu-west-1"],
  ["https://s3-ap-southeast-2.amazonaws.com/", "ap-southeast-2"],
  ["https://logs-fips.us-gov-west-1.amazonaws.com", "us-gov-west-1"],
  ["https://lambda.cn-north-1.amazonaws.com.cn", "cn-north-1"],
  ["https://vpce-1a-b.logs.eu-north-1.vpce.amazonaws.com", "eu-north-1"],
  ["https://s3.amazonaws.com", "us-east-1"],
  ["https://storage.example.com?region=AUTO", "auto"],
])("%s is in %s", (address, region) => {
  expect(readEndpoint(address).region).toBe(region);
});

test.each([
  "https://logs.s3.eu-west-1.amazonaws.com",
  "https://logs.s3.amazonaws.com",
  "https://s3.amazonaws.com/logs",
])("%s names a bucket, and is refused", (address) => {
  expect(() => readEndpoint(address)).toThrow("no path or bucket");
});
