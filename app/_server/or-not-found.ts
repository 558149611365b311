import { notFound } from "next/navigation";
import { failureOf } from "@/components/api/failure";

// What the address names is missing, malformed, or hidden from this member.
const missingCodes = [
  "NOT_FOUND",
  "TOOL_NOT_FOUND",
  "TOOL_SUNSET",
  "INVALID_SERVICE",
  "INVALID_ARGUMENTS",
  "PERMISSION_DENIED",
];

/** For the query that loads what a page is about. */
export async function orNotFound<Data>(loading: Promise<Data>): Promise<Data> {
  try {
    return await loading;
  } catch (error) {
    if (missingCodes.includes(failureOf(error).code)) notFound();
    throw error;
  }
}
