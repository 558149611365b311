import { randomUUID } from "node:crypto";
import { z } from "zod";
import { lowerAscii } from "@/server/platform/addresses";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { isJsonObject, type Json } from "@/server/platform/json";
import type { Api } from "../api";
import { defineProvider, tool } from "../define-provider";
import { at, keep, listAt, pick, textAt, type Shape } from "../shape";
import { eventTime, gapsIn, timeZone, toEventTimes } from "../support/event-times";
import { diagnoseGoogle, googleOauth, googlePage, googleScopes, pageQuery } from "../support/google";
import { identifier, instant, updateInput } from "../support/inputs";
import { oneLine } from "../support/one-line";
import { pageFields, type Page } from "../support/pages";
import { addressList } from "../support/recipients";
import { compact, unlessEmpty } from "../support/results";
import { isoTime } from "../support/times";

const toReadCalendars = googleScopes("calendar.readonly", "calendar");
const toReadEvents = googleScopes("calendar.readonly", "calendar.events.readonly", "calendar.events", "calendar");
const toWrite = googleScopes("calendar.events", "calendar");

const calendar_id = identifier.default("primary").describe("From google_calendar_list_calendars.");
const oneEvent = {
  calendar_id,
  event_id: identifier.describe("An occurrence's `id`, or its `recurring_event_id` for the whole series."),
};
const notify = z.boolean().default(true).describe("Have Google email the attendees.");
const listFields = {
  time_min: instant.optional().describe("Only events that end after this time. A bare date is midnight UTC."),
  time_max: instant.optional().describe("Only events that start before this time."),
  time_zone: timeZone.optional().describe("For the times in the result. The default is the calendar's."),
  ...pageFields(25, 250),
};
const timeFields = {
  start: eventTime.describe(
    "2027-03-01T09:00:00+01:00, with no offset if `time_zone` is given, or a date for all day.",
  ),
  end: eventTime.describe("Like `start`. An all-day event ends on the day after its last."),
  time_zone: timeZone.optional().describe("Such as Europe/Paris."),
};
const textFields = {
  title: oneLine(1024).min(1),
  // Google cuts a longer one without a word.
  description: z.string().max(8192),
  location: z.string().max(1024),
};

const calendar = {
  ...keep("id", "description", "primary"),
  name: (entry) => at(entry, "summaryOverride") ?? at(entry, "summary"),
  time_zone: "timeZone",
  access_role: "accessRole",
} satisfies Shape;

const attendeesOf = (event: Json) => listAt(event, "attendees").filter(isJsonObject);
const addressOf = (attendee: Json) => lowerAscii(textAt(attendee, "email") ?? "");
const timeAt = (edge: string) => (event: Json) => at(event, `${edge}.dateTime`) ?? at(event, `${edge}.date`);

const eventRow = {
  id: "id",
  title: "summary",
  start: timeAt("start"),
  end: timeAt("end"),
  ...keep("location", "status"),
  organizer: "organizer.email",
  attendee_count: (event) => attendeesOf(event).length || undefined,
  my_response: (event) => attendeesOf(event).find(({ self }) => self)?.responseStatus,
  meeting_url: (event) => at(event, "hangoutLink") ?? at(event, "conferenceData.entryPoints[0].uri"),
  recurring_event_id: "recurringEventId",
  recurrence: "recurrence",
} satisfies Shape;

const wholeEvent = {
  ...eventRow,
  time_zone: "start.timeZone",
  ...keep("description", "visibility"),
  attendees: [
    "attendees",
    { ...keep("email", "optional", "resource"), name: "displayName", response: "responseStatus" },
  ],
  attendees_omitted: "attendeesOmitted",
  attachments: ["attachments", { title: "title", url: "fileUrl" }],
  url: "htmlLink",
} satisfies Shape;

const eventPage = googlePage("events", "items", eventRow);

