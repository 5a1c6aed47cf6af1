// Vitest's global set-up: one PostgreSQL for the whole run, in which each test has a database of its own.
import { SHARED_POSTGRES, startPostgres } from "./postgres.ts";

export default async function setUp(project) {
  if (!project.isRootProject()) return;
  const endings = [];
  try {
    // No test crashes this one, so nothing has to reach the disk.
    const { url } = await startPostgres({ onClose: (ending) => endings.push(ending) }, { fsync: "off" });
    process.env[SHARED_POSTGRES] = url;
  } catch {
    // A test that needs it starts one of its own, and so says what is wrong.
  }
  return () => Promise.all(endings.map((ending) => ending()));
}
