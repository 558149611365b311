import { cookies } from "next/headers";
import { runningGateway } from "@/server/interfaces/dashboard/gateway-handle";

export async function isSignedIn(): Promise<boolean> {
  const gateway = runningGateway();
  const token = (await cookies()).get(gateway.sessionCookie.name)?.value;
  return token !== undefined && gateway.isSignedIn(token);
}
