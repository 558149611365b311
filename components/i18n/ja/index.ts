// Model-made, and not checked by a native speaker.
import cronstrue from "cronstrue";
import "cronstrue/locales/ja";
import type { Translation } from "../translate";
import activity from "./activity.json";
import common from "./common.json";
import people from "./people.json";
import services from "./services.json";
import workflows from "./workflows.json";

export default {
  messages: { ...common, ...services, ...workflows, ...people, ...activity },
  describeCron: (cron) =>
    cronstrue.toString(cron, { locale: "ja", use24HourTimeFormat: true, throwExceptionOnParseError: false }),
} satisfies Translation;
