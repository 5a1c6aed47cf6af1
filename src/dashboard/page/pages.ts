// The table of pages, in the sidebar's order.
import type { JSX } from "preact";
import type { Topic } from "../views.ts";
import { type Live, watchOf } from "./live.ts";
import { ConceptsPage } from "./views/concepts.tsx";
import { ContextPage } from "./views/context.tsx";
import { JobsPage } from "./views/jobs.tsx";
import { MemoriesPage } from "./views/memories.tsx";
import { SessionsPage } from "./views/sessions.tsx";
import { StatsPage } from "./views/stats.tsx";
import { ThreadsPage } from "./views/threads.tsx";
import { TimelinePage } from "./views/timeline.tsx";
import { WorkPage } from "./views/work.tsx";

export interface PageProps {
  live: Live;
  choice: string;
  filter: string;
}

export interface Page {
  name: string;
  about: string;
  View(props: PageProps): JSX.Element;
  /** The topics that it watches, besides the project, its work and its jobs, which every page does. */
  watches(choice: string, filter: string): string[];
}

const listAnd = (list: Topic, detail: Topic) => (choice: string, filter: string) => [
  watchOf(list, filter),
  ...(choice ? [watchOf(detail, choice)] : []),
];

export const PAGES: [Page, ...Page[]] = [
  {
    name: "Work",
    about: "Who is working on what, and who waits for whom",
    View: WorkPage,
    watches: () => [],
  },
  {
    name: "Timeline",
    about: "What has happened, as the log tells it",
    View: TimelinePage,
    watches: () => ["timeline"],
  },
  {
    name: "Concepts",
    about: "The units of code that a plan can claim",
    View: ConceptsPage,
    watches: (_choice, filter) => [watchOf("concepts", filter)],
  },
  {
    name: "Sessions",
    about: "Each agent's turns and gates",
    View: SessionsPage,
    watches: listAnd("sessions", "session"),
  },
  {
    name: "Threads",
    about: "Pieces of work that outlast a session",
    View: ThreadsPage,
    watches: listAnd("threads", "thread"),
  },
  {
    name: "Memories",
    about: "What is remembered, and where it came from",
    View: MemoriesPage,
    watches: listAnd("memories", "memory"),
  },
  {
    name: "Context",
    about: "What agents were shown, and its effect",
    View: ContextPage,
    watches: () => ["context"],
  },
  { name: "Jobs", about: "Synthesis that has failed, waits or runs", View: JobsPage, watches: () => [] },
  {
    name: "Stats",
    about: "Runs, friction and holds in this clone",
    View: StatsPage,
    watches: (_choice, filter) => [watchOf("stats", filter)],
  },
];
