"use client";

import { useEffect } from "react";
import { resumeReturn } from "@/components/sso/long-return";

export default function ResumePage() {
  useEffect(resumeReturn, []);
  return null;
}