const listQuery = (args: Page & { time_min?: string; time_max?: string; time_zone?: string }) => ({
  timeMin: args.time_min,
  timeMax: args.time_max,
  timeZone: args.time_zone,
  ...pageQuery(args),
});

const notices = (args: { notify: boolean }) => ({ sendUpdates: args.notify ? "all" : "none" });

/** Google replaces a list as a whole, so a change is made from the event as it is, and only if it still is so. */
async function changeEvent(api: Api, args: { notify: boolean }, changesTo: (event: Json) => object) {
  const route = "/calendars/{calendar_id}/events/{event_id}";
  const event = await api.json(`GET ${route}`);
  const etag = textAt(event, "etag");
  const parts = { query: notices(args), json: changesTo(event), headers: etag ? { "if-match": etag } : undefined };
  return { result: pick(await api.json(`PATCH ${route}`, parts), wholeEvent) };
}

/** New text reaches everyone on the event, so a policy on `attendees` has to see them all. */
function requireNamed(event: Json, named: string[]): void {
  const readers = attendeesOf(event).filter(({ self, resource }) => !self && !resource);
  const missing = readers.map(addressOf).filter((address) => !named.includes(address));
  if (missing.length > 0)
    throw invalidArgument("attendees", `must name everyone who will see the new text. Add ${missing.join(", ")}`);
}

function describeAvailability(reply: Json, range: { time_min: string; time_max: string; min_minutes: number }): Json {
  const entriesAt = (path: string) => {
    const found = at(reply, path);
    return isJsonObject(found) ? Object.entries(found) : [];
  };
  const unknown = [...entriesAt("calendars"), ...entriesAt("groups")].flatMap(([id, entry]) =>
    listAt(entry, "errors").map((error) => compact({ id, reason: at(error, "reason") })),
  );
  const known = entriesAt("calendars").filter(([, entry]) => listAt(entry, "errors").length === 0);
  const calendars = known.map(([id, entry]) => ({ id, busy: listAt(entry, "busy") }));
  const spanOf = (start = "", end = "") => ({ start: Date.parse(start), end: Date.parse(end) });
  const busy = calendars.flatMap((one) => one.busy.map((span) => spanOf(textAt(span, "start"), textAt(span, "end"))));
  const free = gapsIn(spanOf(range.time_min, range.time_max), busy)
    .filter(({ start, end }) => end - start >= range.min_minutes * 60_000)
    .map(({ start, end }) => compact({ start: isoTime(start), end: isoTime(end) }));
  return compact({ calendars, unknown: unlessEmpty(unknown), free: unknown.length > 0 ? null : free });
}

