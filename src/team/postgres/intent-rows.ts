import { shortId } from "../../core/text.ts";
import { IntentIndex } from "../../intents/index/intent-index.ts";
import type { Intent } from "../../intents/intent.ts";
import { intentSchema } from "../../intents/intent-schema.ts";
import type { CoordinationStore } from "../../intents/moves/coordination-store.ts";
import { mentionOf } from "../../intents/moves/forgetting.ts";
import { DatabaseFailure, type Sql } from "./database.ts";
import { escaped } from "./escaped-text.ts";
import { REPOSITORY_ID } from "./repository-rows.ts";

const COUNTS = "state IN ('active', 'held', 'unmerged')";

export interface IntentRow {
  intent: Intent;
  /** Its place among the repository's intents, oldest first. */
  ordinal: number;
  /** The repository's version that last wrote it. */
  version: number;
}

export async function readCounted(sql: Sql, repository: number): Promise<IntentIndex> {
  const counted = new IntentIndex();
  for (const { intent, ordinal } of await select(sql, `repository = $1 AND ${COUNTS}`, [repository]))
    counted.put(intent, ordinal);
  return counted;
}

/** The intents written after `version`, and those named in `ids`, whatever their state. */
export function readChanged(
  sql: Sql,
  repository: number,
  version: number,
  ids: string[],
): Promise<IntentRow[]> {
  const where = "(repository = $1 AND version > $2) OR (repository = $1 AND id = ANY ($3))";
  return select(sql, where, [repository, version, ids.map(escaped)]);
}

/** An intent, and those whose records refer to it, whatever their state. */
export function readMentioning(sql: Sql, repository: number, id: string): Promise<IntentRow[]> {
  const where = "repository = $1 AND (id = $2 OR strpos(record, $3) > 0)";
  return select(sql, where, [repository, escaped(id), mentionOf(id)]);
}

export async function listIntents(
  sql: Sql,
  repository: string,
  { countedOnly, idPrefix = "" }: Parameters<CoordinationStore["intents"]>[0],
): Promise<Intent[]> {
  const where = `repository = ${REPOSITORY_ID} AND starts_with(id, $2) ${countedOnly ? `AND ${COUNTS}` : ""}`;
  return (await select(sql, where, [escaped(repository), escaped(idPrefix)])).map(({ intent }) => intent);
}

async function select(sql: Sql, where: string, values: unknown[]): Promise<IntentRow[]> {
  const rows = await sql.query<{ id: string; ordinal: number; version: number; record: string }>(
    `SELECT id, ordinal, version, record FROM tether.intents WHERE ${where}`,
    values,
  );
  return rows
    .sort((a, b) => a.ordinal - b.ordinal)
    .map(({ id, ordinal, version, record }) => {
      try {
        return { ordinal, version, intent: intentSchema.parse(JSON.parse(record)) };
      } catch {
        throw new DatabaseFailure(`the record of intent ${shortId(id)} is damaged`);
      }
    });
}
