import { deleteContextDocument, updateContext, updateOrganizationContext } from "./edit-operations";
import { getContext } from "./get-context";
import { getContextRevision, listContextRevisions, restoreContextRevision } from "./revision-operations";
import { setTimeZone } from "./set-time-zone";

export const contextOperations = [
  ...[getContext, updateContext, updateOrganizationContext, deleteContextDocument],
  ...[listContextRevisions, getContextRevision, restoreContextRevision, setTimeZone],
];
