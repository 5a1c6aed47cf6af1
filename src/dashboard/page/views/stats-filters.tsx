// The filters of `tether stats`, which are kept in the address as a query string.
import type { JSX, TargetedEvent } from "preact";
import { useRef } from "preact/hooks";
import { unique } from "../../../core/text.ts";
import type { Views } from "../../views.ts";
import { linkTo } from "../address.ts";

type Names = Views["stats"]["names"];

export function StatsFilters({ query, names }: { query: string; names: Names | undefined }): JSX.Element {
  // The choices stay while the figures for a new filter are on their way.
  const known = useRef<Names>({ model: [], skill: [] });
  known.current = names ?? known.current;
  const chosen = Object.fromEntries(new URLSearchParams(query));
  const choose = ({ currentTarget }: TargetedEvent<HTMLInputElement | HTMLSelectElement>): void => {
    const given = Object.entries({ ...chosen, [currentTarget.name]: currentTarget.value });
    location.replace(linkTo("stats", "", String(new URLSearchParams(given.filter(([, value]) => value)))));
  };
  const select = (name: keyof Names, label: string): JSX.Element => (
    <label>
      {label}
      <select name={name} value={chosen[name] ?? ""} onChange={choose}>
        <option value="">All</option>
        {unique(known.current[name].concat(chosen[name] ?? [])).map((each) => (
          <option key={each} value={each}>
            {each}
          </option>
        ))}
      </select>
    </label>
  );
  return (
    <fieldset class="filters" aria-label="Filters">
      {select("model", "Model")}
      {select("skill", "Skill")}
      <label>
        Latest runs
        <input
          name="limit"
          type="number"
          min={1}
          placeholder="All"
          defaultValue={chosen.limit ?? ""}
          onInput={choose}
        />
      </label>
    </fieldset>
  );
}
