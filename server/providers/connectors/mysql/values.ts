import mysql, { type FieldPacket } from "mysql2";
import type { Json } from "@/server/platform/json";
import { exactJson, exactNumber } from "../sql/rows";

const { Types } = mysql;
const binaryCharset = 63;

const numberTypes = new Map([
  [Types.TINY, "tinyint"],
  [Types.SHORT, "smallint"],
  [Types.INT24, "mediumint"],
  [Types.LONG, "int"],
  [Types.LONGLONG, "bigint"],
  [Types.DECIMAL, "decimal"],
  [Types.NEWDECIMAL, "decimal"],
  [Types.FLOAT, "float"],
  [Types.DOUBLE, "double"],
  [Types.YEAR, "year"],
]);
const timeTypes = new Map([
  [Types.DATE, "date"],
  [Types.TIME, "time"],
  [Types.DATETIME, "datetime"],
  [Types.TIMESTAMP, "timestamp"],
]);

/** A result column's type, and how to read its bytes. Times stay the text that the server wrote. */
export function readerOf(field: FieldPacket): { type: string; decode: (bytes: Buffer) => Json } {
  const { columnType = Types.NULL, characterSet, extendedFormat } = field;
  const [number, time] = [numberTypes.get(columnType), timeTypes.get(columnType)];
  if (number) return { type: number, decode: (bytes) => exactNumber(bytes.toString()) };
  if (columnType === Types.JSON || extendedFormat === "json")
    return { type: "json", decode: (bytes) => exactJson(bytes.toString()) };
  if (columnType === Types.BIT)
    return { type: "bit", decode: (bytes) => exactNumber(BigInt(`0x0${bytes.toString("hex")}`).toString()) };
  if (time || characterSet !== binaryCharset) return { type: time ?? "text", decode: (bytes) => bytes.toString() };
  return { type: columnType === Types.NULL ? "null" : "binary", decode: (bytes) => `0x${bytes.toString("hex")}` };
}
