import { decideAction, findRefusal } from "../../access/actions";
import type { Caller } from "../../identity/caller";

/** Whether the log would show them other members' calls. */
export const seesEveryCall = (caller: Caller): boolean =>
  decideAction(caller, "analytics:Logs").allowed && !findRefusal(caller, { scope: "admin", action: "analytics:Users" });
