import { useViewer } from "@/components/shell/viewer";
import { TextLink } from "@/components/ui/text-link";

/** Plain text for a viewer who may not open the member's page. */
export function MemberLink({ id, name }: { id: string; name: string }) {
  return useViewer().may("members:Read") ? <TextLink href={`/members/${id}`}>{name}</TextLink> : name;
}
