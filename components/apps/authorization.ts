import type { Outputs } from "@/components/api/types";

export type Authorization = Outputs["get_authorization"];

/** What a person is asked about: a browser's request, or a device's code. */
export type ConsentSubject = { request: string } | { user_code: string };