export default defineProvider({
  name: "google_calendar",
  displayName: "Google Calendar",
  summary: "See schedules, find free time, and create or change events.",
  logo: "logos:google-calendar",
  baseUrl: "https://www.googleapis.com/calendar/v3",
  auth: { oauth: googleOauth("Google Calendar API", googleScopes("calendar.readonly", "calendar.events")) },
  // The primary calendar's id is its owner's address.
  probe: { action: "get_calendar", connectedAs: "id" },
  diagnose: diagnoseGoogle,
  tools: [
    tool({
      action: "list_calendars",
      description: "List the calendars that the connected account has, with their ids and its access to each.",
      effect: "read",
      scopes: toReadCalendars,
      input: z.strictObject(pageFields(100, 250)),
      request: "GET /users/me/calendarList",
      send: (args) => ({ query: pageQuery(args) }),
      result: googlePage("calendars", "items", calendar),
    }),
    tool({
      action: "get_calendar",
      description: "Show one calendar's name and time zone. The primary calendar's id is the account's email address.",
      effect: "read",
      scopes: toReadCalendars,
      input: z.strictObject({ calendar_id }),
      request: "GET /users/me/calendarList/{calendar_id}",
      result: calendar,
    }),
    tool({
      action: "list_events",
      description:
        "List the agenda: upcoming meetings and events in order of time, from today (UTC) unless `time_min` is given.",
      effect: "read",
      scopes: toReadEvents,
      input: z.strictObject({ calendar_id, ...listFields }),
      request: "GET /calendars/{calendar_id}/events",
      // Not from this moment: each page must be asked for with the same range.
      send: ({ time_min = `${new Date().toISOString().slice(0, 10)}T00:00:00Z`, ...args }) => ({
        query: { singleEvents: true, orderBy: "startTime", ...listQuery({ time_min, ...args }) },
      }),
      result: eventPage,
    }),
    tool({
      action: "search_events",
      description:
        "Find past or future events by words in their title, description, place or attendees. A series comes once.",
      effect: "read",
      scopes: toReadEvents,
      input: z.strictObject({ query: z.string().trim().min(1).max(2000), calendar_id, ...listFields }),
      request: "GET /calendars/{calendar_id}/events",
      send: (args) => ({ query: { q: args.query, ...listQuery(args) } }),
      result: eventPage,
    }),
    tool({
      action: "get_event",
      description: "Read one event, with its description, its attendees and their answers.",
      effect: "read",
      scopes: toReadEvents,
      input: z.strictObject(oneEvent),
      request: "GET /calendars/{calendar_id}/events/{event_id}",
      result: wholeEvent,
    }),
    tool({
      action: "list_occurrences",
      description: "List the occurrences of a recurring event, each with the id that changes it alone.",
      effect: "read",
      scopes: toReadEvents,
      input: z.strictObject({ calendar_id, event_id: identifier.describe("The series' id."), ...listFields }),
      request: "GET /calendars/{calendar_id}/events/{event_id}/instances",
      send: (args) => ({ query: listQuery(args) }),
      result: eventPage,
    }),
    tool({
      action: "find_free_time",
      description:
        "Check availability: when each person is busy, and when all are free, in UTC and nights included. " +
        "`free` is null if any calendar is `unknown`.",
      effect: "read",
      scopes: toReadCalendars,
      input: z.strictObject({
        calendar_ids: z
          .array(identifier)
          .min(1)
          .max(50)
          .default(["primary"])
          .describe("Email addresses or calendar ids."),
        time_min: instant.describe("Such as 2027-03-01T09:00:00+01:00."),
        time_max: instant,
        min_minutes: z.int().min(1).default(30).describe("The shortest free span to list."),
      }),
      request: "POST /freeBusy",
      send: (args) => ({
        json: { timeMin: args.time_min, timeMax: args.time_max, items: args.calendar_ids.map((id) => ({ id })) },
      }),
      result: (reply, { args }) => describeAvailability(reply, args),
    }),
    tool({
      action: "create_event",
      description: "Schedule or book a meeting, appointment or other event, and invite its attendees.",
      effect: "write",
      scopes: toWrite,
      input: z
        .strictObject({
          calendar_id,
          title: textFields.title,
          ...timeFields,
          description: textFields.description.optional(),
          location: textFields.location.optional(),
          attendees: addressList.optional().describe("Email addresses."),
          recurrence: z
            .array(oneLine(2000).regex(/^(RRULE|EXRULE|RDATE|EXDATE)[:;]/))
            .min(1)
            .max(20)
            .optional()
            .describe("Such as RRULE:FREQ=WEEKLY;BYDAY=MO;COUNT=10. Needs `time_zone`."),
          add_meet_link: z.boolean().default(false),
          notify,
        })
        .refine(({ recurrence, time_zone, start }) => !recurrence || Boolean(time_zone ?? start.date), {
          path: ["time_zone"],
          error: "is required for an event that recurs",
        }),
      request: "POST /calendars/{calendar_id}/events",
      send: ({ title, description, location, attendees, recurrence, add_meet_link, ...args }) => ({
        query: { ...notices(args), conferenceDataVersion: add_meet_link ? 1 : undefined },
        json: {
          ...{ summary: title, description, location, recurrence, ...toEventTimes(args) },
          attendees: attendees?.map((email) => ({ email })),
          conferenceData: add_meet_link
            ? { createRequest: { requestId: randomUUID(), conferenceSolutionKey: { type: "hangoutsMeet" } } }
            : undefined,
        },
      }),
      result: wholeEvent,
    }),
    tool({
      action: "update_event",
      description:
        "Invite more people to an event, or change its title, description or location. What is not given stays. " +
        "For its time, use google_calendar_reschedule_event.",
      effect: "write",
      scopes: toWrite,
      input: updateInput(
        { ...oneEvent, notify },
        {
          ...textFields,
          attendees: addressList.describe(
            "Email addresses to add; nobody is removed. With new text, also name all who are invited already.",
          ),
        },
      ),
      run: (api, { title, description, location, attendees = [], ...args }) =>
        changeEvent(api, args, (event) => {
          if ((title ?? description ?? location) !== undefined) requireNamed(event, attendees);
          const present = new Set(attendeesOf(event).map(addressOf));
          const added = attendees.filter((address) => !present.has(address)).map((email) => ({ email }));
          const all = added.length > 0 ? [...attendeesOf(event), ...added] : undefined;
          return { summary: title, description, location, attendees: all };
        }),
    }),
    tool({
      action: "reschedule_event",
      description: "Move a meeting or event to another time.",
      effect: "write",
      scopes: toWrite,
      input: z.strictObject({ ...oneEvent, ...timeFields, notify }),
      run: (api, args) => changeEvent(api, args, (event) => toEventTimes(args, event)),
    }),
    tool({
      action: "remove_attendees",
      description: "Take people off an event. The others stay, with their answers.",
      effect: "write",
      scopes: toWrite,
      input: z.strictObject({ ...oneEvent, attendees: addressList.describe("Email addresses."), notify }),
      run: (api, args) =>
        changeEvent(api, args, (event) => {
          const present = attendeesOf(event).map(addressOf);
          const absent = args.attendees.filter((address) => !present.includes(address));
          if (absent.length > 0) throw invalidArgument("attendees", `names ${absent.join(", ")}, not on this event`);
          return { attendees: attendeesOf(event).filter((attendee) => !args.attendees.includes(addressOf(attendee))) };
        }),
    }),
    tool({
      action: "respond_to_event",
      description: "Accept or decline an invitation (RSVP).",
      effect: "write",
      scopes: toWrite,
      input: z.strictObject({ ...oneEvent, response: z.enum(["accepted", "declined", "tentative"]), notify }),
      run: (api, args) =>
        changeEvent(api, args, (event) => {
          const attendees = attendeesOf(event);
          if (!attendees.some(({ self }) => self))
            throw invalidArgument("event_id", "names an event that this calendar is not invited to");
          return { attendees: attendees.map((one) => (one.self ? { ...one, responseStatus: args.response } : one)) };
        }),
    }),
    tool({
      action: "move_event",
      description: "Move an event to another calendar, which becomes its organizer.",
      effect: "write",
      scopes: toWrite,
      input: z.strictObject({ ...oneEvent, destination_calendar_id: identifier, notify }),
      request: "POST /calendars/{calendar_id}/events/{event_id}/move",
      send: (args) => ({ query: { destination: args.destination_calendar_id, ...notices(args) } }),
      result: wholeEvent,
    }),
    tool({
      action: "delete_event",
      description: "Cancel a meeting or delete an event: for everyone, if the account organizes it.",
      effect: "write",
      scopes: toWrite,
      input: z.strictObject({ ...oneEvent, notify }),
      request: "DELETE /calendars/{calendar_id}/events/{event_id}",
      send: (args) => ({ query: notices(args) }),
      result: (_reply, { args }) => ({ id: args.event_id, deleted: true }),
    }),
  ],
});
