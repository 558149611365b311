import { formatCount } from "@/components/ui/format";

export function describeInheritedLimits(name: string, count: number): string {
  return `${name} starts with ${formatCount(count, "limit")} copied from your own denials and policies. Only an owner can lift those.`;
}
