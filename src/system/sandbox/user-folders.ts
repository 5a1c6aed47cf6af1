import { homedir } from "node:os";
import { join } from "node:path";

export interface UserFolders {
  home: string;
  config: string;
  data: string;
  cache: string;
}

/** The user's folders as a program with this environment finds them, which need not be as tether does. */
export function userFolders(env: NodeJS.ProcessEnv): UserFolders {
  const home = env.HOME || homedir();
  return {
    home,
    config: env.XDG_CONFIG_HOME || join(home, ".config"),
    data: env.XDG_DATA_HOME || join(home, ".local/share"),
    cache: env.XDG_CACHE_HOME || join(home, ".cache"),
  };
}
