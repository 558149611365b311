"use client";

import { useState, type ReactNode } from "react";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { AttachmentDialog } from "./attachment-dialog";
import { describeUse, mayAttachTo, type Attachment } from "./attachments";

/** `link` names the side of an attachment that the page isn't about. */
export function AttachmentList({
  attachments,
  link,
}: {
  attachments: Attachment[];
  link: (attachment: Attachment) => ReactNode;
}) {
  const t = useT();
  const { me } = useViewer();
  const [detaching, setDetaching] = useState<Attachment>();
  if (attachments.length === 0) return <p className="text-muted">{t("None.")}</p>;
  return (
    <>
      <ul className="divide-y rounded-lg border">
        {attachments.map((attachment) => (
          <li
            key={`${attachment.policy.policy_id} ${attachment.subject.id} ${attachment.use}`}
            className="flex h-10 items-center gap-2 px-3"
          >
            <span className="min-w-0 flex-1 truncate">{link(attachment)}</span>
            <Badge>{describeUse(t, attachment)}</Badge>
            {mayAttachTo(me, attachment.subject) && (
              <Button
                variant="ghost"
                className="-mr-2"
                aria-label={t("Detach {policy} from {subject}", {
                  policy: attachment.policy.name,
                  subject: attachment.subject.name,
                })}
                onClick={() => setDetaching(attachment)}
              >
                {t("Detach")}
              </Button>
            )}
          </li>
        ))}
      </ul>
      {detaching && (
        <AttachmentDialog attachment={detaching} attached={false} onClose={() => setDetaching(undefined)} />
      )}
    </>
  );
}
