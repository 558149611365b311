import type { MouseEvent } from "react";
import type { Failure } from "@/components/api/failure";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";

interface AddServiceRefusalProps {
  failure: Failure;
  onAllowPrivateNetwork: (event: MouseEvent<HTMLButtonElement>) => void;
  onUseName: (event: MouseEvent<HTMLButtonElement>, name: string) => void;
}

/** Why the service can't be added, with the cure where there is one. */
export function AddServiceRefusal({
  failure: { code, message, details },
  onAllowPrivateNetwork,
  onUseName,
}: AddServiceRefusalProps) {
  const { me } = useViewer();

  if (code === "ADDRESS_NOT_ALLOWED" && details.reason === "private_network") {
    const offer = me.is_operator && <Button onClick={onAllowPrivateNetwork}>Allow private network</Button>;
    return (
      <Notice tone="warning" title="This address is on a private network" action={offer}>
        {offer
          ? "Toolgate keeps agents away from this machine and its network. As the operator, you can make an exception for this service."
          : "Only the operator of this instance can allow that. Ask them to add the service."}
      </Notice>
    );
  }

  const { suggested_name: suggested } = details;
  if (code === "CONFLICT" && typeof suggested === "string") {
    return (
      <Notice tone="warning" action={<Button onClick={(event) => onUseName(event, suggested)}>Use {suggested}</Button>}>
        {message}
      </Notice>
    );
  }

  return <Notice tone="danger">{message}</Notice>;
}
