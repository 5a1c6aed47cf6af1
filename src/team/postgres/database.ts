// Connections to a team's PostgreSQL. Nothing here waits for ever, and every failure is a `DatabaseFailure`.
import pg from "pg";
import { codeOf, ExitCode, messageOf, TetherError } from "../../core/errors.ts";

const CONNECTIONS = 10;
const CONNECT_MS = 5000;
/** How long a query may take by our own clock, for a server that has gone silent. */
const ANSWER_MS = 10_000;

/**
 * Settings for each transaction: the server takes its locks back from a replica that has frozen, and never
 * answers before the disk has.
 */
const SAFEGUARDS = `
  SET LOCAL idle_in_transaction_session_timeout = '5s';
  SET LOCAL statement_timeout = '9s';
  SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`;

/** A failure of the database. Whatever was being committed may or may not have been. */
export class DatabaseFailure extends TetherError {
  readonly why: string;

  constructor(why: string) {
    super(`the team master's database failed: ${why}.`, ExitCode.masterUnreachable);
    this.why = why;
  }
}

export interface Sql {
  query<Row>(text: string, values?: unknown[]): Promise<Row[]>;
}

export class TeamDatabase implements Sql {
  readonly query: Sql["query"];
  private readonly settings: pg.ClientConfig;
  private readonly pool: pg.Pool;

  constructor(url: string) {
    const types = new pg.TypeOverrides();
    types.setTypeParser(pg.types.builtins.INT8, Number);
    this.settings = {
      connectionString: url,
      fallback_application_name: "tether",
      connectionTimeoutMillis: CONNECT_MS,
      query_timeout: ANSWER_MS,
      types,
    };
    this.pool = new pg.Pool({ ...this.settings, max: CONNECTIONS });
    // A connection that breaks between queries fails the next one, or is dropped from the pool.
    this.pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
    this.query = sqlOn(this.pool).query;
  }

  /** Runs a transaction in which each statement sees all that was committed before it. */
  transaction<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    return this.within("BEGIN ISOLATION LEVEL READ COMMITTED", work);
  }

  snapshot<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    return this.within("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", work);
  }

  /** A connection outside the pool. It is not connected yet, and is the caller's to end. */
  ownConnection(): pg.Client {
    return new pg.Client(this.settings);
  }

  close(): Promise<void> {
    return this.pool.end();
  }

  private async within<T>(begin: string, work: (sql: Sql) => Promise<T>): Promise<T> {
    const client = await orFail(() => this.pool.connect());
    const sql = sqlOn(client);
    let isClean = false;
    try {
      await sql.query(`${begin}; ${SAFEGUARDS}`);
      const outcome = await work(sql);
      await sql.query("COMMIT");
      isClean = true;
      return outcome;
    } finally {
      // Closing it rolls back, and needs no answer.
      client.release(!isClean);
    }
  }
}

/** The database's clock as JavaScript counts time, read at that moment and not when the transaction began. */
export const NOW = "floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint";

function sqlOn(connection: pg.Pool | pg.PoolClient): Sql {
  return { query: async (text, values) => (await orFail(() => connection.query(text, values))).rows };
}

async function orFail<T>(ask: () => Promise<T>): Promise<T> {
  try {
    return await ask();
  } catch (error) {
    // Failing on each of a name's addresses gives an error with no message.
    throw new DatabaseFailure(messageOf(error) || (codeOf(error) ?? "no reason was given"));
  }
}
