/** The environment without tether's own secrets, for any program that it starts on a user's or an agent's behalf. */
export function withoutOwnSecrets(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const { TETHER_TOKEN: _token, TETHER_DATABASE_URL: _database, ...rest } = env;
  return rest;
}
