// The messages of the commits that the queue makes of agents' work. They are the agents' own words.
import { oneLine, unique } from "../../core/text.ts";
import type { Plan } from "../../intents/plan.ts";
import type { MasterClient } from "../../protocol/client.ts";
import type { Entry } from "./entry.ts";

const LONGEST_SUBJECT = 100;

/** The first plan's summary is the subject. Its steps and any later plans are the body. */
export function commitMessage(plans: Plan[], branch: string): string {
  const [first, ...later] = plans;
  if (!first) return `Commit the work on ${branch}\n`;
  const subject = oneLine(first.summary, LONGEST_SUBJECT);
  const paragraphs = [
    subject,
    subject === oneLine(first.summary) ? "" : first.summary,
    bullets(first.steps),
    ...later.flatMap(({ summary, steps }) => [summary, bullets(steps)]),
  ];
  return `${unique(paragraphs.filter(Boolean)).join("\n\n")}\n`;
}

/** The message of the one commit that these entries' commits become. Undefined if they are not to be squashed. */
export async function squashMessage(
  master: MasterClient,
  entries: Entry[],
  messages: string[],
): Promise<string | undefined> {
  if (!entries.every(({ terms }) => terms.squash)) return undefined;
  const plans = await plansOf(
    master,
    entries.flatMap(({ intents }) => intents),
  );
  const heading = messages.length === 1 || plans.length === 0 ? [] : [commitMessage(plans, "")];
  const paragraphs = unique([...heading, ...messages].map((message) => message.trim()));
  return `${paragraphs.join("\n\n") || `Land ${entries.map(({ branch }) => branch).join(", ")}`}\n`;
}

export async function plansOf(master: MasterClient, intents: string[]): Promise<Plan[]> {
  const found = await Promise.all(
    intents.map((idPrefix) => master.request("status", { idPrefix, all: true })),
  );
  return found.flat().map(({ plan }) => plan);
}

function bullets(steps: string[]): string {
  return steps.map((step) => `- ${step}`).join("\n");
}
