import { expect, test } from "vitest";
import { withShortLines } from "@/test/support/short-lines";
import { startStandIn } from "@/test/support/stand-in";
import { testFailures, testRefusals, testTools } from "@/test/support/tool-cases";

const { probe, call } = await startStandIn("google_calendar", undefined, [
  // A patch clears a member with null, which the description can't say.
  /^PATCH .*: body\/(start|end)\/date(Time)? must be string/,
]);

const me = { email: "me@example.com", self: true, responseStatus: "needsAction" };
const guest = { email: "Guest@other.example", displayName: "Guest", responseStatus: "accepted" };
const room = { email: "room@resource.example", resource: true };
const [nine, ten] = ["2027-03-01T09:00:00+01:00", "2027-03-01T10:00:00+01:00"];
const event = {
  ...{
    id: "e1",
    etag: '"7"',
    summary: "Plan",
    status: "confirmed",
    description: "Agenda",
    htmlLink: "https://example.com/e1",
  },
  ...{ start: { dateTime: nine, timeZone: "Europe/Paris" }, end: { dateTime: ten, timeZone: "Europe/Paris" } },
  ...{ organizer: { email: "me@example.com" }, attendees: [me, guest, room], hangoutLink: "https://example.com/meet" },
};
const row = {
  ...{ id: "e1", title: "Plan", start: nine, end: ten, status: "confirmed", organizer: "me@example.com" },
  ...{ attendee_count: 3, my_response: "needsAction", meeting_url: "https://example.com/meet" },
};
const whole = {
  ...{ ...row, time_zone: "Europe/Paris", description: "Agenda", url: "https://example.com/e1" },
  attendees: [
    { email: me.email, response: "needsAction" },
    { email: guest.email, name: "Guest", response: "accepted" },
    room,
  ],
};
const entry = { id: "me@example.com", summary: "Mine", timeZone: "Europe/Paris", accessRole: "owner", primary: true };
const calendar = { id: "me@example.com", name: "Mine", time_zone: "Europe/Paris", access_role: "owner", primary: true };
const events = "/calendars/primary/events";
const change = (action, args, patch) => [
  action,
  { event_id: "e1", ...args },
  [
    [`GET ${events}/e1`, event],
    [`PATCH ${events}/e1?sendUpdates=all`, event, patch],
  ],
  whole,
];
const span = (start, end) => ({ start: `2027-03-01T${start}:00Z`, end: `2027-03-01T${end}:00Z` });
const range = { time_min: nine, time_max: "2027-03-01T16:00:00Z" };
const asked = { timeMin: "2027-03-01T08:00:00Z", timeMax: range.time_max };
const [mine, theirs] = [
  [span("07:00", "09:00"), span("12:00", "15:00")],
  [span("09:15", "10:00"), span("13:00", "14:00")],
];

testTools(withShortLines(call, "/calendar/v3"), [
  [
    "list_calendars",
    { cursor: "p1" },
    [["GET /users/me/calendarList?maxResults=100&pageToken=p1", { items: [entry], nextPageToken: "p2" }]],
    { calendars: [calendar], next_cursor: "p2" },
  ],
  ["get_calendar", {}, [["GET /users/me/calendarList/primary", entry]], calendar],
  [
    "list_events",
    {
      calendar_id: "en#holiday@example.com",
      time_min: nine,
      time_max: "2027-03-02",
      time_zone: "Asia/Tokyo",
      limit: 5,
      cursor: "p1",
    },
    [
      [
        "GET /calendars/en#holiday@example.com/events?singleEvents=true&orderBy=startTime&timeMin=2027-03-01T08:00:00Z&timeMax=2027-03-02T00:00:00Z&timeZone=Asia/Tokyo&maxResults=5&pageToken=p1",
        { items: [event] },
      ],
    ],
    { events: [row], next_cursor: null },
  ],
  [
    "search_events",
    { query: "plan" },
    [[`GET ${events}?q=plan&maxResults=25`, { items: [{ id: "e2", start: { date: "2027-03-01" } }] }]],
    { events: [{ id: "e2", start: "2027-03-01" }], next_cursor: null },
  ],
  ["get_event", { event_id: "e1" }, [[`GET ${events}/e1`, event]], whole],
  [
    "list_occurrences",
    { event_id: "e1", time_min: "2027-03-01" },
    [
      [
        `GET ${events}/e1/instances?timeMin=2027-03-01T00:00:00Z&maxResults=25`,
        { items: [{ id: "e1_1", recurringEventId: "e1" }] },
      ],
    ],
    { events: [{ id: "e1_1", recurring_event_id: "e1" }], next_cursor: null },
  ],
  [
    "find_free_time",
    { ...range, calendar_ids: ["primary", "a@example.com"] },
    [
      [
        "POST /freeBusy",
        { calendars: { primary: { busy: mine }, "a@example.com": { busy: theirs } } },
        { ...asked, items: [{ id: "primary" }, { id: "a@example.com" }] },
      ],
    ],
    {
      calendars: [
        { id: "primary", busy: mine },
        { id: "a@example.com", busy: theirs },
      ],
      free: [span("10:00", "12:00"), span("15:00", "16:00")],
    },
  ],
  [
    "find_free_time",
    range,
    [
      [
        "POST /freeBusy",
        { calendars: { primary: { busy: [], errors: [{ reason: "notFound" }] } } },
        { ...asked, items: [{ id: "primary" }] },
      ],
    ],
    { calendars: [], unknown: [{ id: "primary", reason: "notFound" }], free: null },
  ],
  [
    "create_event",
    {
      ...{
        title: "Plan",
        start: "2027-03-01 09:00",
        end: "2027-03-01T10:00",
        time_zone: "Europe/Paris",
        description: "Agenda",
        location: "Room 1",
      },
      ...{
        attendees: ["A <A@example.com>", "b@example.com"],
        recurrence: ["RRULE:FREQ=WEEKLY"],
        add_meet_link: true,
        notify: false,
      },
    },
    [
      [
        `POST ${events}?sendUpdates=none&conferenceDataVersion=1`,
        event,
        {
          ...{ summary: "Plan", description: "Agenda", location: "Room 1", recurrence: ["RRULE:FREQ=WEEKLY"] },
          start: { dateTime: "2027-03-01T09:00:00", timeZone: "Europe/Paris" },
          end: { dateTime: "2027-03-01T10:00:00", timeZone: "Europe/Paris" },
          attendees: [{ email: "a@example.com" }, { email: "b@example.com" }],
          conferenceData: {
            createRequest: { requestId: expect.any(String), conferenceSolutionKey: { type: "hangoutsMeet" } },
          },
        },
      ],
    ],
    whole,
  ],
  change(
    "update_event",
    { attendees: ["new@example.com"] },
    { attendees: [me, guest, room, { email: "new@example.com" }] },
  ),
  change(
    "update_event",
    { title: "New", description: "", attendees: ["guest@other.example"] },
    { summary: "New", description: "" },
  ),
  change(
    "reschedule_event",
    { start: "2027-03-02T09:00", end: "2027-03-02T10:00Z" },
    {
      start: { dateTime: "2027-03-02T09:00:00", timeZone: "Europe/Paris" },
      end: { dateTime: "2027-03-02T10:00:00Z", timeZone: "Europe/Paris" },
    },
  ),
  change(
    "reschedule_event",
    { start: "2027-03-02", end: "2027-03-03" },
    {
      start: { date: "2027-03-02", dateTime: null, timeZone: "Europe/Paris" },
      end: { date: "2027-03-03", dateTime: null, timeZone: "Europe/Paris" },
    },
  ),
  change("remove_attendees", { attendees: ["guest@other.example"] }, { attendees: [me, room] }),
  change(
    "respond_to_event",
    { response: "declined" },
    { attendees: [{ ...me, responseStatus: "declined" }, guest, room] },
  ),
  [
    "move_event",
    { event_id: "e1", destination_calendar_id: "team@example.com" },
    [[`POST ${events}/e1/move?destination=team@example.com&sendUpdates=all`, event]],
    whole,
  ],
  [
    "delete_event",
    { event_id: "e1" },
    [[`DELETE ${events}/e1?sendUpdates=all`, undefined]],
    { id: "e1", deleted: true },
  ],
]);

