/** A confirmation whose token goes to the client, and never to its model. */
export interface Ticket {
  callDigest: string;
  token: string;
}

/** What passes between a request's calls and a client that can put questions to its user. */
export interface Prompting {
  /** What the round before asked, whether or not it was answered. */
  asked?: Ticket[];
  /** Each is taken out by the call that it answers. */
  answers: (Ticket & { action: "accept" | "decline" | "cancel" })[];
  /** The calls add theirs. */
  questions: (Ticket & { message: string })[];
  /** Nothing may run in this round, since the request will be sent again. */
  onlyAsks?: boolean;
}
