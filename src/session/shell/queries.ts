// The subcommands of everyday tools, such as docker, gh and npm, that only report.
import { names } from "../../core/text.ts";
import { type Argument, isOneOf, mayBeOption } from "./argument.ts";

/** Subcommands of a tool that only report, as long as each option is one of those listed. */
interface Query {
  readonly programs: string;
  /** Separated by commas. Left out for a tool that has none. */
  readonly subcommands?: string;
  readonly options: string;
  /** An operand could name an action, as in `npm audit fix`. */
  readonly takesNoOperand?: boolean;
}

const NPM_OPTIONS = `-a -g -l -p -w --all --audit-level --depth --dev --global --include --json --long --omit
  --package-lock-only --parseable --prod --production --workspace --workspaces`;
const TETHER_OPTIONS = `-h -n --all --full --help --json --limit --model --plan --plan-file --profile --project --session
  --skill --thinking --timeout`;

const QUERIES: readonly Query[] = [
  { programs: "base64", options: "-d -D -i -w --decode" },
  { programs: "brew", subcommands: "list, --prefix", options: "--cask --formula --versions" },
  {
    programs: "docker podman",
    subcommands: `ps, images, inspect, logs, history, info, port, top, version, container ls, container inspect,
      image ls, image inspect, network ls, network inspect, volume ls, volume inspect, system df, compose ls,
      compose ps, compose logs`,
    options: `-a -f -n -q -s -t --all --filter --format --no-trunc --quiet --since --size --tail --timestamps
      --until`,
  },
  {
    programs: "gh",
    subcommands: `pr view, pr list, pr diff, pr checks, pr status, issue view, issue list, issue status, run view,
      run list, repo view, repo list, release view, release list, workflow view, workflow list, label list,
      search code, search commits, search issues, search prs, search repos, auth status`,
    options: `-a -A -b -B -c -H -l -L -q -R -s -S --assignee --author --base --branch --color --comments --commit
      --draft --head --help --job --jq --json --label --limit --log --log-failed --name-only --owner --patch
      --repo --search --sort --state --status --template --workflow`,
  },
  // With no method and no field, the request is a GET.
  { programs: "gh", subcommands: "api", options: "-i -q --include --jq --paginate --slurp --template" },
  // Not `go list` or `go doc`, which may write go.work.sum.
  { programs: "go", subcommands: "env, version", options: "-json -m" },
  { programs: "hostname", options: "-f -i -I -s", takesNoOperand: true },
  { programs: "javap", options: "-c -classpath -cp -l -p -private -s -v" },
  {
    programs: "kubectl",
    subcommands: "get, describe, logs, version, config current-context, config get-contexts",
    options: "-A -c -l -n -o --all-namespaces --client --namespace --output --selector --since --tail",
  },
  { programs: "netstat", options: "-a -an -anp -anv -l -n -p -r -rn -t -tlnp -tuln -tulnp -tulpn -u" },
  {
    programs: "npm",
    subcommands: `ls, list, ll, la, explain, why, view, info, show, outdated, query, search, root, prefix, pkg get,
      config get, config list`,
    options: NPM_OPTIONS,
  },
  { programs: "npm", subcommands: "audit, run, version", options: "--json", takesNoOperand: true },
  {
    programs: "pip pip3",
    subcommands: "list, show, freeze, check",
    options: "-e -f -v --all --editable --files --format --not-required --user --verbose",
  },
  {
    programs: "tether",
    subcommands: `status, list, read, wait, stats, log, check, context, completion, concepts list, concepts show,
      mem list, mem search, mem show, thread list, thread show, master status`,
    options: TETHER_OPTIONS,
  },
  { programs: "tether", subcommands: "diff", options: "-h --help --json --stat" },
  { programs: "tether", subcommands: "log", options: "--json --verify" },
  {
    programs: "tether",
    subcommands: "concepts, feedback, jobs",
    options: TETHER_OPTIONS,
    takesNoOperand: true,
  },
  { programs: "tokei", options: "-e -f -s -t --exclude --files --sort --types" },
  // Two programs have this name. Both write with -i, and one with -s.
  { programs: "yq", options: "-c -e -N -o -P -r -y --no-doc --output-format --raw-output" },
];

const ENTRIES = QUERIES.flatMap(({ programs, subcommands, options, takesNoOperand }) =>
  names(programs).flatMap((program) =>
    (subcommands?.split(",").map(names) ?? [[]]).map((subcommand) => ({
      program,
      subcommand,
      options: names(options),
      takesNoOperand,
    })),
  ),
);

export function isQuery(name: string, args: readonly Argument[]): boolean {
  return ENTRIES.some(({ program, subcommand, options, takesNoOperand }) => {
    if (program !== name || subcommand.some((word, index) => args[index]?.literal !== word)) return false;
    const rest = args.slice(subcommand.length);
    // npm reads `--json=fix` as `--json fix`.
    if (takesNoOperand) return rest.every((arg) => isOneOf(arg, options));
    return rest.every((arg) => !mayBeOption(arg) || (arg.isSingle && options.includes(optionName(arg))));
  });
}

/**
 * An option's name. Tools differ on clusters and on which options take a value, so no value may look like
 * one.
 */
function optionName({ literal, prefix }: Argument): string {
  return /^--[\w-]+(?==[^-])/.exec(prefix)?.[0] ?? literal?.replace(/(?<=^-\w)(?:\d+|=\w+)$/, "") ?? "";
}
