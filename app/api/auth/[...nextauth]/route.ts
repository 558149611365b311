import NextAuth from "next-auth";
import type { NextRequest } from "next/server";
import { authOptions } from "@/app/_server/auth-options";
import { runningGateway } from "@/server/interfaces/dashboard/gateway-handle";

function handleAuth(request: NextRequest, context: { params: Promise<{ nextauth: string[] }> }) {
  return NextAuth(request, context, authOptions(runningGateway())) as Promise<Response>;
}

export { handleAuth as GET, handleAuth as POST };