test("lists from the start of today by default", async () => {
  const { lines } = await call("list_events", {}, { body: {} });
  expect(lines[0]).toMatch(/timeMin=\d{4}-\d\d-\d\dT00:00:00Z&maxResults/);
});

test.each([
  ["update_event", { description: "Figures" }, "Add guest@other.example."],
  ["remove_attendees", { attendees: ["x@example.com"] }, "x@example.com, not on this event"],
])("%s changes nothing when the attendees are not the event's", async (action, args, says) => {
  const { error, lines } = await call(action, { event_id: "e1", ...args }, { body: event });
  expect(error).toMatchObject({ code: "INVALID_ARGUMENTS", message: expect.stringContaining(says) });
  expect(lines).toHaveLength(1);
});

test("a change to an event that has changed meanwhile is refused, and can be retried", async () => {
  const changed = { status: 412, body: { error: { message: "Precondition Failed" } } };
  const { error, sent } = await call(
    "respond_to_event",
    { event_id: "e1", response: "accepted" },
    { body: event },
    changed,
  );
  expect(sent[1].headers["if-match"]).toBe('"7"');
  expect(error).toMatchObject({ code: "UPSTREAM_ERROR", retryable: true });
});

const plan = { title: "Plan", start: nine, end: ten };

test("the probe names the account", async () => {
  expect(await probe({ body: entry })).toMatchObject({ status: "verified", connected_as: "me@example.com" });
});

testRefusals(call, [
  ["create_event", { ...plan, start: "2027-03-01T09:00" }, "`start` needs an offset"],
  ["create_event", { ...plan, start: "2027-02-30" }, "`start` must be a time such as"],
  ["create_event", { ...plan, end: "2027-03-02" }, "must be a date if `start` is one"],
  ["create_event", { ...plan, start: "2027-03-01", end: "2027-03-01" }, "the day after"],
  ["create_event", { ...plan, time_zone: "Paris" }, "must be a time zone"],
  ["create_event", { ...plan, recurrence: ["RRULE:FREQ=DAILY"] }, "`time_zone` is required"],
  ["create_event", { ...plan, attendees: ["a@example.com <x@other.example>"] }, "must hold only addresses"],
  ["update_event", { event_id: "e1" }, "must change one of"],
]);

const failure = (reason) => ({ status: 403, body: { error: { message: "Refused", errors: [{ reason }] } } });

testFailures(call, "create_event", plan, [
  ["a rate limit in a 403", failure("rateLimitExceeded"), { code: "UPSTREAM_RATE_LIMITED", fault: "upstream" }],
  ["the account's usage limit", failure("quotaExceeded"), { code: "UPSTREAM_PLAN_LIMIT", fault: "caller" }],
  ["a calendar that is read-only", failure("requiredAccessLevel"), { code: "UPSTREAM_ERROR", fault: "caller" }],
  [
    "a missing scope",
    failure("insufficientPermissions"),
    { code: "AUTH_REQUIRED", details: { missing_scopes: ["https://www.googleapis.com/auth/calendar.events"] } },
  ],
]);
