import { toast } from "sonner";
import { Prose } from "@/components/ui/prose";
import { failureOf } from "./failure";

/** For a change made by one click, which has no form to show its failure in. */
export function toastFailure(error: unknown): void {
  toast.error(<Prose text={failureOf(error).message} />);
}
