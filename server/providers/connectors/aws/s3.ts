import {
  GetObjectCommand,
  HeadObjectCommand,
  ListBucketsCommand,
  ListObjectsV2Command,
  S3Client,
} from "@aws-sdk/client-s3";
import { z } from "zod";
import { asBuffer } from "@/server/platform/bytes";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { matching } from "../../builtin/support/inputs";
import { toAttachment } from "../../openapi/call/read-reply";
import { essenceOf } from "../../openapi/media-type";
import { toolsFor, type Connector } from "../connector";
import { clientSettings, until } from "./client-settings";
import { explainAwsError, proveKey } from "./failures";
import { cursorField, readPages, toJson } from "./pages";
import { wholeCharacters } from "./whole-characters";

const tool = toolsFor<S3Client>();

const [usualBytes, mostBytes] = [32 * 1024, 10 * 2 ** 20];

const bucket = matching(/^[a-z\d][\w.-]{1,253}[a-z\d]$/i, "must be a bucket's name, without s3:// or a path");
const key = z.string().min(1).max(1024).describe("The object's whole path in the bucket.");

const tools = [
  tool({
    action: "list_buckets",
    description: "List the account's S3 buckets.",
    effect: "read",
    input: z.strictObject({ cursor: cursorField }),
    rows: true,
    run: (client, { cursor }, bounds) =>
      readPages("buckets", { cursor, pageSize: 1000 }, bounds, async (MaxBuckets, ContinuationToken) => {
        const page = await client.send(
          new ListBucketsCommand({ MaxBuckets, ContinuationToken }),
          until(bounds.deadline),
        );
        const rows = page.Buckets?.map((one) => ({
          name: one.Name,
          region: one.BucketRegion,
          created_at: one.CreationDate,
        }));
        return [rows, page.ContinuationToken];
      }),
  }),
  tool({
    action: "list_objects",
    description: "List the files and folders of an S3 bucket under a prefix.",
    effect: "read",
    input: z.strictObject({
      bucket,
      prefix: z.string().max(1024).optional().describe("Such as logs/2027/."),
      recursive: z.boolean().default(false).describe("List the folders' files in place of the folders."),
      cursor: cursorField,
    }),
    rows: true,
    run: (client, { bucket: Bucket, prefix: Prefix, recursive, cursor }, bounds) =>
      readPages("objects", { cursor, pageSize: 1000 }, bounds, async (MaxKeys, ContinuationToken) => {
        const input = { Bucket, Prefix, MaxKeys, ContinuationToken, Delimiter: recursive ? undefined : "/" };
        const page = await client.send(new ListObjectsV2Command(input), until(bounds.deadline));
        const folders = page.CommonPrefixes?.map((one) => ({ folder: one.Prefix })) ?? [];
        const files =
          page.Contents?.map((one) => ({ key: one.Key, size_bytes: one.Size, modified_at: one.LastModified })) ?? [];
        return [[...folders, ...files], page.NextContinuationToken];
      }),
  }),
  tool({
    action: "describe_object",
    description: "Get an S3 object's size, type, age, version and metadata, without its content.",
    effect: "read",
    input: z.strictObject({ bucket, key }),
    async run(client, { bucket: Bucket, key: Key }, { deadline }) {
      const head = await client.send(new HeadObjectCommand({ Bucket, Key }), until(deadline));
      const result = toJson({
        ...{
          size_bytes: head.ContentLength,
          media_type: head.ContentType,
          modified_at: head.LastModified,
          etag: head.ETag,
        },
        ...{ version_id: head.VersionId, storage_class: head.StorageClass ?? "STANDARD", metadata: head.Metadata },
      });
      return { result };
    },
  }),
  tool({
    action: "get_object",
    description: "Read an S3 object, a part at a time. Text comes as `text`, and other bytes as an attachment.",
    effect: "read",
    input: z.strictObject({
      bucket,
      key,
      offset: z.int().default(0).describe("The first byte. A negative one counts from the end."),
      max_bytes: z.int().min(4).max(mostBytes).default(usualBytes),
    }),
    async run(client, { bucket: Bucket, key: Key, offset: asked, max_bytes }, { deadline }) {
      const head = await client.send(new HeadObjectCommand({ Bucket, Key }), until(deadline));
      const { ContentLength: size = 0, ContentType: media_type = "application/octet-stream", ETag: IfMatch } = head;
      if (asked > size) throw invalidArgument("offset", `must be at most ${size}, the object's size`);
      const start = asked < 0 ? Math.max(0, size + asked) : asked;
      const end = Math.min(size, start + max_bytes);
      let bytes: Buffer = Buffer.alloc(0);
      if (start < end) {
        // Without the override, a part of a compressed object would be unpacked on its way here.
        const input = { Bucket, Key, IfMatch, Range: `bytes=${start}-${end - 1}`, ResponseContentEncoding: "identity" };
        const { Body } = await client.send(new GetObjectCommand(input), until(deadline));
        bytes = asBuffer((await Body?.transformToByteArray()) ?? bytes);
      }
      const part = wholeCharacters(bytes, { isCutAtStart: start > 0 && asked < 0, isCutAtEnd: end < size });
      const next = start + (part?.end ?? bytes.length);
      const about = { media_type, size_bytes: size, offset: start + (part?.start ?? 0), has_more: next < size };
      const result = { ...about, ...(next < size && { next_offset: next }) };
      if (part) return { result: { ...result, text: part.text } };
      const partType = bytes.length === size ? essenceOf(media_type) : "application/octet-stream";
      return { result, attachments: [toAttachment(partType, bytes.toString("base64"))] };
    },
  }),
];

export const connector: Connector<S3Client> = {
  open: (site) =>
    new S3Client({
      ...clientSettings(site),
      // One origin for all buckets, since the credential and the address guard's mark are bound to it.
      forcePathStyle: true,
      disableS3ExpressSessionAuth: true,
      useArnRegion: false,
      requestChecksumCalculation: "WHEN_REQUIRED",
      responseChecksumValidation: "WHEN_REQUIRED",
    }),
  close: (client) => client.destroy(),
  test: (client, deadline) =>
    proveKey(client.send(new ListBucketsCommand({ MaxBuckets: 1 }), until(deadline)), "s3:ListAllMyBuckets"),
  explain: explainAwsError,
  tools,
};
