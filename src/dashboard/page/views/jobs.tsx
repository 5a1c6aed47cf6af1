import type { JSX } from "preact";
import type { Job } from "../../../store/job-store.ts";
import { linkTo } from "../address.ts";
import type { PageProps } from "../pages.ts";
import { Table } from "../parts/blocks.tsx";
import { Empty, Hint, Loaded, More } from "../parts/states.tsx";
import { Age, Id, State } from "../parts/words.tsx";

export function JobsPage({ live }: PageProps): JSX.Element {
  return (
    <Loaded from={live.read("jobs")}>
      {(jobs) =>
        jobs.items.length === 0 ? (
          <Empty title="No job has failed, waits or runs" command="tether jobs --all">
            With synthesis on, a job turns each finished session into memories. This lists the rest:
          </Empty>
        ) : (
          <>
            <Table<Job>
              label="Jobs"
              rows={jobs.items}
              keyOf={({ id }) => id}
              columns={[
                ["State", ({ state }) => <State is={state} />],
                ["Job", ({ id }) => <Id of={id} />],
                ["Session", (job) => <Cause {...job} />, "wide"],
                ["Mode", ({ mode }) => mode],
                ["Tries", ({ attempts }) => attempts, "number"],
                ["Updated", ({ updatedAt }) => <Age of={updatedAt} />, "number"],
              ]}
            />
            <More of={jobs} text="The rest are in `tether jobs`." />
            {jobs.failed > 0 && <Hint text="To try again, run `tether jobs retry --failed`." />}
          </>
        )
      }
    </Loaded>
  );
}

function Cause({ sessionId, goal, reason }: Job): JSX.Element {
  return (
    <>
      <a class="clamp" href={linkTo("sessions", sessionId)}>
        {goal || "No prompt"}
      </a>
      <p class="prose quiet">{reason}</p>
    </>
  );
}
