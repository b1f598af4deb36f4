// The kinds of case, what staff can answer to each, and how a case can end.

import { badge } from "./values.js";
import { say } from "./words.js";

export const KINDS = {
  review: {
    name: "Review",
    tone: "warn",
    advice: "Approval covers these arguments only. The rules run again before the write.",
    answers: [
      { label: "Approve", route: "review", verdict: { approve: true }, look: "primary" },
      { label: "Reject", route: "review", verdict: { approve: false } },
    ],
  },
  unknown_outcome: {
    name: "Unknown outcome",
    tone: "bad",
    advice: "This write may or may not have taken place. Look in the backend before you answer.",
    answers: [
      { label: "It happened", route: "settle", verdict: { happened: true } },
      { label: "It did not happen", route: "settle", verdict: { happened: false } },
    ],
  },
  handoff: {
    name: "Handoff",
    tone: "plain",
    advice: "Hand the conversation back when you are done, and the assistant carries on.",
    answers: [{ label: "Hand back", route: "hand-back", verdict: {}, look: "primary" }],
  },
};

const ENDINGS = {
  approved: "Approved by {}",
  changed: "Approved on other terms by {}",
  rejected: "Rejected by {}",
  happened: "Recorded as done by {}",
  did_not_happen: "Recorded as not done by {}",
  taken_over: "Taken over by {}",
  handed_back: "Handed back by {}",
  withdrawn: "Withdrawn by the customer",
  expired: "Expired with no answer",
  resolved: "Resolved by the backend's own answer",
  replaced: "Replaced by a new case",
};

export const kindBadge = (kind) => badge(say(KINDS[kind].name), KINDS[kind].tone);
export const ended = (how, by) => say(ENDINGS[how], by);
