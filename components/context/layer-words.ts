import { msg } from "@/components/i18n/message";

export const layerWords = {
  organization: {
    title: msg("Organization"),
    audience: msg("Every member's agents read these. Only admins edit them, and only in the dashboard."),
    create: msg("New organization document"),
  },
  personal: {
    title: msg("Personal"),
    audience: msg("Only you and your clients can read these."),
    create: msg("New personal document"),
  },
};
