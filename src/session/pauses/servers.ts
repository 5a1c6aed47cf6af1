// Whether the commands that a turn leaves running are only servers. One that will end is work: the agent is woken by
// its result, and may go on from there.

export interface BackgroundCommand {
  command?: string | undefined;
  /** What the agent called it. */
  description?: string | undefined;
}

const anyOf = (...patterns: RegExp[]): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join("|"), "i");

/** A command that runs until it is stopped. */
const SERVER_COMMAND = anyOf(
  /\b(?:npm|pnpm|yarn|bun|deno|make|just|next|nuxt|astro|wrangler)(?: run| task)? (?:dev|start|preview|storybook)\b/,
  /(?<![\w-])(?:serve|runserver|nodemon|uvicorn|gunicorn|[\w.]*[-.]server|server|bootRun)(?:\.\w+)?(?=$|[\s;&)"'])/,
  /\b(?:vite(?! build)|flask run|rails s|php -S|streamlit run|jupyter|spring-boot:run|compose up)\b/,
  /--watch\b(?!=false)|\b(?:cargo|run) watch\b|\btsc -w\b|\btail -f\b|\.listen\(|\bserve_forever\b/,
  /^sleep (?:infinity|\d{3,})$/,
);
/** A command that ends by itself, though it may name a server. */
const FINITE_COMMAND = /\b(?:test|pytest|vitest|jest|build|install|lint|migrate|curl|until|gh)\b/i;
const WATCHES = /--watch\b(?!=false)|\bwatch mode\b/i;
const NAMES_SERVER = /\b(?:server|daemon|watcher|watch mode|listening|localhost:\d+|127\.0\.0\.1:\d+)\b/i;
/** The agent says that it will carry on. */
const WAITS = anyOf(
  /(?:^|[.!:;]\s+|\b(?:I'm|I am|I'll|I will|now|still|let me) )wait(?:ing)? (?:for|on|until)\b(?! you)/,
  /\b(?:when|once|after|as soon as) (?!you\b)(?:\S+ ){0,4}(?:finish(?:es|ed)?|completes?|ends|exits|done)\b/,
  /\b(?:I'll|I will) (?:check back|report back|continue|carry on|be notified)\b/,
);

export function areOnlyServers(commands: BackgroundCommand[], lastMessage: string): boolean {
  const words = lastMessage.replaceAll("’", "'").replaceAll("\n", ". ");
  // With several commands, there is no telling which one the message means.
  const said = commands.length === 1 ? words : "";
  return !WAITS.test(words) && commands.every((command) => isServer(command, said));
}

function isServer({ command = "", description = "" }: BackgroundCommand, said: string): boolean {
  // What comes before, as in `npm run build && npm start`, only prepares it.
  const last = (command.split("&&").at(-1) ?? "").trim();
  if (FINITE_COMMAND.test(last)) return WATCHES.test(last) && !/\bgh\b/.test(last);
  return SERVER_COMMAND.test(last) || NAMES_SERVER.test(`${description} ${said}`);
}
