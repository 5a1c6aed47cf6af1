import type { JSX } from "preact";
import { countOf, formatCount, formatDuration, formatRate } from "../../../core/quantities.ts";
import type { ModelStats } from "../../../harness/stats/stats.ts";
import { FRICTION, type Friction } from "../../../store/record.ts";
import type { Views } from "../../views.ts";
import type { PageProps } from "../pages.ts";
import { type Column, Section, Table } from "../parts/blocks.tsx";
import { Empty, Hint, Loaded } from "../parts/states.tsx";
import { StatsFilters } from "./stats-filters.tsx";

const FRICTION_COLUMNS = FRICTION.map(
  (kind): Column<{ friction: Record<Friction, number> }> => [
    kind.replace("_", " "),
    ({ friction }) => <span class={friction[kind] ? undefined : "quiet"}>{formatCount(friction[kind])}</span>,
    "number",
  ],
);

export function StatsPage({ live, filter }: PageProps): JSX.Element {
  const reading = live.read("stats", filter);
  return (
    <>
      <StatsFilters query={filter} names={reading.view?.names} />
      <Loaded from={reading}>{(stats) => <Sections {...stats} />}</Loaded>
    </>
  );
}

function Sections({ models, commands, coordination, queue, synthesis, names }: Views["stats"]): JSX.Element {
  return (
    <>
      {models.length > 0 ? (
        <Models models={models} />
      ) : names.model.length > 0 ? (
        <p class="panel all-clear quiet">No run matches these filters.</p>
      ) : (
        <Empty title="There are no runs yet" command="tether run GOAL">
          Pass rates, tokens, friction and time spent held are counted from every run and wrapped agent.
        </Empty>
      )}
      {commands.length > 0 && (
        <Section title="Friction by command">
          <Table
            label="Friction by command"
            rows={commands}
            keyOf={({ command }) => command}
            columns={[
              ["Command", ({ command }) => <code>{command}</code>, "wide"],
              ["Friction", ({ count }) => formatCount(count), "number"],
              ...FRICTION_COLUMNS,
            ]}
          />
        </Section>
      )}
      {names.model.length + coordination.holds > 0 && <Coordination {...coordination} />}
      {Object.values(queue).some(Boolean) && <Landings {...queue} />}
      {(synthesis.mode !== "off" || synthesis.providers.length > 0) && <Synthesis {...synthesis} />}
    </>
  );
}

function Coordination({
  holds,
  still_held,
  held_ms,
  overridden,
}: Views["stats"]["coordination"]): JSX.Element {
  const figures = {
    Holds: formatCount(holds),
    "Still held": formatCount(still_held),
    "Spent held": formatDuration(held_ms),
    Overridden: formatCount(overridden),
  };
  return <Figures title="Coordination" of={figures} />;
}

function Landings(queue: Views["stats"]["queue"]): JSX.Element {
  const figures = {
    Landings: formatCount(queue.landings),
    "Branches landed": formatCount(queue.branches_landed),
    "Gate runs": formatCount(queue.gate_runs),
    "Failed gates": formatCount(queue.failed_gates),
    Conflicts: formatCount(queue.conflicts),
    Undone: formatCount(queue.undone),
  };
  return <Figures title="Queue" of={figures} />;
}

function Figures({ title, of: figures }: { title: string; of: Record<string, string> }): JSX.Element {
  return (
    <Section title={title}>
      <dl class="panel figures">
        {Object.entries(figures).map(([name, figure]) => (
          <div key={name}>
            <dt class="quiet">{name}</dt>
            <dd>{figure}</dd>
          </div>
        ))}
      </dl>
    </Section>
  );
}

function Models({ models }: { models: ModelStats[] }): JSX.Element {
  const name: Column<ModelStats> = ["Model", ({ model }) => model, "wide"];
  const unfinished = models.reduce((sum, each) => sum + each.unfinished, 0);
  return (
    <>
      <Section title="Models">
        <Table<ModelStats>
          label="Models"
          rows={models}
          keyOf={({ model }) => model}
          columns={[
            name,
            ["Pass rate", ({ pass_rate }) => <Rate of={pass_rate} />, "number"],
            ["Runs", ({ runs }) => formatCount(runs), "number"],
            ["Avg steps", ({ average_steps }) => average_steps.toFixed(1), "number"],
            ["Peak tokens", ({ tokens }) => formatCount(tokens.peak), "number"],
            ["Total tokens", ({ tokens }) => formatCount(tokens.total), "number"],
            ["Input", ({ tokens }) => formatCount(tokens.input), "number"],
            ["Output", ({ tokens }) => formatCount(tokens.output), "number"],
          ]}
        />
        {unfinished > 0 && (
          <Hint text={`The pass rate leaves out ${countOf(unfinished, "unfinished run")}.`} />
        )}
      </Section>
      <Section title="Friction by model">
        <Table<ModelStats>
          label="Friction by model"
          rows={models}
          keyOf={({ model }) => model}
          columns={[name, ...FRICTION_COLUMNS]}
        />
      </Section>
    </>
  );
}

function Rate({ of: rate }: { of: number | null }): JSX.Element {
  return (
    <span class="rate">
      {rate !== null && (
        <span class="gauge">
          <i style={{ width: `${rate * 100}%` }} />
        </span>
      )}
      <span>{formatRate(rate)}</span>
    </span>
  );
}

function Synthesis({ mode, calls_today, daily_calls, providers }: Views["stats"]["synthesis"]): JSX.Element {
  return (
    <Section
      title="Synthesis"
      aside={<span class="quiet">{`${mode}: ${calls_today} of ${daily_calls} calls today`}</span>}
    >
      {providers.length === 0 ? (
        <p class="panel all-clear quiet">It has called no model yet.</p>
      ) : (
        <Table
          label="Synthesis"
          rows={providers}
          keyOf={({ provider }) => provider}
          columns={[
            ["Provider", ({ provider }) => provider, "wide"],
            ["All calls", ({ calls }) => formatCount(calls), "number"],
            ["Input", ({ tokens }) => formatCount(tokens.input), "number"],
            ["Output", ({ tokens }) => formatCount(tokens.output), "number"],
          ]}
        />
      )}
    </Section>
  );
}
